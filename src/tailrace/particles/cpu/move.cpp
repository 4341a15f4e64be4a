// A batch of molecules stays in the first cache for all the steps of a pass. Vectorised loops draw its kicks, and move
// those that nothing is in the way of.
#include "tailrace/compute/lanes.hpp"
#include "tailrace/particles/motion.hpp"

namespace tailrace::particles {
namespace {

template <class Traveler>
class Batch {
 public:
  static constexpr int width = 256;

  Batch(const Motion& motion, int first) : motion_(motion) {
    const Molecules& m = motion_.molecules;
    for (int slot = first; slot < m.size && slot - first < width; ++slot) {
      if (travelers_[count_].load(motion_, slot)) enter(count_++);
    }
  }

  void run() {
    for (int i = 0; i < motion_.steps; ++i) {
      motion_.space.dimensions == 3 ? draw<3>(motion_.first_step + i) : draw<2>(motion_.first_step + i);
      if constexpr (Traveler::free) hop();
      step(motion_.first_step + i);
    }
    for (int i = 0; i < count_; ++i) motion_.molecules.spots[travelers_[i].slot].at = position(i);
  }

 private:
  [[nodiscard]] INLINE Point position(int i) const { return {at_[0][i], at_[1][i], at_[2][i]}; }

  INLINE void enter(int i) {
    ids_[i] = motion_.molecules.ids[travelers_[i].slot], spreads_[i] = travelers_[i].spread;
    for (int axis = 0; axis < 3; ++axis) at_[axis][i] = travelers_[i].at[axis];
  }

  [[nodiscard]] INLINE Noise noise(int i, std::uint32_t step) const {
    return motion_.molecules.noise(travelers_[i].slot, ids_[i], step, Purpose::motion);
  }

  template <int Dimensions>
  void draw(std::uint32_t step) {
    const auto keep = [&](int i, const random::Block& words) __attribute__((always_inline)) {
      const std::array<float, 3> normal = kick(words, Dimensions);
      for (int axis = 0; axis < 3; ++axis) kicks_[axis][i] = normal[axis];
    };
    const std::uint64_t seed = motion_.molecules.seed;
    const int count = count_;
    if (motion_.molecules.twisters != nullptr) {
      for (int i = 0; i < count; ++i) keep(i, noise(i, step).next());
    } else {
      for (int i = 0; i < count; ++i) keep(i, random::philox(seed, ids_[i], step, 0));
    }
  }

  void hop() {
    const Space space = motion_.space;
    const int count = count_;
    for (int i = 0; i < count; ++i) {
      Point to{};
      for (int a = 0; a < 3; ++a) to[a] = moved_in_cell(space, a, at_[a][i], ::rintf(spreads_[i] * kicks_[a][i]));
      const bool done = (to[0] | to[1] | to[2]) >= 0;
      for (int a = 0; a < 3; ++a) at_[a][i] = done ? to[a] : at_[a][i];
      hopped_[i] = done ? 1 : 0;
    }
  }

  /// From the end, so that the last can take the place of one that has left.
  [[gnu::flatten]] void step(std::uint32_t step) {
    for (int i = count_ - 1; i >= 0; --i) {
      if (Traveler::free && hopped_[i] != 0) continue;
      Noise rest = noise(i, step);
      ++rest.draw;
      Traveler& traveler = travelers_[i];
      traveler.at = position(i);
      if (traveler.step(motion_, {kicks_[0][i], kicks_[1][i], kicks_[2][i]}, rest)) {
        for (int axis = 0; axis < 3; ++axis) at_[axis][i] = traveler.at[axis];
      } else {
        traveler = travelers_[--count_];
        enter(i);
      }
    }
  }

  const Motion motion_;
  int count_ = 0;
  Traveler travelers_[width];
  alignas(64) std::uint64_t ids_[width]{};
  alignas(64) float kicks_[3][width]{}, spreads_[width]{};
  alignas(64) std::int32_t at_[3][width]{}, hopped_[width]{};
};

}  // namespace

template <>
void move_on_cpu<native_instructions>(const Device& device, const Motion& motion) {
  with_traveler(motion, [&]<class Traveler>(Traveler) {
    constexpr int width = Batch<Traveler>::width;
    const bool worth_sharing = std::int64_t{motion.molecules.size} * motion.steps > 4096;
#pragma omp parallel for num_threads(device.threads) schedule(guided) if (worth_sharing)
    for (int first = 0; first < motion.molecules.size; first += width) Batch<Traveler>(motion, first).run();
  });
}

}  // namespace tailrace::particles
