#include "tailrace/io/foam/whole_file.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <memory>
#include <vector>

#include "tailrace/base/text.hpp"
#include "tailrace/base/units.hpp"
#include "tailrace/error.hpp"

namespace tailrace::foam {
namespace {

constexpr std::size_t largest_file = 32'000'000'000;
/// Meshes and fields shrink to about a fifth. One that is nearly all the same shrinks a thousandfold, and has the
/// allowance.
constexpr std::size_t most_expansion = 100, allowance = 200'000'000;

}  // namespace

std::string read_whole(const std::filesystem::path& path) {
  const auto refuse = [&](const std::string& why) { return InputError(fmt::format("{}: {}", path.string(), why)); };
  const auto require_size = [&](std::uintmax_t size) {
    if (size > largest_file)
      throw refuse(fmt::format("it holds over {}; use a coarser mesh", format_bytes(largest_file)));
  };
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rbe"), gzclose);
  if (!file) throw refuse("cannot open it: " + std::generic_category().message(errno));
  const std::uintmax_t stored = std::filesystem::file_size(path);
  require_size(stored);
  std::string bytes;
  std::size_t size = 0;
  int status = Z_OK;
  try {
    bytes.reserve(stored);
    std::vector<char> block(1 << 16);
    while (const std::size_t count = gzfread(block.data(), 1, block.size(), file.get())) {
      const std::size_t usual = most_expansion * gzoffset(file.get());
      // A file that swells beyond the usual is only measured at first, so that refusing it is quick.
      if (size == bytes.size() && size <= usual) bytes.append(block.data(), count);
      require_size(size += count);
      if (size > allowance + usual) {
        throw refuse(fmt::format("it unpacks to over {} and {} times its size; if that is right, unpack it with gunzip",
                                 format_bytes(allowance), most_expansion));
      }
    }
    gzerror(file.get(), &status);
    if (status == Z_OK && bytes.size() < size) {
      bytes.resize(size);
      if (gzrewind(file.get()) != 0 || gzfread(bytes.data(), 1, size, file.get()) != size) status = Z_ERRNO;
    }
  } catch (const std::bad_alloc&) {
    throw refuse("there is not enough memory to read it; use a coarser mesh, or a larger machine");
  }
  if (status != Z_OK)
    throw refuse("cannot read it to its end; the file is cut short or damaged, so copy or write it again");
  return as_utf8(std::move(bytes), path.string());
}

}  // namespace tailrace::foam
