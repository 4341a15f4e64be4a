// Inputs that the caller holds in memory, in place of files.
#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "tailrace/inputs.hpp"
#include "tailrace/io/byte_stream.hpp"

namespace tailrace::io {

/// Where a result folder keeps copies of the held files that its case names.
inline constexpr std::string_view inputs_folder = "inputs/";

/// A path is looked up among the files, which outlive this, before it is on disk.
struct Held {
  const Files* files = nullptr;

  [[nodiscard]] bool has(const std::filesystem::path& path) const;
  /// Null unless the path names an array.
  [[nodiscard]] const Array* array(const std::filesystem::path& path) const;
  /// As read_file. An array gives the bytes of its .npy file.
  [[nodiscard]] std::string read(const std::filesystem::path& path) const;
  /// How the case in a result folder names the file: by its copy, by its full path, or if TOML cannot hold that, by a
  /// link.
  [[nodiscard]] std::string lasting_name(const std::filesystem::path& path) const;
};

/// The .npy file of an array, which outlives the stream. Throws InputError unless that is sound and on the host.
[[nodiscard]] std::unique_ptr<ByteStream> open_as_npy(const Array& array, const std::string& name);

}  // namespace tailrace::io
