// Reads fields of which each rank holds its slab. All ranks call these; cells and grids are those of the whole box.
#pragma once

#include <span>
#include <vector>

#include "tailrace/compute/slabs.hpp"
#include "tailrace/grid/field.hpp"

namespace tailrace {

/// A value for each of `cells`, which may differ from rank to rank. `read` is given a list of cells of this rank's
/// slab, counted from its origin, and returns a value for each.
template <class T, class Read>
[[nodiscard]] std::vector<T> ask_owners(const Slabs& slabs, std::span<const Cell> cells, Read read) {
  const Communicator& all = slabs.ranks();
  std::vector<std::vector<Cell>> questions(all.size());
  for (const Cell c : cells) questions[slabs.owner(c[slabs.axis()])].push_back(c);
  questions = all.deal(questions);

  std::vector<Cell> own;
  for (const std::vector<Cell>& list : questions) {
    for (const Cell c : list) own.push_back(c + -slabs.origin());
  }
  const std::vector<T> found = read(std::span<const Cell>(own));
  std::vector<std::vector<T>> answers(all.size());
  auto next = found.begin();
  for (int rank = 0; rank < all.size(); next += std::ssize(questions[rank++]))
    answers[rank].assign(next, next + std::ssize(questions[rank]));
  answers = all.deal(answers);

  std::vector<T> values;
  values.reserve(cells.size());
  std::vector<std::size_t> taken(all.size());
  for (const Cell c : cells) {
    const int owner = slabs.owner(c[slabs.axis()]);
    values.push_back(answers[owner][taken[owner]++]);
  }
  return values;
}

/// These are as in field.hpp. Only the first rank gets the result of `resample`, and the others an empty list.
[[nodiscard]] std::vector<float> resample(const Device& device, const Scalars& values, const Slabs& slabs,
                                          const Grid& source, const Grid& target);
[[nodiscard]] std::vector<float> gather(const Device& device, const Scalars& values, const Slabs& slabs,
                                        std::span<const Cell> cells);

}  // namespace tailrace
