// An array, read as the picture that it would show.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "tailrace/base/vec.hpp"
#include "tailrace/io/npy.hpp"
#include "tailrace/io/npy_header.hpp"
#include "tailrace/io/picture_formats.hpp"

namespace tailrace::io {
namespace {

class MemoryStream final : public ByteStream {
 public:
  MemoryStream(std::string_view bytes, const std::string& name) : ByteStream(name), bytes_(bytes) {}

  [[nodiscard]] std::size_t read(char* to, std::size_t count) override {
    count = bytes_.copy(to, count, position_);
    position_ += count;
    return count;
  }
  [[nodiscard]] double most_bytes() const override { return static_cast<double>(bytes_.size()); }
  [[nodiscard]] bool is_sound() override { return true; }

 private:
  std::string_view bytes_;
  std::size_t position_ = 0;
};

StoredPicture decode_npy(std::string_view bytes, const std::string& name, Reading /*reading*/) {
  MemoryStream stream(bytes, name);
  const NpyHeader header = read_npy_header(stream);
  const std::vector<std::int64_t>& shape = header.shape;
  const std::int64_t channels = shape.size() == 2 ? 1 : shape.size() == 3 ? shape[2] : 0;
  if (channels < 1 || channels > 4 || header.count(stream) == 0) {
    throw stream.error(fmt::format("the shape {} is no picture; give [rows, columns], or [rows, columns, 3 or 4]",
                                   format_shape(shape)));
  }
  Picture picture = reserve_picture(name, shape[1], shape[0], infinity);
  const std::vector<double> values = read_npy_values(stream, header);
  const auto bad = std::ranges::find_if_not(values, [](double value) { return value >= 0 && value <= 65535; });
  if (bad != values.end()) {
    const std::int64_t pixel = (bad - values.begin()) / channels;
    throw stream.error(fmt::format("row {}, column {} holds {:g}; give levels from 0 to 1, to 255 or to 65535",
                                   pixel / shape[1], pixel % shape[1], *bad));
  }
  const double most = std::ranges::max(values), scale = most <= 1 ? 65535 : most <= 255 ? 257 : 1;
  picture.full_scale = 65535;
  picture.is_mask = channels == 1 && std::ranges::all_of(values, [](double v) { return v == 0 || v == 1; });
  for (const double* pixel = values.data(); pixel < values.data() + values.size(); pixel += channels) {
    const auto level = [&](std::int64_t channel) {
      return static_cast<std::uint16_t>(std::lround(scale * pixel[channel]));
    };
    const std::uint16_t red = level(0), alpha = channels % 2 == 0 ? level(channels - 1) : 65535;
    picture.pixels.push_back({red, channels < 3 ? red : level(1), channels < 3 ? red : level(2), alpha});
  }
  return {std::move(picture)};
}

}  // namespace

const PictureFormat npy_format{".npy", {"npy"}, begins_as_npy, decode_npy};

}  // namespace tailrace::io
