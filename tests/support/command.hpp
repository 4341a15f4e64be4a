#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>
#include <thread>

#include "support/files.hpp"

namespace tailrace::test {

using Json = nlohmann::json;

struct Result {
  int status;
  std::string out, err;
};

/// Runs the command in a folder of its own.
class Command : public testing::Test {
 protected:
  /// Starts `tailrace arguments` in the scratch folder, in a process group of its own, as a shell would.
  [[nodiscard]] pid_t start(const std::string& arguments, const std::string& environment = "") const {
    std::string shell = "/bin/sh", flag = "-c";
    std::string line = fmt::format("cd '{}' && {} exec '{}' {} >out.txt 2>err.txt", here.string(), environment,
                                   program_path().string(), arguments);
    const std::array<char*, 4> words{shell.data(), flag.data(), line.data(), nullptr};
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    pid_t child = 0;
    EXPECT_EQ(posix_spawn(&child, words[0], nullptr, &attributes, words.data(), environ), 0);
    posix_spawnattr_destroy(&attributes);
    return child;
  }

  [[nodiscard]] Result finish(pid_t child) const {
    int status = 0;
    waitpid(child, &status, 0);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, text("out.txt"), text("err.txt")};
  }

  [[nodiscard]] Result run(const std::string& arguments, const std::string& environment = "") const {
    return finish(start(arguments, environment));
  }

  [[nodiscard]] std::string text(const std::string& name) const {
    std::ostringstream all;
    all << std::ifstream(here / name).rdbuf();
    return all.str();
  }

  /// Gives up after two minutes.
  void wait_for(const std::string& name) const {
    for (int wait = 0; wait < 120000 && !fs::exists(here / name); ++wait)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }

  io::ScratchFolder scratch;
  fs::path here = scratch.path();
};

}  // namespace tailrace::test
