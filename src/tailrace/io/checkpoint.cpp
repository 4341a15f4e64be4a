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
constexpr std::uint32_t checkpoint_format = 1;
constexpr const char *traits_name = "traits", *end_name = "end";
/// Real checkpoints have under a hundred parts, and under a kilobyte of traits.
constexpr std::size_t most_parts = 4096, most_trait_bytes = 1 << 16;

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

/// Where this rank's records lie among those of a state.
class Share {
 public:
  Share(const NamedState& state, const Communicator& all)
      : ranks_(state.stretches.empty() ? single_rank() : all),
        record_bytes_(state.record_bytes),
        own_(state.stretches.empty() ? std::vector{state.records} : state.stretches),
        lengths_(ranks_.joined(own_)) {}

  [[nodiscard]] std::uint64_t records() const { return std::reduce(lengths_.begin(), lengths_.end()); }

  /// Calls `move(first own record, offset, bytes)` for one piece after another, which returns those bytes. The result
  /// is the checksum of all ranks' pieces.
  template <class Move>
  [[nodiscard]] std::uint32_t walk(Move move) const {
    const std::size_t most = std::max<std::size_t>((std::size_t{16} << 20) / record_bytes_, 1);
    std::vector<std::uint32_t> sums(own_.size());
    std::size_t first = 0;
    in_order([&](int rank, std::size_t stretch, std::size_t place, std::size_t length) {
      if (rank != ranks_.rank()) return;
      for (std::size_t done = 0; done < length; done += most) {
        sums[stretch] =
            checksum(move(first + done, (place + done) * record_bytes_, std::min(most, length - done) * record_bytes_),
                     sums[stretch]);
      }
      first += length;
    });
    sums = ranks_.joined(std::move(sums));
    std::uint32_t sum = 0;
    in_order([&](int rank, std::size_t stretch, std::size_t /*place*/, std::size_t length) {
      sum = joined_checksum(sum, sums[rank * own_.size() + stretch], length * record_bytes_);
    });
    return sum;
  }

 private:
  template <class Visit>
  void in_order(Visit visit) const {
    for (std::size_t stretch = 0, place = 0; stretch < own_.size(); ++stretch) {
      for (int rank = 0; rank < ranks_.size(); ++rank) {
        const std::size_t length = lengths_[rank * own_.size() + stretch];
        visit(rank, stretch, place, length);
        place += length;
      }
    }
  }

  const Communicator& ranks_;
  std::size_t record_bytes_;
  std::vector<std::size_t> own_, lengths_;
};

/// Returns where the section ends. One piece is fetched and summed while the one before it is written.
std::int64_t write_section(OutputFile& file, std::int64_t start, const NamedState& state, const Communicator& all) {
  const Share share(state, all);
  Heading heading{.records = share.records(), .record_bytes = state.record_bytes};
  const auto body = static_cast<std::int64_t>(start + sizeof(heading));
  const std::int64_t end = all.each(body + static_cast<std::int64_t>(heading.records * heading.record_bytes))[0];

  std::string piece, written;
  std::future<void> writing = std::async(std::launch::deferred, [] {});
  const auto write_piece = [&](std::size_t first, std::size_t offset, std::size_t bytes) -> std::string_view {
    piece.resize(bytes);
    state.save(first, std::as_writable_bytes(std::span(piece)));
    writing.get();
    piece.swap(written);
    writing = std::async(std::launch::async,
                         [&, offset] { file.overwrite(body + static_cast<std::int64_t>(offset), written); });
    return written;
  };
  const std::uint32_t sum = all.first() || !state.stretches.empty() ? share.walk(write_piece) : 0;
  writing.get();

  state.name.copy(heading.name.data(), heading.name.size() - 1);
  heading.checksum = checksum_of(heading);
  if (all.first()) file.overwrite(start, bytes_of(heading)), file.overwrite(end, bytes_of(sum));
  return end + std::ssize(bytes_of(sum));
}

}  // namespace

