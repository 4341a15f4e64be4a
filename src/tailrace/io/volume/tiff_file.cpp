#include "tailrace/io/volume/tiff_file.hpp"

#include <fmt/format.h>
#include <tiffio.h>

#include <algorithm>
#include <bit>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <utility>

#include "tailrace/io/volume/formats.hpp"

namespace tailrace::io {
namespace {

using Kind = SampleType::Kind;

/// libtiff's last error.
thread_local std::array<char, 256> complaint{};

void note_error(const char* /*module*/, const char* format, va_list arguments) {
  std::vsnprintf(complaint.data(), complaint.size(), format, arguments);
  std::ranges::replace(complaint, '\n', ' ');
}

/// Fax and JPEG data that end early earn only a warning.
void note_warning(const char* module, const char* format, va_list arguments) {
  const auto earlier = complaint;
  note_error(module, format, arguments);
  if (!std::string_view(complaint.data()).starts_with("Premature")) complaint = earlier;
}

TIFF* open_quietly(const std::function<TIFF*()>& open) {
  [[maybe_unused]] static const bool silenced =
      (TIFFSetErrorHandler(note_error), TIFFSetWarningHandler(note_warning), true);
  complaint = {};
  return open();
}

template <class T>
T field(TIFF* file, std::uint32_t tag, T otherwise) {
  TIFFGetField(file, tag, &otherwise);
  return otherwise;
}

/// Whole bytes are in this machine's order. Other widths are packed with the highest bit first.
std::uint64_t sample_at(const unsigned char* row, std::size_t index, std::size_t bits) {
  std::uint64_t value = 0;
  if (bits % 8 == 0) return std::memcpy(&value, row + index * bits / 8, bits / 8), value;
  const std::size_t first = index * bits, end = first + bits;
  for (std::size_t byte = first / 8; byte * 8 < end; ++byte) value = value << 8 | row[byte];
  return value >> (8 - end % 8) % 8 & ((std::uint64_t{1} << bits) - 1);
}

void unpack_row(const TiffPage& page, const char* row, std::size_t pixels, char* to) {
  const SampleType type = page.encoding.type;
  const std::size_t width = width_of(type), bits = type.bits;
  if (page.interleaved == 1 && bits == 8 * width) return static_cast<void>(std::memcpy(to, row, pixels * width));
  const std::uint64_t sign = type.kind == Kind::integer ? std::uint64_t{1} << (bits - 1) : 0;
  for (std::size_t x = 0; x < pixels; ++x, to += width) {
    std::uint64_t value =
        (sample_at(reinterpret_cast<const unsigned char*>(row), x * page.interleaved, bits) ^ sign) - sign;
    if (type.is_half()) value = std::bit_cast<std::uint32_t>(from_half(static_cast<int>(value)));
    width == 1 ? static_cast<void>(*to = static_cast<char>(value)) : static_cast<void>(std::memcpy(to, &value, width));
  }
}

std::vector<float> palette_of(TIFF* file, SampleType type) {
  std::uint16_t *red = nullptr, *green = nullptr, *blue = nullptr;
  if (type.kind != Kind::natural || type.bits > 16 || TIFFGetField(file, TIFFTAG_COLORMAP, &red, &green, &blue) == 0)
    return {};
  std::vector<float> palette(std::size_t{1} << type.bits);
  for (std::size_t i = 0; i < palette.size(); ++i)
    palette[i] = static_cast<float>(299 * red[i] + 587 * green[i] + 114 * blue[i]);
  return palette;
}

double most_growth(int compression) {
  switch (compression) {
    case COMPRESSION_NONE: return 1;
    case COMPRESSION_PACKBITS: return 64;
    case COMPRESSION_DEFLATE:
    case COMPRESSION_ADOBE_DEFLATE: return ByteStream::most_deflation;
    case COMPRESSION_LZW: return 4096;
    default: return std::numeric_limits<double>::infinity();
  }
}

}  // namespace

// Not mapped, which would count the file as memory in use.
TiffFile::TiffFile(const std::filesystem::path& path)
    : TiffFile(path.string(), [&] { return TIFFOpen(path.c_str(), "rm"); }) {}

TiffFile::TiffFile(std::string name, const std::function<tiff*()>& open)
    : name_(std::move(name)), file_(open_quietly(open), TIFFClose) {
  if (!file_) throw damaged(complaint.data());
}

void TiffFile::unpack(const std::function<bool()>& call) const {
  complaint = {};
  if (!call() || complaint[0] != 0) throw damaged(complaint.data());
}

InputError TiffFile::damaged(const std::string& sign) const {
  return error(fmt::format("the TIFF is truncated or damaged ({}); save or copy it again",
                           sign.empty() ? "a part of it cannot be read" : sign));
}

bool TiffFile::advance() {
  if (TIFFLastDirectory(file_.get()) != 0) return false;
  if (TIFFReadDirectory(file_.get()) == 0) throw damaged(complaint.data());
  return true;
}

bool TiffFile::is_thumbnail() const {
  return (field<std::uint32_t>(file_.get(), TIFFTAG_SUBFILETYPE, 0) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) != 0;
}

std::string TiffFile::description() const { return field<const char*>(file_.get(), TIFFTAG_IMAGEDESCRIPTION, ""); }

TiffPage TiffFile::page() const {
  TIFF* file = file_.get();
  const auto number = [&](std::uint32_t tag, std::uint16_t otherwise) -> int { return field(file, tag, otherwise); };
  const int compression = number(TIFFTAG_COMPRESSION, COMPRESSION_NONE),
            format = number(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
  if (TIFFIsCODECConfigured(compression) == 0)
    throw error(
        fmt::format("libtiff cannot unpack compression {}; save the TIFF with Deflate, LZW or none", compression));
  int colors = number(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  if (colors == PHOTOMETRIC_YCBCR && compression == COMPRESSION_JPEG) {
    TIFFSetField(file, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    colors = PHOTOMETRIC_RGB;
  }
  if (colors > PHOTOMETRIC_PALETTE) throw error("the TIFF's colours are not grey, RGB or a palette; save it as grey");
  if (field<std::uint32_t>(file, TIFFTAG_IMAGEDEPTH, 1) > 1)
    throw error("the TIFF has several layers in one page; save it with a page for each z");

  const SampleType type{format == SAMPLEFORMAT_IEEEFP ? Kind::real
                        : format == SAMPLEFORMAT_INT  ? Kind::integer
                                                      : Kind::natural,
                        number(TIFFTAG_BITSPERSAMPLE, 1)};
  const bool known = type.bits == 64 ||
                     (type.kind == Kind::real ? type.bits == 16 || type.bits == 32 : type.bits >= 1 && type.bits <= 32);
  if (!known || format > SAMPLEFORMAT_VOID)
    throw error(
        fmt::format("the TIFF's {}-bit values are of an unusual kind; save it with 8, 16 or 32 bits", type.bits));
  const bool planar = number(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG) == PLANARCONFIG_SEPARATE;
  return {field<std::uint32_t>(file, TIFFTAG_IMAGEWIDTH, 0),
          field<std::uint32_t>(file, TIFFTAG_IMAGELENGTH, 0),
          {type, colors == PHOTOMETRIC_MINISWHITE,
           colors == PHOTOMETRIC_PALETTE ? palette_of(file, type) : std::vector<float>()},
          static_cast<std::size_t>(planar ? 1 : number(TIFFTAG_SAMPLESPERPIXEL, 1)),
          compression != COMPRESSION_NONE,
          most_growth(compression)};
}

void TiffFile::read_page(const TiffPage& page, Volume& volume) const {
  TIFF* file = file_.get();
  // A strip is a tile as wide as the page.
  const bool tiled = TIFFIsTiled(file) != 0;
  const std::size_t across = tiled ? field<std::uint32_t>(file, TIFFTAG_TILEWIDTH, 0) : page.width;
  const std::size_t down = tiled ? field<std::uint32_t>(file, TIFFTAG_TILELENGTH, 0)
                                 : std::min(field(file, TIFFTAG_ROWSPERSTRIP, page.height), page.height);
  const std::size_t row_bytes = page.row_bytes(across), width = width_of(page.encoding.type);
  if (across == 0 || down == 0) throw damaged("its tiles are empty");
  require_memory(static_cast<double>(row_bytes) * static_cast<double>(down), name_);
  const auto capacity = static_cast<tmsize_t>(row_bytes * down);
  const auto tile = std::make_unique_for_overwrite<char[]>(capacity);
  const std::size_t begin = volume.origin.y, end = begin + volume.size.y;
  for (std::size_t top = begin / down * down; top < end; top += down) {
    const std::size_t rows = std::min(down, end - top), unwanted = std::max(begin, top) - top;
    char* band = nullptr;
    for (std::size_t left = 0; left < page.width; left += across) {
      unpack([&] {
        const tmsize_t count =
            tiled ? TIFFReadEncodedTile(file, TIFFComputeTile(file, left, top, 0, 0), tile.get(), capacity)
                  : TIFFReadEncodedStrip(file, TIFFComputeStrip(file, top, 0), tile.get(), capacity);
        return std::cmp_greater_equal(count, rows * row_bytes);
      });
      if (band == nullptr) band = append_values(volume, (rows - unwanted) * page.width);
      for (std::size_t y = unwanted; y < rows; ++y)
        unpack_row(page, &tile[y * row_bytes], std::min(across, page.width - left),
                   band + ((y - unwanted) * page.width + left) * width);
    }
  }
}

void TiffFile::read_contiguous(const TiffPage& page, Volume& volume) const {
  std::ifstream stream(name_, std::ios::binary);
  const int bits = page.encoding.type.bits;
  const bool swapped = TIFFIsByteSwapped(file_.get()) != 0 && bits > 8 && bits % 8 == 0;
  std::vector<char> row(page.row_bytes(page.width));
  const std::int64_t start = volume.before() / page.width * std::ssize(row);
  stream.seekg(static_cast<std::streamoff>(TIFFGetStrileOffset(file_.get(), 0)) + start);
  for (std::int64_t y = 0; y < std::int64_t{volume.size.y} * volume.size.z; ++y) {
    if (!stream.read(row.data(), std::ssize(row)))
      throw damaged(fmt::format("it ends in plane {} of {}", volume.origin.z + y / volume.size.y + 1, volume.whole.z));
    if (swapped) swap_bytes(row.data(), row.size(), bits / 8);
    unpack_row(page, row.data(), page.width, append_values(volume, page.width));
  }
}

}  // namespace tailrace::io
