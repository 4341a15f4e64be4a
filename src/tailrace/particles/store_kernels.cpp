#include <algorithm>
#include <string>

#include "tailrace/base/units.hpp"
#include "tailrace/compute/launch.hpp"
#include "tailrace/particles/store.hpp"

namespace tailrace::particles {
namespace {

struct ListVacancies {
  Molecules m;
  int* list;

  KERNEL void operator()(Cell c) const {
    if (m.kinds[c.x] == vacant) list[atomic_add(m.counters->events, 1)] = c.x;
  }
};

struct FillVacancies {
  Molecules m;
  const int* list;
  int first;

  KERNEL void operator()(Cell c) const {
    const int from = first + c.x;
    if (m.kinds[from] == vacant) return;
    const int to = list[atomic_add(m.counters->births, 1)];
    m.spots[to] = m.spots[from], m.origins[to] = m.origins[from], m.ids[to] = m.ids[from];
    m.births[to] = m.births[from], m.kinds[to] = m.kinds[from];
    if (m.twisters != nullptr) m.twisters[to] = m.twisters[from];
  }
};

Overcrowded beyond_limit(std::int64_t population, std::int64_t limit) {
  Overcrowded error("the population would reach " + std::to_string(population) + " molecules, and the limit is " +
                    std::to_string(limit));
  return error;
}

}  // namespace

void crowd_together(const Device& device, const std::function<void()>& work) {
  try {
    ranks(device).together(work);
  } catch (const InputError& error) {
    throw Overcrowded(error.what());
  }
}

Store::Store(const Device& device, const Settings& settings)
    : device_(device),
      seed_(settings.noise.seed),
      limit_(std::min(settings.limit, most_molecules)),
      searched_(std::ranges::any_of(settings.reactions, [](const Reaction& r) { return r.reactants.size() == 2; })),
      counters_(device, 1) {
  if (settings.noise.generator == random::Generator::mt607) sets_ = {device, settings.noise.sets()};
}

template <class Visit>
void Store::for_each_array(Visit visit) {
  visit("positions", spots_), visit("origins", origins_), visit("ids", ids_), visit("births", births_);
  if (sets_.size() > 0) visit("twisters", twisters_);
  visit("kinds", kinds_);
}

Molecules Store::molecules() {
  return {size_,
          spots_.data(),
          origins_.data(),
          ids_.data(),
          births_.data(),
          kinds_.data(),
          twisters_.data(),
          counters_.data(),
          seed_,
          sets_.data(),
          static_cast<std::uint32_t>(sets_.size()),
          ghosts_};
}

Counters Store::take_counters() {
  const Counters now = counters_.download()[0], reset{now.vacancies};
  if (now.events > 0 || now.births > 0) copy(device_, counters_.data(), &reset, 1);
  return now;
}

void Store::reserve(std::int64_t count) {
  const Communicator& all = ranks(device_);
  if (all.total(size_ + count) > limit_) {
    const std::int64_t living = all.total(size_ + count - static_cast<std::int64_t>(counters_.download()[0].vacancies));
    if (living > limit_) throw beyond_limit(living, limit_);
  }
  make_room(count);
}

void Store::make_room(std::int64_t count) {
  crowd_together(device_, [&] { grow(count + size_ + ghosts_); });
}

void Store::grow(std::int64_t slots) {
  if (slots > most_molecules) throw beyond_limit(slots, most_molecules);
  if (static_cast<std::size_t>(slots) <= capacity()) return;

  // The arrays move one at a time. A cloud that has grown once is likely to grow again.
  const auto wanted = static_cast<std::size_t>(slots + (size_ > 0 ? slots / 10 + 1024 : 0));
  std::size_t each = searched_ ? search_bytes : 0, widest = 0;
  for_each_array([&](const char*, auto& array) {
    each += sizeof(*array.data());
    widest = std::max(widest, sizeof(*array.data()));
  });
  const std::size_t needed = each * wanted + widest * capacity(), room = free_memory(device_) + each * capacity();
  if (needed > room) {
    throw Overcrowded(std::string(ranks(device_).several() ? "one rank's part of " : "") +
                      "the population would reach " + std::to_string(slots) + " molecules and need " +
                      format_bytes(static_cast<double>(needed)) + " of memory, but " + name(device_) +
                      " has room for " + format_bytes(static_cast<double>(room)));
  }
  for_each_array([&](const char*, auto& array) {
    std::remove_reference_t<decltype(array)> larger(device_, wanted);
    copy(device_, larger.data(), array.data(), size_ + ghosts_);
    array = std::move(larger);
  });
}

void Store::dismiss_ghosts(int births) {
  const int moved = std::min(ghosts_, births), from = size_ + ghosts_ + births - moved;
  for_each_array([&](const char*, auto& array) { copy(device_, array.data() + size_, array.data() + from, moved); });
  ghosts_ = 0;
}

void Store::compact(double share) {
  const auto vacancies = static_cast<int>(take_counters().vacancies), living = size_ - vacancies;
  if (vacancies <= share * size_) return;
  Buffer<int> list(device_, std::min(vacancies, living));
  for_each(device_, {living}, ListVacancies{molecules(), list.data()});
  for_each(device_, {vacancies}, FillVacancies{molecules(), list.data(), living});
  const Counters none;
  copy(device_, counters_.data(), &none, 1);
  size_ = living;
}

void Store::visit_state(const std::function<void(NamedState)>& visit) {
  compact(0);
  const int held = population_ = ranks(device_).total(size_);
  visit(named_state("particles.count", cpu_device(1), &population_, 1));
  if (population_ != held) {
    const std::int64_t loaded = equal_part(device_, population_);
    size_ = 0;
    reserve(loaded);
    extend(loaded);
  }
  for_each_array([&](const char* part, auto& array) {
    visit(named_state(std::string("particles.") + part, device_, array.data(), size_).in_turn());
  });
}

}  // namespace tailrace::particles
