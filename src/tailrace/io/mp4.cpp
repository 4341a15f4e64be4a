#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <sstream>
#include <utility>

#include "tailrace/io/file.hpp"
#include "tailrace/io/movie.hpp"

namespace tailrace::io {
namespace {

/// Starts a program with `input` as its standard input and no output, and returns its process id or −1.
/// It gets a process group of its own, so that Ctrl-C reaches only us and the movie can still be finished.
pid_t spawn(std::vector<std::string> words, int input) {
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t child = -1;
  const int error = posix_spawn(&child, arguments[0], &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error == 0 ? child : -1;
}

class Mp4 final : public Movie {
 public:
  Mp4(const std::filesystem::path& ffmpeg, std::filesystem::path path, Extent size) : path_(std::move(path)) {
    // A socket pair and not a pipe, because only `send` can be told to raise no SIGPIPE.
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return;
    std::vector<std::string> words{ffmpeg.string()};
    // Without -xerror, ffmpeg ends with status 0 if the disk fills as it finishes the file.
    std::istringstream options(
        fmt::format("-xerror -n -f rawvideo -pixel_format rgb24 -video_size {}x{} -framerate {} -i pipe:0 -c:v libx264 "
                    "-preset veryfast "
                    "-crf 18 -pix_fmt yuv420p -colorspace smpte170m -movflags +faststart -f mp4",
                    size.x, size.y, frames_per_second));
    for (std::string word; options >> word;) words.push_back(word);
    words.push_back("file:" + unfinished(path_).string());
    unlink(unfinished(path_).c_str());
    child_ = spawn(std::move(words), ends[0]);
    close(ends[0]);
    stream_ = ends[1];
  }

  ~Mp4() override {
    static_cast<void>(wait_for_encoder());
    std::error_code ignored;
    std::filesystem::remove(unfinished(path_), ignored);
  }
  Mp4(const Mp4&) = delete;
  Mp4& operator=(const Mp4&) = delete;

  void add(const Image& frame) override {
    for (std::string_view rest = frame.bytes(); !rest.empty() && !broken_;) {
      const ssize_t sent = send(stream_, rest.data(), rest.size(), MSG_NOSIGNAL);
      broken_ = sent < 0 && errno != EINTR;
      if (sent > 0) rest.remove_prefix(sent);
    }
  }

  bool finish() override { return wait_for_encoder() && std::rename(unfinished(path_).c_str(), path_.c_str()) == 0; }

 private:
  bool wait_for_encoder() {
    if (stream_ >= 0) close(std::exchange(stream_, -1));
    const pid_t child = std::exchange(child_, -1);
    if (child < 0) return false;
    int status = -1;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    return status == 0 && !broken_;
  }

  std::filesystem::path path_;
  pid_t child_ = -1;
  int stream_ = -1;
  bool broken_ = false;
};

}  // namespace

std::optional<std::filesystem::path> find_ffmpeg() {
  const char* search_path = std::getenv("PATH");
  std::istringstream folders(search_path != nullptr ? search_path : "");
  for (std::string folder; std::getline(folders, folder, ':');) {
    std::filesystem::path program = std::filesystem::path(folder) / "ffmpeg";
    if (!folder.empty() && access(program.c_str(), X_OK) == 0) return program;
  }
  return std::nullopt;
}

std::unique_ptr<Movie> open_mp4(const std::filesystem::path& ffmpeg, const std::filesystem::path& path, Extent size) {
  return std::make_unique<Mp4>(ffmpeg, path, size);
}

}  // namespace tailrace::io
