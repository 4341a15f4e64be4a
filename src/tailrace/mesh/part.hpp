// A mesh that is shared out among the ranks, and how its fields pass between the whole and the parts.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "tailrace/compute/communicator.hpp"
#include "tailrace/mesh/geometry.hpp"

namespace tailrace::mesh {

/// One rank's cells, with their faces and one layer of ghosts. Cells and faces keep the order that they have in the
/// whole. On one rank the part is the whole, and nothing is copied.
class Part {
 public:
  struct Counts {
    int cells = 0, inner_faces = 0, faces = 0;
  };

  /// All ranks call it, and the first runs `make`. Throws InputError as Geometry does.
  Part(const Device& device, const std::function<Mesh()>& make);

  [[nodiscard]] const Mesh& mesh() const { return *mesh_; }
  /// Of the whole.
  [[nodiscard]] Counts counts() const { return counts_; }
  /// What a cell or a ghost is called in the whole.
  [[nodiscard]] int number_of(int cell) const { return ranks_.several() ? cells_[cell] : cell; }

  /// These last until they are dropped. Only the first rank has the whole.
  [[nodiscard]] const Geometry& geometry() const { return *geometry_; }
  [[nodiscard]] const Geometry& whole() const { return *whole_; }
  void drop_geometry() { geometry_.reset(); }
  void drop_whole() { whole_.reset(), whole_mesh_.reset(); }

  // All ranks call these. The first gives values for the whole, and each gets those of its part, without the ghosts.

  [[nodiscard]] Field deal(Field field) const;
  [[nodiscard]] std::vector<double> deal_cells(std::vector<double> values, int components = 1) const;
  [[nodiscard]] std::vector<double> deal_faces(std::vector<double> values) const;
  template <class T>
  [[nodiscard]] std::vector<T> deal_boundary(std::vector<T> values, int components = 1) const {
    return picked(std::move(values), boundary_, components);
  }

  // The reverse: the first gets values for the whole, and the others nothing.

  [[nodiscard]] Field collect(Field field) const;
  [[nodiscard]] std::vector<double> collect_cells(std::vector<double> values, int components = 1) const;
  [[nodiscard]] std::vector<double> collect_faces(std::vector<double> values) const;

 private:
  void share_out(std::span<const int> rank_of, int threads);
  [[nodiscard]] std::span<const int> own_cells() const { return {cells_.data(), cells_.size() - mesh_->ghosts.size()}; }

  template <class T>
  [[nodiscard]] std::vector<T> picked(std::vector<T> values, std::span<const int> numbers, std::size_t width) const {
    if (!ranks_.several()) return values;
    std::vector<std::vector<int>> asked(ranks_.size());
    asked[0].assign(numbers.begin(), numbers.end());
    asked = ranks_.deal(asked);
    std::vector<std::vector<T>> lists(asked.size());
    for (std::size_t r = 0; r < asked.size(); ++r) {
      lists[r].resize(asked[r].size() * width);
      for (std::size_t i = 0; i < asked[r].size(); ++i)
        std::copy_n(values.data() + asked[r][i] * width, width, lists[r].data() + i * width);
    }
    return std::move(ranks_.deal(lists)[0]);
  }
  /// Into a list of `count` entries. Those whose `owners` are ghosts are left to other ranks.
  [[nodiscard]] std::vector<double> placed(std::vector<double> values, std::span<const int> numbers, std::size_t width,
                                           std::size_t count, std::span<const int> owners = {}) const;

  const Communicator& ranks_;
  Counts counts_;
  std::shared_ptr<const Mesh> whole_mesh_, mesh_;
  std::shared_ptr<const Geometry> whole_, geometry_;
  /// The whole's numbers for the cells and ghosts, for the faces, and for those of the boundary among themselves.
  std::vector<int> cells_, faces_, boundary_;
};

}  // namespace tailrace::mesh
