#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "tailrace/error.hpp"

struct gzFile_s;  // NOLINT(readability-identifier-naming): zlib's

namespace tailrace::io {

/// Bytes that are read once, in order, and may be unpacked on the way.
class ByteStream {
 public:
  /// Deflate shrinks nothing by more than this.
  static constexpr double most_deflation = 1032;

  explicit ByteStream(std::string name) : name_(std::move(name)) {}
  virtual ~ByteStream() = default;
  ByteStream(const ByteStream&) = delete;
  ByteStream& operator=(const ByteStream&) = delete;

  /// Returns how many there were: fewer at the end, or where the file is damaged.
  [[nodiscard]] virtual std::size_t read(char* to, std::size_t count) = 0;
  /// Passes over bytes, and returns their number as `read` does. A plain file finds its end only when it is read.
  virtual std::size_t skip(std::size_t count);
  /// An upper bound on all that it can yield.
  [[nodiscard]] virtual double most_bytes() const = 0;
  /// Reads on to the checksum, if there is one.
  [[nodiscard]] virtual bool is_sound() = 0;

  [[nodiscard]] std::string take(std::size_t count);
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] InputError error(std::string_view why) const;

 private:
  std::string name_;
};

/// A file, gzipped or not.
class FileStream final : public ByteStream {
 public:
  explicit FileStream(const std::filesystem::path& path);

  [[nodiscard]] std::size_t read(char* to, std::size_t count) override;
  std::size_t skip(std::size_t count) override;
  [[nodiscard]] double most_bytes() const override;
  [[nodiscard]] bool is_sound() override;
  [[nodiscard]] bool is_gzipped() const;

 private:
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
};

}  // namespace tailrace::io
