#include "tailrace/io/file.hpp"

#include <fmt/format.h>
#include <unistd.h>
#include <zlib.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>
#include <utility>

#include "tailrace/error.hpp"

namespace tailrace::io {
namespace {

std::string last_error() { return std::generic_category().message(errno); }

}  // namespace

std::string read_file(const std::filesystem::path& path) {
  constexpr std::size_t largest = std::size_t{1} << 30;
  const auto refuse = [&](std::string_view why) { return InputError(fmt::format("{}: {}", path.string(), why)); };
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) throw refuse("this is a folder; name a file in it");
  std::ifstream file(path, std::ios::binary);
  if (!file)
    throw refuse(errno == ENOENT ? "no such file; check the name and the folder" : "cannot open it: " + last_error());
  std::string bytes;
  std::array<char, 1 << 16> block{};
  while (file.read(block.data(), block.size()) || file.gcount() > 0) {
    bytes.append(block.data(), file.gcount());
    if (bytes.size() > largest) throw refuse("the file is larger than 1 GB; give a smaller one");
  }
  if (file.bad()) throw refuse("cannot read it: " + last_error());
  if (bytes.empty()) throw refuse("the file is empty; save it again");
  return bytes;
}

std::uint32_t checksum(std::string_view bytes, std::uint32_t earlier) {
  return bytes.empty() ? earlier : crc32_z(earlier, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

std::uint32_t joined_checksum(std::uint32_t first, std::uint32_t second, std::uint64_t second_bytes) {
  return crc32_combine(first, second, static_cast<z_off_t>(second_bytes));
}

std::runtime_error write_failure(const std::filesystem::path& path, int error) {
  return std::runtime_error(
      fmt::format("{}: cannot write it: {}", path.string(), std::generic_category().message(error)));
}

std::filesystem::path unfinished(const std::filesystem::path& path) { return path.string() + ".tailrace-part"; }

// What has the name already may be a link, which must not be followed.
OutputFile::OutputFile(std::filesystem::path path) : path_(std::move(path)) {
  unlink(unfinished(path_).c_str());
  stream_ = std::fopen(unfinished(path_).c_str(), "wbxe");
  require(stream_ != nullptr);
}

OutputFile::OutputFile(std::filesystem::path path, Guest /*guest*/)
    : path_(std::move(path)), stream_(std::fopen(unfinished(path_).c_str(), "r+be")), guest_(true) {
  require(stream_ != nullptr);
}

OutputFile::~OutputFile() {
  if (stream_ != nullptr) static_cast<void>(std::fclose(stream_));
  std::error_code ignored;
  if (!guest_) std::filesystem::remove(unfinished(path_), ignored);
}

void OutputFile::write(std::string_view bytes) {
  if (bytes.empty()) return;
  require(std::fwrite(bytes.data(), 1, bytes.size(), stream_) == bytes.size());
  size_ += std::ssize(bytes);
}

void OutputFile::overwrite(std::int64_t offset, std::string_view bytes) {
  require(fseeko(stream_, offset, SEEK_SET) == 0);
  require(std::fwrite(bytes.data(), 1, bytes.size(), stream_) == bytes.size());
  require(fseeko(stream_, 0, SEEK_END) == 0);
}

void OutputFile::flush_to_disk() { require(std::fflush(stream_) == 0 && fsync(fileno(stream_)) == 0); }

void OutputFile::commit() {
  require(std::fclose(std::exchange(stream_, nullptr)) == 0);
  require(guest_ || std::rename(unfinished(path_).c_str(), path_.c_str()) == 0);
}

void OutputFile::require(bool success) const {
  if (!success) throw write_failure(path_, errno);
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

}  // namespace tailrace::io
