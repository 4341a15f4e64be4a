// A batch of molecules stays in the first cache for all the steps of a pass. Its kicks are drawn in a vectorised loop.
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
      if (travelers_[count_].load(motion_, slot)) ids_[count_++] = m.ids[slot];
    }
  }

  void run() {
    for (int i = 0; i < motion_.steps; ++i) {
      motion_.space.dimensions == 3 ? draw<3>(motion_.first_step + i) : draw<2>(motion_.first_step + i);
      step(motion_.first_step + i);
    }
    for (int i = 0; i < count_; ++i) motion_.molecules.spots[travelers_[i].slot].at = travelers_[i].at;
  }

 private:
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

  /// From the end, so that the last can take the place of one that has left.
  [[gnu::flatten]] void step(std::uint32_t step) {
    for (int i = count_ - 1; i >= 0; --i) {
      Noise rest = noise(i, step);
      ++rest.draw;
      if (travelers_[i].step(motion_, {kicks_[0][i], kicks_[1][i], kicks_[2][i]}, rest)) continue;
      --count_;
      travelers_[i] = travelers_[count_], ids_[i] = ids_[count_];
    }
  }

  const Motion motion_;
  int count_ = 0;
  Traveler travelers_[width];
  alignas(64) std::uint64_t ids_[width]{};
  alignas(64) float kicks_[3][width]{};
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
