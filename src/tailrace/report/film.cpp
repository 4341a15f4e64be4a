#include "tailrace/report/film.hpp"

#include <fmt/format.h>

#include <utility>

#include "tailrace/io/file.hpp"
#include "tailrace/report/color.hpp"

namespace tailrace::report {
namespace {

io::Image read_frame(const std::filesystem::path& path) {
  const io::Picture picture = io::decode_picture(io::read_file(path), path.string());
  io::Image frame{picture.size, {}};
  for (const auto& [red, green, blue, alpha] : picture.pixels) {
    frame.pixels.push_back(
        {static_cast<std::uint8_t>(red), static_cast<std::uint8_t>(green), static_cast<std::uint8_t>(blue)});
  }
  return frame;
}

}  // namespace

std::string Film::frame_name(int index) { return fmt::format("frames/{:05}.png", index); }

Film::Film(const FramePainter& painter, io::ResultFolder& folder, int threads, int earlier)
    : painter_(painter), folder_(folder), threads_(threads), frames_(earlier) {}

void Film::add(std::vector<float> values, std::string caption) {
  if (!movie_) start_movie(true);
  for (; pending_.size() >= threads_; pending_.pop_front()) pending_.front().get();
  std::shared_future<void> previous = pending_.empty() ? std::shared_future<void>() : pending_.back();
  auto work = [this, path = folder_.claim(frame_name(frames_++)), values = std::move(values),
               caption = std::move(caption), previous = std::move(previous)]() mutable {
    // Taken out of the closure, which lives as long as its future, so that finished frames do not form a chain.
    const std::shared_future<void> earlier = std::move(previous);
    const io::Image frame = painter_.paint(values, caption);
    io::write_file(path, io::encode_png(frame));
    if (earlier.valid()) earlier.get();
    movie_->add(frame);
  };
  pending_.emplace_back(std::async(std::launch::async, std::move(work)));
}

void Film::flush() {
  for (; !pending_.empty(); pending_.pop_front()) pending_.front().get();
}

std::string Film::finish(std::vector<std::string>& warnings) {
  flush();
  if (!movie_ && frames_ > 0) start_movie(true);
  if (!movie_ || movie_->finish()) return movie_name_;
  warnings.emplace_back("ffmpeg could not encode H.264, so the movie is a GIF");
  start_movie(false);
  if (!movie_->finish()) return "";
  std::filesystem::remove(folder_.path() / mp4_name);  // of the run that this one goes on from
  return movie_name_;
}

void Film::start_movie(bool try_ffmpeg) {
  const std::optional<std::filesystem::path> ffmpeg = try_ffmpeg ? io::find_ffmpeg() : std::nullopt;
  movie_name_ = ffmpeg ? mp4_name : gif_name;
  const std::filesystem::path path = folder_.claim(movie_name_);
  movie_ = ffmpeg ? io::open_mp4(*ffmpeg, path, FramePainter::size)
                  : io::open_gif(path, FramePainter::size, frame_palette(painter_.style().colors));
  for (int index = 0; index < frames_; ++index) {
    const std::filesystem::path frame = folder_.path() / frame_name(index);
    if (!std::filesystem::exists(frame)) continue;  // the user may have cleared them away before resuming
    if (const io::Image image = read_frame(frame); image.size == FramePainter::size) movie_->add(image);
  }
}

}  // namespace tailrace::report
