#include "tailrace/io/result_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <utility>

#include "tailrace/error.hpp"
#include "tailrace/io/file.hpp"

namespace tailrace::io {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view list_name = ".tailrace-files", list_heading = "# Files that Tailrace wrote here, format 1";

std::set<std::string> read_list(const fs::path& folder) {
  std::set<std::string> names;
  std::ifstream list(folder / list_name);
  for (std::string line; std::getline(list, line);) {
    const bool stays_inside = fs::path(line).is_relative() && line.find("..") == std::string::npos;
    if (!line.empty() && !line.starts_with('#') && stays_inside) names.insert(line);
  }
  return names;
}

}  // namespace

bool ResultFolder::is_free(const fs::path& path) {
  std::error_code error;
  if (!fs::exists(path, error)) return true;
  return fs::is_directory(path) &&
         std::ranges::all_of(fs::directory_iterator(path, error), [](const fs::directory_entry& entry) {
           return entry.path().filename() == list_name || entry.path().filename() == preview;
         });
}

void ResultFolder::check(const fs::path& path, bool overwrite, bool could_resume) {
  if (is_free(path)) return;
  if (!fs::is_directory(path)) throw InputError(fmt::format("--out: {} is a file; name a folder", path.string()));
  if (!overwrite) {
    throw InputError(
        fmt::format("{} is not empty; add --overwrite to replace earlier results{}, or choose another --out",
                    path.string(), could_resume ? " or --resume to continue them" : ""));
  }
}

ResultFolder::ResultFolder(fs::path path) : path_(std::move(path)) {
  std::error_code error;
  fs::create_directories(path_, error);
  if (!error) list_ = open((path_ / list_name).c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (list_ < 0) {
    throw InputError(fmt::format("cannot write in {}: {}; choose another --out", path_.string(),
                                 error ? error.message() : std::generic_category().message(errno)));
  }
  // Some network file systems have no locks; that is no reason to refuse a run.
  if (flock(list_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(list_);
    throw InputError(fmt::format("another run is writing in {}; wait for it, or choose another --out", path_.string()));
  }
  ours_ = read_list(path_);
}

ResultFolder::~ResultFolder() { close(list_); }

void ResultFolder::require_free(const std::string& name) const {
  if (!ours_.contains(name) && fs::exists(fs::symlink_status(path_ / name))) {
    throw InputError(
        fmt::format("{} was not written by Tailrace; move it, or choose another --out", (path_ / name).string()));
  }
}

void ResultFolder::remove_earlier_results(const std::function<bool(const std::string&)>& keep) {
  std::set<std::string> kept;
  for (const std::string& name : std::exchange(ours_, {})) {
    const fs::path file = path_ / name;
    fs::remove(unfinished(file));
    if (keep && keep(name)) {
      kept.insert(name);
      continue;
    }
    fs::remove(file);
    for (fs::path above = fs::path(name).parent_path(); !above.empty(); above = above.parent_path())
      rmdir((path_ / above).c_str());  // succeeds once it is empty
  }
  if (ftruncate(list_, 0) != 0) throw std::system_error(errno, std::generic_category(), (path_ / list_name).string());
  ours_ = std::move(kept);
  if (!ours_.empty()) append(fmt::format("{}\n{}", list_heading, fmt::join(ours_, "\n")));
}

fs::path ResultFolder::claim(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  require_free(name);
  if (ours_.empty()) append(list_heading);
  if (ours_.insert(name).second) append(name);
  fs::create_directories((path_ / name).parent_path());
  return path_ / name;
}

void ResultFolder::append(std::string_view line) const {
  const std::string text = fmt::format("{}\n", line);
  if (write(list_, text.data(), text.size()) != std::ssize(text)) {
    throw std::system_error(errno, std::generic_category(), (path_ / list_name).string());
  }
}

}  // namespace tailrace::io
