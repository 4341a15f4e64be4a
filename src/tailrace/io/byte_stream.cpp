#include "tailrace/io/byte_stream.hpp"

#include <zlib.h>

#include <algorithm>
#include <vector>

namespace tailrace::io {

std::string ByteStream::take(std::size_t count) {
  std::string bytes(count, 0);
  bytes.resize(read(bytes.data(), count));
  return bytes;
}

std::size_t ByteStream::skip(std::size_t count) {
  std::vector<char> scrap(std::min<std::size_t>(count, 1 << 20));
  std::size_t done = 0;
  for (std::size_t run = 1; run > 0 && done < count; done += run)
    run = read(scrap.data(), std::min(scrap.size(), count - done));
  return done;
}

InputError ByteStream::error(std::string_view why) const { return InputError{name_ + ": " + std::string(why)}; }

FileStream::FileStream(const std::filesystem::path& path)
    : ByteStream(path.string()), file_(gzopen(path.c_str(), "rbe"), gzclose) {
  if (file_) gzbuffer(file_.get(), 1 << 17);
}

std::size_t FileStream::read(char* to, std::size_t count) { return file_ ? gzfread(to, 1, count, file_.get()) : 0; }

std::size_t FileStream::skip(std::size_t count) {
  if (!file_ || is_gzipped()) return ByteStream::skip(count);
  return gzseek(file_.get(), static_cast<z_off_t>(count), SEEK_CUR) < 0 ? 0 : count;
}

double FileStream::most_bytes() const {
  return static_cast<double>(std::filesystem::file_size(name())) * (is_gzipped() ? most_deflation : 1);
}

bool FileStream::is_sound() {
  static_cast<void>(take(1));
  int status = Z_OK;
  gzerror(file_.get(), &status);
  return status == Z_OK;
}

bool FileStream::is_gzipped() const { return file_ && gzdirect(file_.get()) == 0; }

}  // namespace tailrace::io
