#include "tailrace/io/checkpoint.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <future>
#include <sstream>
#include <utility>

#include "tailrace/error.hpp"
#include "tailrace/io/file.hpp"

namespace tailrace::io {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view signature = "Tailrace checkpoint\n";
constexpr std::uint32_t format = 1;
constexpr const char *traits_name = "traits", *end_name = "end";

struct Heading {
  std::array<char, 44> name{};
  std::uint32_t checksum = 0;  ///< of the heading, with this as zero
  std::uint64_t records = 0, record_bytes = 0;
};
static_assert(sizeof(Heading) == 64);

template <class T>
std::string_view bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof(T)};
}

std::uint32_t checksum_of(Heading heading) {
  heading.checksum = 0;
  return checksum(bytes_of(heading));
}

std::size_t records_per_piece(const NamedState& state) {
  return std::min(std::max<std::size_t>((std::size_t{16} << 20) / state.record_bytes, 1), state.records);
}

/// One piece is fetched and summed while the one before it is written.
void write_section(OutputFile& file, const NamedState& state) {
  Heading heading{.records = state.records, .record_bytes = state.record_bytes};
  state.name.copy(heading.name.data(), heading.name.size() - 1);
  heading.checksum = checksum_of(heading);
  file.write(bytes_of(heading));

  std::uint32_t sum = 0;
  std::string piece, written;
  std::future<void> writing = std::async(std::launch::deferred, [] {});
  for (std::size_t first = 0; first < state.records; first += records_per_piece(state)) {
    piece.resize(std::min(records_per_piece(state), state.records - first) * state.record_bytes);
    state.save(first, std::as_writable_bytes(std::span(piece)));
    sum = checksum(piece, sum);
    writing.get();
    piece.swap(written);
    writing = std::async(std::launch::async, [&] { file.write(written); });
  }
  writing.get();
  file.write(bytes_of(sum));
}

}  // namespace

void write_checkpoint(const std::filesystem::path& path, const Traits& traits, std::span<const NamedState> states) {
  OutputFile file(path);
  file.write(signature);
  file.write(bytes_of(format));
  std::vector<char> text;
  for (const auto& [name, value] : traits) fmt::format_to(std::back_inserter(text), "{}={}\n", name, value);
  write_section(file, named_state(traits_name, text));
  for (const NamedState& state : states) write_section(file, state);
  text.clear();
  write_section(file, named_state(end_name, text));
  if (std::filesystem::exists(path)) file.flush_to_disk();
  file.commit();
}

Checkpoint::Checkpoint(std::filesystem::path path) : path_(std::move(path)), file_(path_, std::ios::binary) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path_, error);
  if (!file_ || error) {
    throw InputError(fmt::format(
        "--resume: there is no checkpoint at {}; name the earlier run's --out, or drop --resume", path_.string()));
  }
  std::string start(signature.size(), 0);
  read(start.data(), start.size(), "first line");
  if (start != signature) refuse_as_damaged("first line");
  std::uint32_t version = 0;
  read(&version, sizeof(version), "first line");
  if (version != format) {
    throw InputError(fmt::format("{}: the checkpoint has format {}, and this Tailrace reads format {}; use a newer one",
                                 path_.string(), version, format));
  }
  while (!sections_.contains(end_name)) {
    Heading heading;
    read(&heading, sizeof(heading), "list of parts");
    if (heading.checksum != checksum_of(heading) || heading.record_bytes == 0) refuse_as_damaged("list of parts");
    const std::string name(heading.name.begin(), std::ranges::find(heading.name, 0));
    const std::streamoff offset = file_.tellg();
    if (size < offset + sizeof(std::uint32_t) ||
        heading.records > (size - offset - sizeof(std::uint32_t)) / heading.record_bytes) {
      refuse_as_damaged("part " + name + ", which is cut short");
    }
    sections_[name] = {heading.records, heading.record_bytes, offset};
    file_.seekg(static_cast<std::streamoff>(offset + heading.records * heading.record_bytes + sizeof(std::uint32_t)));
  }
  std::vector<char> text;
  load(named_state(end_name, text));
  load(named_state(traits_name, text));
  std::istringstream lines(std::string(text.begin(), text.end()));
  for (std::string name, value; std::getline(lines, name, '=') && std::getline(lines, value);) traits_[name] = value;
}

void Checkpoint::require(const Traits& wanted) const {
  for (const auto& [name, value] : traits_) {
    const auto other = wanted.find(name);
    if (other != wanted.end() && other->second == value) continue;
    const bool readable = other != wanted.end() && !value.starts_with('#');
    throw InputError(
        fmt::format("{}: the checkpoint belongs to another case, which differs in its {}{}; resume the case.toml "
                    "beside it, or start "
                    "again with --overwrite",
                    path_.string(), name, readable ? fmt::format(" ({} there, {} here)", value, other->second) : ""));
  }
}

void Checkpoint::load(const NamedState& state) {
  const auto found = sections_.find(state.name);
  const std::string where = "part " + state.name;
  if (found == sections_.end() || found->second.record_bytes != state.record_bytes ||
      (!state.resize && found->second.records != state.records)) {
    throw InputError(fmt::format("{}: the checkpoint's {} does not fit this case; start again with --overwrite",
                                 path_.string(), where));
  }
  NamedState sized = state;
  sized.records = found->second.records;
  if (state.resize) state.resize(sized.records);
  file_.seekg(found->second.offset);
  std::uint32_t sum = 0, stored = 0;
  std::string piece;
  for (std::size_t first = 0; first < sized.records; first += records_per_piece(sized)) {
    piece.resize(std::min(records_per_piece(sized), sized.records - first) * state.record_bytes);
    read(piece.data(), piece.size(), where);
    sum = checksum(piece, sum);
    state.load(first, std::as_bytes(std::span(piece)));
  }
  read(&stored, sizeof(stored), where);
  if (stored != sum) refuse_as_damaged(where);
}

void Checkpoint::refuse_as_damaged(const std::string& where) const {
  throw InputError(
      fmt::format("{}: the checkpoint is damaged in its {}; restore a copy, or start again with --overwrite",
                  path_.string(), where));
}

void Checkpoint::read(void* to, std::size_t bytes, const std::string& where) {
  if (!file_.read(static_cast<char*>(to), static_cast<std::streamsize>(bytes))) refuse_as_damaged(where);
}

}  // namespace tailrace::io
