#include "tailrace/io/npy.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>
#include <map>
#include <memory>
#include <numeric>

#include "tailrace/error.hpp"
#include "tailrace/io/file.hpp"
#include "tailrace/io/npy_header.hpp"
#include "tailrace/io/volume/volume.hpp"

namespace tailrace::io {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t npy_block = 1 << 16;
constexpr std::size_t longest_header = 1 << 16, most_axes = 64;

template <class T>
double stored_as(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return static_cast<double>(value);
}

double stored_as_half(const char* bytes) { return from_half(static_cast<int>(stored_as<std::uint16_t>(bytes))); }

InputError damaged(const ByteStream& stream) {
  return stream.error("this .npy file is damaged; save it again with numpy.save");
}

/// What follows a key of the header's dictionary.
std::string_view entry(std::string_view text, std::string_view key, const ByteStream& stream) {
  const std::size_t value = text.find_first_not_of(": ", text.find(':', text.find(key)));
  if (value == std::string_view::npos) throw damaged(stream);
  return text.substr(value);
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

bool begins_as_npy(std::string_view start) { return start.starts_with(magic); }

NpyHeader read_npy_header(ByteStream& stream) {
  const std::string start = stream.take(8);
  if (start.size() < 8 || !begins_as_npy(start))
    throw stream.error("this is not an .npy file; save it with numpy.save");
  std::string length = stream.take(start[6] == 1 ? 2 : 4);
  length.resize(4);
  const auto promised = static_cast<std::size_t>(stored_as<std::uint32_t>(length.data()));
  const std::string text = stream.take(std::min(promised, longest_header));
  if (text.size() < promised) throw damaged(stream);

  static const std::map<std::string_view, double (*)(const char*)> types{
      {"b1", stored_as<std::uint8_t>},  {"u1", stored_as<std::uint8_t>},  {"u2", stored_as<std::uint16_t>},
      {"u4", stored_as<std::uint32_t>}, {"u8", stored_as<std::uint64_t>}, {"i1", stored_as<std::int8_t>},
      {"i2", stored_as<std::int16_t>},  {"i4", stored_as<std::int32_t>},  {"i8", stored_as<std::int64_t>},
      {"f2", stored_as_half},           {"f4", stored_as<float>},         {"f8", stored_as<double>}};
  const std::string_view type = entry(text, "descr", stream);
  if (type.size() < 5) throw damaged(stream);
  const auto known = types.find(type.substr(2, 2));
  if (known == types.end() || type[4] != type[0])
    throw stream.error(
        "the array does not hold booleans, integers or reals of up to 64 bits; save it with astype(float)");
  NpyHeader header{
      {},
      {type[2] == 'b' ? SampleType::Kind::natural : static_cast<SampleType::Kind>(type[2]), 8 * (type[3] - '0')},
      known->second,
      type[1] == '>',
      entry(text, "fortran_order", stream)[0] == 'T'};

  std::string_view sizes = entry(text, "shape", stream);
  if (sizes[0] != '(') throw damaged(stream);
  for (sizes.remove_prefix(1); !sizes.starts_with(')');) {
    std::int64_t size = -1;
    const char* end = std::from_chars(sizes.begin(), sizes.end(), size).ptr;
    sizes.remove_prefix(std::min(sizes.find_first_not_of("L, ", end - sizes.begin()), sizes.size()));
    if (size < 0 || header.shape.size() == most_axes) throw damaged(stream);
    header.shape.push_back(size);
  }
  return header;
}

InputError NpyHeader::cut_short(const ByteStream& stream) const {
  return stream.error(
      fmt::format("the file ends before its shape {} is filled; save or copy it again", format_shape(shape)));
}

std::size_t NpyHeader::count(const ByteStream& stream) const {
  double promised = 1;
  for (const std::int64_t size : shape) promised *= static_cast<double>(size);
  if (!(promised * type.bits / 8 <= stream.most_bytes())) throw cut_short(stream);
  return static_cast<std::size_t>(promised);
}

void finish_npy(ByteStream& stream) {
  if (!stream.is_sound()) throw damaged(stream);
}

std::string format_shape(std::span<const std::int64_t> shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

bool is_npy(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) && begins_as_npy(FileStream(path).take(magic.size()));
}

NpyArray read_npy(const std::filesystem::path& path) {
  FileStream stream(path);
  return read_npy(stream);
}

NpyArray read_npy(ByteStream& stream) {
  const NpyHeader header = read_npy_header(stream);
  return {header.shape, read_npy_values(stream, header)};
}

std::vector<double> read_npy_values(ByteStream& stream, const NpyHeader& header) {
  const std::size_t count = header.count(stream), item_bytes = header.type.bits / 8;
  require_memory(static_cast<double>(count) * sizeof(double) * (header.fortran_order ? 2 : 1), stream.name());
  std::vector<double> values;
  values.reserve(count);
  while (values.size() < count) {
    const std::size_t wanted = std::min(npy_block, count - values.size()) * item_bytes;
    std::string bytes = stream.take(wanted);
    if (bytes.size() < wanted) throw header.cut_short(stream);
    for (char* item = bytes.data(); item < bytes.data() + wanted; item += item_bytes) {
      if (header.swapped) std::reverse(item, item + item_bytes);
      values.push_back(header.convert(item));
    }
  }
  finish_npy(stream);
  if (header.fortran_order) return from_fortran_order(values, header.shape);
  return values;
}

std::string npy_header(const Array& array) {
  std::string header =
      fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': {}, }}", array.bits == 8 ? '|' : '<',
                  static_cast<char>(array.kind), array.bits / 8, format_shape(array.shape));
  constexpr std::size_t prefix = magic.size() + 4, alignment = 64;
  header.resize((prefix + header.size() + alignment) / alignment * alignment - prefix, ' ');
  header.back() = '\n';
  return std::string(magic) + '\1' + '\0' + static_cast<char>(header.size() % 256) +
         static_cast<char>(header.size() / 256) + header;
}

void write_npy(const std::filesystem::path& path, std::span<const std::int64_t> shape, std::span<const double> values,
               Precision precision, const Communicator& all) {
  const bool single = precision == Precision::float32;
  const std::string header = npy_header({.bits = single ? 32 : 64, .shape = {shape.begin(), shape.end()}});
  std::unique_ptr<OutputFile> file;
  if (all.first()) file = std::make_unique<OutputFile>(path), file->write(header);
  // No rank learns these before the first has begun the file.
  const std::vector<std::int64_t> lengths = all.each<std::int64_t>(std::ssize(values) * (single ? 4 : 8));
  if (!all.first()) file = std::make_unique<OutputFile>(path, OutputFile::Guest{});

  std::int64_t offset =
      std::accumulate(lengths.begin(), lengths.begin() + all.rank(), std::int64_t{std::ssize(header)});
  const auto write = [&](const auto& run) {
    const std::string_view bytes(reinterpret_cast<const char*>(run.data()), run.size() * sizeof run[0]);
    file->overwrite(offset, bytes);
    offset += std::ssize(bytes);
  };
  for (std::size_t first = 0; first < values.size(); first += npy_block) {
    const std::span run = values.subspan(first, std::min(npy_block, values.size() - first));
    single ? write(std::vector<float>(run.begin(), run.end())) : write(run);
  }
  if (!all.first()) file->commit();
  all.meet();
  if (all.first()) file->commit();
}

}  // namespace tailrace::io
