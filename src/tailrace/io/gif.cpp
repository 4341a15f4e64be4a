#include <gif_lib.h>

#include <algorithm>
#include <new>
#include <stdexcept>

#include "tailrace/io/file.hpp"
#include "tailrace/io/movie.hpp"

namespace tailrace::io {
namespace {

class Gif final : public Movie {
 public:
  Gif(const std::filesystem::path& path, Extent size, std::span<const Color> palette)
      : file_(path), palette_(palette.begin(), palette.end()), gif_(EGifOpen(&pending_, append, nullptr)) {
    if (!gif_) throw std::bad_alloc();
    std::array<GifColorType, 256> colors{};
    std::ranges::transform(palette_, colors.begin(), [](Color c) { return GifColorType{c.red, c.green, c.blue}; });
    const ColorMapObject map{.ColorCount = 256, .BitsPerPixel = 8, .SortFlag = false, .Colors = colors.data()};
    EGifSetGifVersion(gif_.get(), true);
    require(EGifPutScreenDesc(gif_.get(), size.x, size.y, 8, 0, &map));
    constexpr std::array<GifByteType, 3> forever{1, 0, 0};
    require(EGifPutExtensionLeader(gif_.get(), APPLICATION_EXT_FUNC_CODE));
    require(EGifPutExtensionBlock(gif_.get(), 11, "NETSCAPE2.0"));
    require(EGifPutExtensionBlock(gif_.get(), forever.size(), forever.data()));
    require(EGifPutExtensionTrailer(gif_.get()));
  }

  void add(const Image& frame) override {
    constexpr std::array<GifByteType, 4> delay{0, 100 / frames_per_second, 0, 0};
    require(EGifPutExtension(gif_.get(), GRAPHICS_EXT_FUNC_CODE, delay.size(), delay.data()));
    require(EGifPutImageDesc(gif_.get(), 0, 0, frame.size.x, frame.size.y, false, nullptr));
    std::vector<GifPixelType> indices(frame.pixels.size());
    std::ranges::transform(frame.pixels, indices.begin(), [&](Color c) { return nearest(c); });
    require(EGifPutLine(gif_.get(), indices.data(), static_cast<int>(indices.size())));
    file_.write(pending_);
    pending_.clear();
  }

  bool finish() override {
    gif_.reset();
    file_.write(pending_);
    file_.commit();
    return true;
  }

 private:
  struct Close {
    void operator()(GifFileType* gif) const { EGifCloseFile(gif, nullptr); }
  };

  static int append(GifFileType* gif, const GifByteType* bytes, int count) {
    static_cast<std::string*>(gif->UserData)->append(reinterpret_cast<const char*>(bytes), count);
    return count;
  }

  void require(int status) const {
    if (status != GIF_OK)
      throw std::runtime_error(std::string("cannot encode the GIF: ") + GifErrorString(gif_->Error));
  }

  /// Remembered for each colour at 7 bits a channel.
  GifPixelType nearest(Color c) {
    std::int16_t& index = nearest_[(c.red >> 1) << 14 | (c.green >> 1) << 7 | c.blue >> 1];
    if (index < 0) {
      const auto distance = [&](Color p) {
        const int red = p.red - c.red, green = p.green - c.green, blue = p.blue - c.blue;
        return red * red + green * green + blue * blue;
      };
      index = static_cast<std::int16_t>(std::ranges::min_element(palette_, {}, distance) - palette_.begin());
    }
    return static_cast<GifPixelType>(index);
  }

  OutputFile file_;
  std::vector<Color> palette_;
  std::vector<std::int16_t> nearest_ = std::vector<std::int16_t>(1 << 21, -1);
  std::string pending_;
  std::unique_ptr<GifFileType, Close> gif_;
};

}  // namespace

std::unique_ptr<Movie> open_gif(const std::filesystem::path& path, Extent size, std::span<const Color> palette) {
  return std::make_unique<Gif>(path, size, palette);
}

}  // namespace tailrace::io
