// NumPy's .npy files.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "tailrace/array.hpp"
#include "tailrace/compute/communicator.hpp"
#include "tailrace/io/byte_stream.hpp"

namespace tailrace::io {

/// The last index varies fastest.
struct NpyArray {
  std::vector<std::int64_t> shape;
  std::vector<double> values;
};

/// Whether the file begins as an .npy does, gzipped or not.
[[nodiscard]] bool is_npy(const std::filesystem::path& path);

/// Booleans, integers or reals, of either byte order and either index order. Throws InputError.
[[nodiscard]] NpyArray read_npy(const std::filesystem::path& path);
[[nodiscard]] NpyArray read_npy(ByteStream& stream);

/// What precedes the values, in the order of C.
[[nodiscard]] std::string npy_header(const Array& array);

/// Several ranks all call it, and their `values` follow each other.
void write_npy(const std::filesystem::path& path, std::span<const std::int64_t> shape, std::span<const double> values,
               Precision precision = Precision::float64, const Communicator& all = single_rank());

/// "(3, 4)", as NumPy prints it.
[[nodiscard]] std::string format_shape(std::span<const std::int64_t> shape);

}  // namespace tailrace::io
