#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

namespace tailrace::io {

/// A whole input file. Throws InputError if it cannot be read or is empty.
[[nodiscard]] std::string read_file(const std::filesystem::path& path);

/// The CRC-32 of `bytes`, or of them after others whose sum is `earlier`.
[[nodiscard]] std::uint32_t checksum(std::string_view bytes, std::uint32_t earlier = 0);

/// The CRC-32 of two stretches end to end, from that of each.
[[nodiscard]] std::uint32_t joined_checksum(std::uint32_t first, std::uint32_t second, std::uint64_t second_bytes);

/// What to throw for that `errno`.
[[nodiscard]] std::runtime_error write_failure(const std::filesystem::path& path, int error);

/// The name that a file has until it is complete.
[[nodiscard]] std::filesystem::path unfinished(const std::filesystem::path& path);

/// A file that takes its name only once it is complete, and is removed if it never is.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  /// Writes in the file that another process has begun, and will name or remove. Here `commit` only closes it.
  struct Guest {};
  OutputFile(std::filesystem::path path, Guest guest);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(std::string_view bytes);
  /// Replaces bytes that were written as a placeholder, or writes beyond the end.
  void overwrite(std::int64_t offset, std::string_view bytes);
  [[nodiscard]] std::int64_t size() const { return size_; }
  /// Waits until what was written would outlast a loss of power.
  void flush_to_disk();
  void commit();

 private:
  void require(bool success) const;

  std::filesystem::path path_;
  std::FILE* stream_ = nullptr;
  std::int64_t size_ = 0;
  bool guest_ = false;
};

void write_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace tailrace::io
