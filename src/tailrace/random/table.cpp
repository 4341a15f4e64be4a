#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <map>

#include "tailrace/error.hpp"
#include "tailrace/random/parameters.hpp"

// mt607.dat, which `tailrace random make` writes.
asm(".pushsection .rodata\n"
    "tailrace_mt607_table:\n"
    ".incbin \"" TAILRACE_MT607_TABLE
    "\"\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const std::array<char, 1 << 19> tailrace_mt607_table;

namespace tailrace::random {
namespace {

struct Record {
  Parameters parameters;
  std::uint32_t unused_seed = 0;
};
static_assert(sizeof(Record) == 16 && std::endian::native == std::endian::little);

std::vector<Parameters> unpack(std::string_view bytes) {
  std::vector<Record> records(bytes.size() / sizeof(Record));
  std::memcpy(records.data(), bytes.data(), bytes.size());
  std::vector<Parameters> table(records.size());
  std::ranges::transform(records, table.begin(), &Record::parameters);
  return table;
}

}  // namespace

std::span<const Parameters> standard_table() {
  static const std::vector<Parameters> table = unpack({tailrace_mt607_table.data(), tailrace_mt607_table.size()});
  return table;
}

std::string encode_table(std::span<const Parameters> table) {
  std::string bytes;
  for (const Parameters& parameters : table) {
    const Record record{parameters};
    bytes.append(reinterpret_cast<const char*>(&record), sizeof(record));
  }
  return bytes;
}

std::vector<Parameters> decode_table(std::string_view bytes, std::string_view name, int threads) {
  const auto refuse = [&](const std::string& why) {
    return InputError(fmt::format("{}: {}; give an intact table, or make one with `tailrace random make`", name, why));
  };
  if (bytes.empty() || bytes.size() % sizeof(Record) != 0)
    throw refuse(fmt::format("its {} bytes are no whole number of MT607 records, which take 16 each", bytes.size()));
  std::vector<Parameters> table = unpack(bytes);

  // In batches, so that a file of something else is refused at once.
  constexpr std::ptrdiff_t batch = 1024;
  std::map<std::uint32_t, std::ptrdiff_t> seen;
  for (std::ptrdiff_t first = 0; first < std::ssize(table); first += batch) {
    const std::ptrdiff_t end = std::min(first + batch, std::ssize(table));
    std::array<bool, batch> sound{};
#pragma omp parallel for num_threads(threads)
    for (std::ptrdiff_t i = first; i < end; ++i) sound[i - first] = has_full_period(table[i].matrix_a);
    for (std::ptrdiff_t i = first; i < end; ++i) {
      const std::uint32_t matrix_a = table[i].matrix_a;
      if (!sound[i - first])
        throw refuse(fmt::format("record {} (matrix_a {:#010x}) does not have the period 2^607 - 1", i, matrix_a));
      if (const auto [earlier, fresh] = seen.emplace(matrix_a, i); !fresh)
        throw refuse(fmt::format("records {} and {} have the same matrix_a, {:#010x}", earlier->second, i, matrix_a));
    }
  }
  return table;
}

}  // namespace tailrace::random
