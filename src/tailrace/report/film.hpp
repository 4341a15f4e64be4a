#pragma once

#include <deque>
#include <future>
#include <memory>
#include <string>
#include <vector>

#include "tailrace/io/movie.hpp"
#include "tailrace/io/result_folder.hpp"
#include "tailrace/report/frame.hpp"

namespace tailrace::report {

/// Paints frames, saves them and makes them into a movie, on other threads while the solver goes on.
class Film {
 public:
  static constexpr const char *mp4_name = "movie.mp4", *gif_name = "movie.gif";
  [[nodiscard]] static std::string frame_name(int index);

  /// The movie begins with the `earlier` frames that already lie in the folder.
  Film(const FramePainter& painter, io::ResultFolder& folder, int threads, int earlier);

  /// Waits only if every thread is busy with an earlier frame.
  void add(std::vector<float> values, std::string caption);

  /// Waits until every frame is saved.
  void flush();

  /// The movie's name in the folder, or nothing if there was no frame. Adds to `warnings` if ffmpeg failed.
  [[nodiscard]] std::string finish(std::vector<std::string>& warnings);

 private:
  void start_movie(bool try_ffmpeg);

  const FramePainter& painter_;
  io::ResultFolder& folder_;
  std::size_t threads_;
  int frames_;
  std::string movie_name_;
  std::unique_ptr<io::Movie> movie_;
  std::deque<std::shared_future<void>> pending_;  ///< last, so that they end before what they use is destroyed
};

}  // namespace tailrace::report
