#include "tailrace/io/npy.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>
#include <map>
#include <memory>

#include "tailrace/base/error.hpp"
#include "tailrace/io/file.hpp"

namespace tailrace::io {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t block = 1 << 16;

class Reader {
 public:
  explicit Reader(const std::filesystem::path& path) : path_(path), file_(gzopen(path.c_str(), "rbe"), gzclose) {}

  /// Fewer at the end of the file, or where it is damaged.
  [[nodiscard]] std::string take(std::size_t count) const {
    std::string bytes(count, 0);
    bytes.resize(file_ ? std::max(gzread(file_.get(), bytes.data(), static_cast<unsigned>(count)), 0) : 0);
    return bytes;
  }

  /// An upper bound on what the file can yield, as deflate shrinks nothing by more than 1032 to 1.
  [[nodiscard]] double most_bytes() const {
    return static_cast<double>(std::filesystem::file_size(path_)) * (gzdirect(file_.get()) == 1 ? 1 : 1032);
  }

  /// Reads on to the checksum of a gzipped file.
  [[nodiscard]] bool is_sound() const {
    static_cast<void>(take(1));
    int status = Z_OK;
    gzerror(file_.get(), &status);
    return status == Z_OK;
  }

  [[nodiscard]] InputError error(std::string_view why) const {
    return InputError{fmt::format("{}: {}", path_.string(), why)};
  }
  [[nodiscard]] InputError damaged() const { return error("this .npy file is damaged; save it again with numpy.save"); }

 private:
  std::filesystem::path path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
};

template <class T>
double stored_as(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return static_cast<double>(value);
}

double stored_as_half(const char* bytes) {
  const auto bits = static_cast<int>(stored_as<std::uint16_t>(bytes));
  const int exponent = (bits >> 10) & 31, fraction = bits & 1023;
  double size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 31) size = fraction == 0 ? std::numeric_limits<double>::infinity() : std::nan("");
  return bits >> 15 == 1 ? -size : size;
}

struct Header {
  std::vector<std::int64_t> shape;
  double (*convert)(const char*) = nullptr;
  std::size_t item_bytes = 0;
  bool swapped = false, fortran_order = false;
};

/// What follows a key of the header's dictionary.
std::string_view entry(std::string_view text, std::string_view key, const Reader& reader) {
  const std::size_t value = text.find_first_not_of(": ", text.find(':', text.find(key)));
  if (value == std::string_view::npos) throw reader.damaged();
  return text.substr(value);
}

Header read_header(const Reader& reader) {
  const std::string start = reader.take(8);
  if (start.size() < 8 || !start.starts_with(magic))
    throw reader.error("this is not an .npy file; save it with numpy.save");
  std::string length = reader.take(start[6] == 1 ? 2 : 4);
  length.resize(4);
  const std::string text =
      reader.take(std::min(static_cast<std::size_t>(stored_as<std::uint32_t>(length.data())), block));

  static const std::map<std::string_view, double (*)(const char*)> types{
      {"b1", stored_as<std::uint8_t>},  {"u1", stored_as<std::uint8_t>},  {"u2", stored_as<std::uint16_t>},
      {"u4", stored_as<std::uint32_t>}, {"u8", stored_as<std::uint64_t>}, {"i1", stored_as<std::int8_t>},
      {"i2", stored_as<std::int16_t>},  {"i4", stored_as<std::int32_t>},  {"i8", stored_as<std::int64_t>},
      {"f2", stored_as_half},           {"f4", stored_as<float>},         {"f8", stored_as<double>}};
  const std::string_view type = entry(text, "descr", reader);
  if (type.size() < 5) throw reader.damaged();
  const auto known = types.find(type.substr(2, 2));
  if (known == types.end() || type[4] != type[0])
    throw reader.error(
        "the array does not hold booleans, integers or reals of up to 64 bits; save it with astype(float)");
  Header header{{},
                known->second,
                static_cast<std::size_t>(type[3] - '0'),
                type[1] == '>',
                entry(text, "fortran_order", reader)[0] == 'T'};

  std::string_view sizes = entry(text, "shape", reader);
  if (sizes[0] != '(') throw reader.damaged();
  for (sizes.remove_prefix(1); !sizes.starts_with(')');) {
    std::int64_t size = -1;
    const char* end = std::from_chars(sizes.begin(), sizes.end(), size).ptr;
    sizes.remove_prefix(std::min(sizes.find_first_not_of("L, ", end - sizes.begin()), sizes.size()));
    if (size < 0) throw reader.damaged();
    header.shape.push_back(size);
  }
  return header;
}

std::vector<double> from_fortran_order(const std::vector<double>& stored, const std::vector<std::int64_t>& shape) {
  std::vector<double> values(stored.size());
  for (std::int64_t i = 0; i < std::ssize(stored); ++i) {
    std::int64_t rest = i, place = 0;
    for (const std::int64_t size : shape) place = place * size + rest % size, rest /= size;
    values[place] = stored[i];
  }
  return values;
}

}  // namespace

std::string format_shape(std::span<const std::int64_t> shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

bool is_npy(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) && Reader(path).take(magic.size()) == magic;
}

Array read_npy(const std::filesystem::path& path) {
  const Reader reader(path);
  const Header header = read_header(reader);
  const auto cut_short = [&] {
    return reader.error(
        fmt::format("the file ends before its shape {} is filled; save or copy it again", format_shape(header.shape)));
  };
  double promised = 1;
  for (const std::int64_t size : header.shape) promised *= static_cast<double>(size);
  if (!(promised * static_cast<double>(header.item_bytes) <= reader.most_bytes())) throw cut_short();

  Array array{header.shape, {}};
  const auto count = static_cast<std::size_t>(promised);
  array.values.reserve(count);
  while (array.values.size() < count) {
    const std::size_t wanted = std::min(block, count - array.values.size()) * header.item_bytes;
    std::string bytes = reader.take(wanted);
    if (bytes.size() < wanted) throw cut_short();
    for (char* item = bytes.data(); item < bytes.data() + wanted; item += header.item_bytes) {
      if (header.swapped) std::reverse(item, item + header.item_bytes);
      array.values.push_back(header.convert(item));
    }
  }
  if (!reader.is_sound()) throw reader.damaged();
  if (header.fortran_order) array.values = from_fortran_order(array.values, array.shape);
  return array;
}

void write_npy(const std::filesystem::path& path, std::span<const std::int64_t> shape, std::span<const double> values,
               Precision precision) {
  const bool single = precision == Precision::float32;
  std::string header =
      fmt::format("{{'descr': '<f{}', 'fortran_order': False, 'shape': {}, }}", single ? 4 : 8, format_shape(shape));
  constexpr std::size_t prefix = magic.size() + 4, alignment = 64;
  header.resize((prefix + header.size() + alignment) / alignment * alignment - prefix, ' ');
  header.back() = '\n';
  OutputFile file(path);
  file.write(std::string(magic) + '\1' + '\0' + static_cast<char>(header.size() % 256) +
             static_cast<char>(header.size() / 256) + header);
  const auto write = [&](const auto& run) {
    file.write({reinterpret_cast<const char*>(run.data()), run.size() * sizeof run[0]});
  };
  for (std::size_t first = 0; first < values.size(); first += block) {
    const std::span run = values.subspan(first, std::min(block, values.size() - first));
    single ? write(std::vector<float>(run.begin(), run.end())) : write(run);
  }
  file.commit();
}

}  // namespace tailrace::io
