#include "cli/random_commands.hpp"

#include <dirent.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <memory>

#include "cli/console.hpp"
#include "tailrace/case/case_file.hpp"
#include "tailrace/io/file.hpp"
#include "tailrace/jobs/option_checks.hpp"
#include "tailrace/random/source.hpp"

namespace tailrace::cli {
namespace {

using commands::RandomOptions;
using commands::Shared;

void print_rating(std::span<const random::Parameters> table) {
  std::vector<int> defects(table.size());
  std::ranges::transform(table, defects.begin(), random::equidistribution_defect);
  std::ranges::sort(defects);
  print_table({{"Sets", fmt::format("{}, each with the period 2^607 - 1 and a polynomial of its own", table.size())},
               {"Equidistribution defect",
                fmt::format("{} to {}, median {}", defects.front(), defects.back(), defects[defects.size() / 2])}});
}

/// Takes a word from each generator in turn.
template <class Generator>
void interleave(std::vector<Generator> generators, std::optional<std::int64_t> count) {
  std::vector<std::uint32_t> words(1 << 14);
  std::size_t next = 0;
  for (std::int64_t left = count.value_or(std::numeric_limits<std::int64_t>::max()); left > 0;
       left -= std::ssize(words)) {
    words.resize(std::min<std::int64_t>(left, std::ssize(words)));
    for (std::uint32_t& word : words) {
      word = generators[next]();
      if (++next == generators.size()) next = 0;
    }
    if (std::fwrite(words.data(), sizeof(words[0]), words.size(), stdout) != words.size()) return;
  }
}

/// Calls `write` with the new file. Runs that make the same table take turns here.
template <class Write>
void with_table_file(const std::filesystem::path& path, bool overwrite, Write write) {
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(std::filesystem::absolute(path).parent_path().c_str()),
                                                   closedir);
  if (folder) flock(dirfd(folder.get()), LOCK_EX);
  std::error_code ignored;
  const std::filesystem::file_status earlier = std::filesystem::symlink_status(path, ignored);
  if (exists(earlier) && !is_regular_file(earlier))
    throw InputError(path.string() + " is not a plain file; choose another name");
  if (exists(earlier) && !overwrite)
    throw InputError(path.string() + " exists; add --overwrite to replace it, or choose another name");
  io::OutputFile file(path);
  write(file);
}

void make_table(const RandomOptions& options, const Shared& shared) {
  jobs::require_within(options.streams, "--streams", 1, random::most_sets);
  with_table_file(options.table, shared.overwrite, [](io::OutputFile&) {});  // fails before the search, if it must
  const std::vector<random::Parameters> table = random::search_parameters(
      static_cast<int>(options.streams.value_or(random::Source::default_streams)), cpu_device(shared.threads).threads);
  with_table_file(options.table, shared.overwrite,
                  [&](io::OutputFile& file) { file.write(random::encode_table(table)), file.commit(); });
  print_rating(table);
}

void check_table(const RandomOptions& options, const Shared& shared) {
  print_rating(
      random::decode_table(io::read_file(options.table), options.table.string(), cpu_device(shared.threads).threads));
}

void write_words(const RandomOptions& options) {
  jobs::require_among(options.generator, "--generator",
                      {random::generator_names.begin(), random::generator_names.end()});
  jobs::require_within(options.streams, "--streams", 1, 1 << 22);
  jobs::require_within(options.seed, "--seed", 0, most_seed);
  jobs::require_within(options.count, "--count", 0, 1e18);
  if (isatty(STDOUT_FILENO) != 0)
    throw InputError("these words are raw bytes, not text; send them into a pipe or a file");
  const std::uint64_t seed = options.seed.value_or(0),
                      streams = options.streams.value_or(random::Source::default_streams);
  const std::span<const random::Parameters> sets = random::standard_table();
  std::vector<random::MT607> twisters;
  std::vector<random::Philox> counters;
  for (std::uint64_t i = 0; i < streams; ++i) {
    if (options.generator == "mt607") {
      twisters.push_back(random::MT607::stream(sets[i % sets.size()], seed, i));
    } else {
      counters.emplace_back(seed, i);
    }
  }
  twisters.empty() ? interleave(std::move(counters), options.count) : interleave(std::move(twisters), options.count);
}

}  // namespace

void random_command(const RandomOptions& options, const Shared& shared) {
  if (options.action == "words") return write_words(options);
  options.action == "make" ? make_table(options, shared) : check_table(options, shared);
}

}  // namespace tailrace::cli
