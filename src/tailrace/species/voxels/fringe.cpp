#include "tailrace/species/voxels/fringe.hpp"

#include <algorithm>
#include <numeric>

namespace tailrace::species {
namespace {

using Ghost = Halo::Ghost;

std::vector<Ghost> ghosts_of(const Device& device, const Halo& halo, int cells) {
  std::vector<std::uint32_t> numbers(cells + halo.ghosts());
  std::iota(numbers.begin(), numbers.end(), 0);
  Buffer<std::uint32_t> shared(device, numbers);
  halo.refresh(shared.data(), cells);
  copy(device, numbers.data() + cells, shared.data() + cells, halo.ghosts());
  std::vector<Ghost> ghosts;
  ghosts.reserve(halo.ghosts());
  for (const int owner : halo.owners()) ghosts.push_back({owner, numbers[cells + ghosts.size()]});
  return ghosts;
}

/// What lies behind a ghost, on the way from an own cell.
struct Question {
  int ghost, side;
  std::uint32_t cell;  ///< as its owner counts
};

std::vector<std::vector<Question>> questions_of(const Voxels& faces, std::span<const Ghost> ghosts, int ranks) {
  std::vector<std::vector<Question>> questions(ranks);
  for (int side = 0; side < faces.sides; ++side) {
    for (int cell = 0; cell < faces.cells; ++cell) {
      if (const int ghost = faces.neighbor(cell, side) - faces.cells; ghost >= 0)
        questions[ghosts[ghost].rank].push_back({ghost, side, ghosts[ghost].index});
    }
  }
  return questions;
}

}  // namespace

Fringe::Fringe(const Device& device, const Voxels& faces, const Halo& halo, int members) : device_(device) {
  if (!ranks(device).several()) return;
  ghosts_ = ghosts_of(device, halo, faces.cells);
  std::vector<int> neighbors(device.is_gpu() ? faces.face(0, faces.sides) : 0);
  copy(device, neighbors.data(), faces.neighbors, neighbors.size());
  Voxels on_host = faces;
  if (device.is_gpu()) on_host.neighbors = neighbors.data();
  find_cells(on_host);
  find_sources(on_host);
  inbox_ = {device, std::size_t{1} * members * sources_.ghosts()};
}

void Fringe::find_cells(const Voxels& faces) {
  std::vector<std::uint8_t> marks(faces.cells);
  std::vector<int> cells;
  for (int cell = 0; cell < faces.cells; ++cell) {
    for (int side = 0; side < faces.sides; ++side) {
      const int next = faces.neighbor(cell, side);
      if (next >= faces.cells || (next >= 0 && faces.neighbor(next, side) >= faces.cells)) marks[cell] = 1;
    }
    if (marks[cell] != 0) cells.push_back(cell);
  }
  if (!cells.empty()) cells_ = {device_, cells}, marks_ = {device_, marks};
}

// Behind a slab of one layer lies a third rank's cell, so a ghost's owner says whom to ask.
void Fringe::find_sources(const Voxels& faces) {
  const Communicator& all = ranks(device_);
  std::vector<End> ends;
  const auto answer = [&](const Question& q) -> Ghost {
    const int cell = static_cast<int>(q.cell), next = faces.neighbor(cell, q.side);
    if (next >= faces.cells) return ghosts_[next - faces.cells];
    if (next >= Voxels::wall) return {all.rank(), static_cast<std::uint32_t>(next >= 0 ? next : cell)};
    ends.push_back({cell, q.side});
    return {all.rank(), static_cast<std::uint32_t>(faces.cells + ends.size() - 1)};
  };
  const std::vector<std::vector<Question>> asked = questions_of(faces, ghosts_, all.size()), heard = all.deal(asked);
  std::vector<std::vector<Ghost>> answers(all.size());
  for (int r = 0; r < all.size(); ++r) {
    answers[r].resize(heard[r].size());
    std::ranges::transform(heard[r], answers[r].begin(), answer);
  }
  answers = all.deal(answers);

  std::vector<Ghost> sources;
  for (int r = 0; r < all.size(); ++r) {
    for (std::size_t i = 0; i < asked[r].size(); ++i)
      sources.insert(sources.end(), {ghosts_[asked[r][i].ghost], answers[r][i]});
  }
  std::ranges::sort(sources);
  sources.erase(std::ranges::unique(sources).begin(), sources.end());
  const auto slot = [&](Ghost g) { return static_cast<int>(std::ranges::lower_bound(sources, g) - sources.begin()); };
  std::vector<Ghosts::Slots> slots(ghosts_.size());
  for (int r = 0; r < all.size(); ++r) {
    for (std::size_t i = 0; i < asked[r].size(); ++i) {
      const Question& q = asked[r][i];
      slots[q.ghost].own = slot(ghosts_[q.ghost]), slots[q.ghost].behind[q.side % 2] = slot(answers[r][i]);
    }
  }
  sources_ = Halo(device_, sources), ends_ = {device_, ends}, slots_ = {device_, slots};
}

}  // namespace tailrace::species
