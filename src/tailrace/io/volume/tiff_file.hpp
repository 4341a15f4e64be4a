#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "tailrace/error.hpp"
#include "tailrace/io/volume/volume.hpp"

struct tiff;

namespace tailrace::io {

struct TiffPage {
  std::uint32_t width = 0, height = 0;
  Encoding encoding;
  std::size_t interleaved = 1;  ///< samples from one pixel's first to the next one's
  bool compressed = false;
  double most_growth = 1;  ///< when it is unpacked; infinite if unknown

  /// The bytes of that many pixels in a row, as libtiff hands them over.
  [[nodiscard]] std::size_t row_bytes(std::size_t pixels) const {
    return (pixels * interleaved * encoding.type.bits + 7) / 8;
  }
};

/// A TIFF that is open at one of its pages. Throws InputError, with libtiff's words.
class TiffFile {
 public:
  explicit TiffFile(const std::filesystem::path& path);
  /// Owns what `open` returns.
  TiffFile(std::string name, const std::function<tiff*()>& open);

  [[nodiscard]] tiff* handle() const { return file_.get(); }
  /// Runs a call that decodes pixels. Throws if that returns false, or libtiff has made up what was missing.
  void unpack(const std::function<bool()>& call) const;

  /// False after the last page.
  [[nodiscard]] bool advance();
  /// Whether the page is marked as a smaller copy of another, or as its mask.
  [[nodiscard]] bool is_thumbnail() const;
  [[nodiscard]] TiffPage page() const;
  [[nodiscard]] std::string description() const;

  /// Appends the page's first samples, of the rows that the volume has.
  void read_page(const TiffPage& page, Volume& volume) const;
  /// Fills the volume from uncompressed planes that follow this page's, without directories of their own.
  void read_contiguous(const TiffPage& page, Volume& volume) const;

  [[nodiscard]] InputError error(const std::string& why) const { return InputError{name_ + ": " + why}; }
  [[nodiscard]] InputError damaged(const std::string& sign) const;

 private:
  std::string name_;
  std::unique_ptr<tiff, void (*)(tiff*)> file_;
};

}  // namespace tailrace::io
