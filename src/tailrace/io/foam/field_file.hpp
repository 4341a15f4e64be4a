// Fields as a case stores them.
#pragma once

#include "tailrace/io/foam/dictionary.hpp"
#include "tailrace/mesh/geometry.hpp"

namespace tailrace::foam {

/// The values of `uniform X` or `nonuniform List<…>`, for `count` cells or faces.
[[nodiscard]] std::vector<double> values_of(const Entry& entry, int count, int components = 1);

class FieldFile {
 public:
  /// `type` is the class that the file must have, such as volScalarField.
  FieldFile(const std::filesystem::path& path, const std::filesystem::path& case_folder, std::string_view type);

  /// By its name, else by a group, else by a pattern; null for an empty patch. Its type is checked against the mesh's.
  [[nodiscard]] const Entry* patch_entry(const mesh::Patch& patch) const;

  /// A field that is given and frozen. A patch that is not evaluated from its cells gives its stored value.
  [[nodiscard]] mesh::Field as_given(const mesh::Geometry& geometry) const;
  /// Of a surface field, on every face.
  [[nodiscard]] std::vector<double> on_faces(const mesh::Mesh& mesh) const;

  Entry root;
  int components = 1;
  bool boundary_matters = true;  ///< if not, `as_given` takes the stored value of any type

 private:
  [[nodiscard]] std::optional<std::vector<double>> stored_on(const Entry& patch, int faces) const;
  [[nodiscard]] std::vector<double> given_on(const mesh::Geometry& geometry, std::size_t index,
                                             std::span<const double> cells) const;
};

/// Of a uniformFixedValue patch. Throws InputError unless they are constant in time.
[[nodiscard]] std::vector<double> constant_values_of(const Entry& patch, int count, int components = 1);

/// The patch entry's type. Throws InputError for one that is code.
[[nodiscard]] const std::string& type_of(const Entry& patch);

}  // namespace tailrace::foam