void write_checkpoint(const std::filesystem::path& path, const Traits& traits, std::span<const NamedState> states,
                      const Communicator& all) {
  const bool replaces = all.any(std::filesystem::exists(path));
  std::unique_ptr<OutputFile> file;
  if (all.first()) {
    file = std::make_unique<OutputFile>(path);
    file->write(signature);
    file->write(bytes_of(checkpoint_format));
  }
  all.meet();
  if (!all.first()) file = std::make_unique<OutputFile>(path, OutputFile::Guest{});

  std::vector<char> text;
  for (const auto& [name, value] : traits) fmt::format_to(std::back_inserter(text), "{}={}\n", name, value);
  std::int64_t end = write_section(*file, std::ssize(signature) + std::ssize(bytes_of(checkpoint_format)),
                                   named_state(traits_name, text), all);
  for (const NamedState& state : states) end = write_section(*file, end, state, all);
  text.clear();
  write_section(*file, end, named_state(end_name, text), all);

  if (replaces) file->flush_to_disk();
  if (!all.first()) file->commit();
  all.meet();
  if (all.first()) file->commit();
}

Checkpoint::Checkpoint(std::filesystem::path path, const Communicator& all) : path_(std::move(path)), ranks_(&all) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path_, error);
  if (error) {
    throw InputError(fmt::format(
        "--resume: there is no checkpoint at {}; name the earlier run's --out, or start again with --overwrite",
        path_.string()));
  }
  file_.open(path_, std::ios::binary);
  if (!file_)
    throw InputError(fmt::format("{}: cannot open it: {}", path_.string(), std::generic_category().message(errno)));
  std::string start(signature.size(), 0);
  read(start.data(), start.size(), "first line");
  if (start != signature) refuse_as_damaged("first line");
  std::uint32_t version = 0;
  read(&version, sizeof(version), "first line");
  if (version != checkpoint_format) {
    throw InputError(fmt::format("{}: the checkpoint has format {}, and this Tailrace reads format {}; use a newer one",
                                 path_.string(), version, checkpoint_format));
  }
  while (!sections_.contains(end_name)) {
    Heading heading;
    read(&heading, sizeof(heading), "list of parts");
    if (heading.checksum != checksum_of(heading) || heading.record_bytes == 0) refuse_as_damaged("list of parts");
    const std::string name(heading.name.begin(), std::ranges::find(heading.name, 0));
    if (sections_.contains(name) || sections_.size() == most_parts) refuse_as_damaged("list of parts");
    const std::streamoff offset = file_.tellg();
    if (size < offset + sizeof(std::uint32_t) ||
        heading.records > (size - offset - sizeof(std::uint32_t)) / heading.record_bytes) {
      refuse_as_damaged("part " + name + ", which is cut short");
    }
    sections_[name] = {heading.records, heading.record_bytes, offset};
    file_.seekg(static_cast<std::streamoff>(offset + heading.records * heading.record_bytes + sizeof(std::uint32_t)));
  }
  if (records(end_name) > 0 || records(traits_name) > most_trait_bytes) refuse_as_damaged("list of parts");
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

std::uint64_t Checkpoint::records(const std::string& name) const {
  const auto found = sections_.find(name);
  return found == sections_.end() ? 0 : found->second.records;
}

void Checkpoint::load(const NamedState& state) {
  const auto found = sections_.find(state.name);
  const std::string where = "part " + state.name;
  const auto require_fit = [&](bool fits) {
    if (fits) return;
    throw InputError(fmt::format("{}: the checkpoint's {} does not fit this case; start again with --overwrite",
                                 path_.string(), where));
  };
  require_fit(found != sections_.end() && found->second.record_bytes == state.record_bytes);
  const Section& section = found->second;

  NamedState sized = state;
  if (state.resize) {
    const Communicator& holders = state.stretches.empty() ? single_rank() : *ranks_;
    sized.records = (section.records + holders.rank()) / holders.size();
    if (!state.stretches.empty()) sized.stretches = {sized.records};
    state.resize(sized.records);
  }
  const Share share(sized, *ranks_);
  require_fit(share.records() == section.records);

  std::string piece;
  const std::uint32_t sum = share.walk([&](std::size_t first, std::size_t offset, std::size_t bytes) {
    piece.resize(bytes);
    file_.seekg(section.offset + static_cast<std::streamoff>(offset));
    read(piece.data(), bytes, where);
    state.load(first, std::as_bytes(std::span(piece)));
    return std::string_view(piece);
  });
  std::uint32_t stored = 0;
  file_.seekg(section.offset + static_cast<std::streamoff>(section.records * section.record_bytes));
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
