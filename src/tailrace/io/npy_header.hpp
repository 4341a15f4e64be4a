// What the readers of arrays and of volumes share of the .npy format. Each function throws InputError.
#pragma once

#include <cstdint>
#include <vector>

#include "tailrace/io/byte_stream.hpp"
#include "tailrace/io/sample_type.hpp"

namespace tailrace::io {

struct NpyHeader {
  std::vector<std::int64_t> shape;
  SampleType type;
  double (*convert)(const char*) = nullptr;  ///< of a value in this machine's byte order
  bool swapped = false, fortran_order = false;

  /// The number of values, unless `stream` is too short to hold them.
  [[nodiscard]] std::size_t count(const ByteStream& stream) const;
  [[nodiscard]] InputError cut_short(const ByteStream& stream) const;
};

[[nodiscard]] bool begins_as_npy(std::string_view start);

[[nodiscard]] NpyHeader read_npy_header(ByteStream& stream);

/// All that follow the header, with the last index fastest.
[[nodiscard]] std::vector<double> read_npy_values(ByteStream& stream, const NpyHeader& header);

/// After the last value: refuses a wrong checksum.
void finish_npy(ByteStream& stream);

}  // namespace tailrace::io
