#pragma once

#include <span>
#include <string>

#include "tailrace/io/picture.hpp"
#include "tailrace/mesh/mesh.hpp"

namespace tailrace::report {

/// A cut through the middle of a mesh, across its empty direction or else its thinnest one.
class Section {
 public:
  explicit Section(const mesh::Mesh& mesh);

  /// `values` has one for each cell.
  [[nodiscard]] io::Image paint(std::span<const double> values, const std::string& title, const std::string& quantity,
                                const std::string& when) const;

 private:
  Box2 view_;
  std::string caption_;
  std::vector<int> cells_;  ///< for each pixel; −1 outside the mesh
};

}  // namespace tailrace::report
