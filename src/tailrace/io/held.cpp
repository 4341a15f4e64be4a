#include "tailrace/io/held.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "tailrace/compute/arrays.hpp"
#include "tailrace/io/escape.hpp"
#include "tailrace/io/file.hpp"
#include "tailrace/io/npy.hpp"

namespace tailrace::io {
namespace {

class ArrayStream final : public ByteStream {
 public:
  ArrayStream(const Array& array, const std::string& name)
      : ByteStream(name), array_(array), header_(npy_header(array)), width_(array.bits / 8), dense_(is_dense(array)) {}

  [[nodiscard]] std::size_t read(char* to, std::size_t count) override {
    count = std::min(count, static_cast<std::size_t>(most_bytes()) - position_);
    for (std::size_t done = 0; done < count;) {
      const std::size_t run = position_ < header_.size() ? header_.copy(to + done, count - done, position_)
                                                         : read_run(to + done, count - done);
      done += run, position_ += run;
    }
    return count;
  }
  [[nodiscard]] double most_bytes() const override {
    return static_cast<double>(header_.size() + array_.size() * width_);
  }
  [[nodiscard]] bool is_sound() override { return true; }

 private:
  /// As many of `count` bytes as lie in the present row.
  std::size_t read_run(char* to, std::size_t count) const {
    const std::size_t offset = position_ - header_.size(), skipped = offset % width_;
    const char* from = static_cast<const char*>(array_.data);
    if (dense_) return std::memcpy(to, from + offset, count), count;
    const auto width = static_cast<std::int64_t>(width_), first = static_cast<std::int64_t>(offset / width_);
    std::int64_t rest = first;
    for (std::size_t axis = array_.shape.size(); axis-- > 0; rest /= array_.shape[axis])
      from += rest % array_.shape[axis] * array_.strides[axis] * width;
    if (skipped > 0 || count < width_) return *to = from[skipped], 1;
    const std::size_t values = std::min<std::size_t>(count / width_, array_.shape.back() - first % array_.shape.back());
    for (std::size_t i = 0; i < values; ++i, from += array_.strides.back() * width)
      std::copy_n(from, width_, to + i * width_);
    return values * width_;
  }

  const Array& array_;
  std::string header_;
  std::size_t width_, position_ = 0;
  bool dense_;
};

const Files::mapped_type* find(const Files* files, const std::filesystem::path& path) {
  if (files == nullptr) return nullptr;
  const auto found = files->find(path.string());
  return found == files->end() ? nullptr : &found->second;
}

}  // namespace

bool Held::has(const std::filesystem::path& path) const { return find(files, path) != nullptr; }

const Array* Held::array(const std::filesystem::path& path) const { return std::get_if<Array>(find(files, path)); }

std::string Held::read(const std::filesystem::path& path) const {
  if (const Array* values = array(path)) {
    const std::unique_ptr<ByteStream> stream = open_as_npy(*values, path.string());
    return stream->take(static_cast<std::size_t>(stream->most_bytes()));
  }
  const std::string* bytes = std::get_if<std::string>(find(files, path));
  if (bytes != nullptr && bytes->empty()) throw InputError(path.string() + ": it is empty; give its content");
  return bytes != nullptr ? *bytes : read_file(path);
}

std::string Held::lasting_name(const std::filesystem::path& path) const {
  if (has(path)) return std::string(inputs_folder) + path.filename().string();
  std::string full = std::filesystem::absolute(path).string();
  if (valid_utf8(full) == full) return full;
  // The last part of the name may give a scan's shape and type.
  std::string last =
      valid_utf8((std::filesystem::path(full) / "").lexically_normal().parent_path().filename().string());
  std::ranges::replace_if(last, [](unsigned char c) { return c < ' '; }, '_');
  return fmt::format("{}{:08x}/{}", inputs_folder, checksum(full), last);
}

std::unique_ptr<ByteStream> open_as_npy(const Array& array, const std::string& name) {
  check_array(array, name, Device{});
  return std::make_unique<ArrayStream>(array, name);
}

}  // namespace tailrace::io
