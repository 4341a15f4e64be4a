// Writes the files of a time folder.
#pragma once

#include "tailrace/io/foam/dictionary.hpp"
#include "tailrace/mesh/mesh.hpp"

namespace tailrace::foam {

struct Format {
  bool binary = false, compressed = false;
  int digits = 6;
};

/// `key` and then words that are written as they stand.
[[nodiscard]] Entry text_entry(std::string key, std::string text);
[[nodiscard]] Entry dictionary_entry(std::string key, std::vector<Entry> entries);
/// `uniform` if all the values are the same.
[[nodiscard]] Entry values_entry(std::string key, std::span<const double> values, int components = 1);

/// The entries of a field file. `patches` has each patch's entries but its value; if it is empty, they are
/// `calculated`. `inner` is for the cells, or for the inner faces of a surface field.
[[nodiscard]] std::vector<Entry> field_entries(std::span<const mesh::Patch> of_mesh, Entry dimensions,
                                               std::span<const double> inner, std::span<const double> boundary,
                                               int components, bool on_faces, std::span<const Entry> patches = {});

/// With a header of that class. A compressed file gets ".gz" after its name.
void write_object(const std::filesystem::path& path, std::string_view type, std::string_view location,
                  std::span<const Entry> entries, const Format& format);

}  // namespace tailrace::foam
