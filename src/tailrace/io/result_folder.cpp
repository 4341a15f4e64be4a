#include "tailrace/io/result_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <mutex>
#include <set>
#include <utility>
#include <vector>

#include "tailrace/error.hpp"
#include "tailrace/io/file.hpp"

namespace tailrace::io {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view list_name = ".tailrace-files", list_heading = "# Files that Tailrace wrote here, format 1\n";

fs::file_type type_of(const fs::path& path) {
  std::error_code error;
  const fs::file_type type = fs::symlink_status(path, error).type();
  return error ? fs::file_type::not_found : type;
}

bool is_there(const fs::path& path) { return type_of(path) != fs::file_type::not_found; }

bool stays_inside(const std::string& name) {
  return !name.empty() && !name.starts_with('/') && ('/' + name + '/').find("/../") == std::string::npos &&
         name.find_first_of(std::string_view("\n\0", 2)) == std::string::npos;
}

/// A link or a file that stands where `name` needs a subfolder; or nothing.
fs::path obstacle_to(const fs::path& folder, const std::string& name) {
  fs::path above = folder;
  for (const fs::path& step : fs::path(name).parent_path()) {
    above /= step;
    if (is_there(above) && type_of(above) != fs::file_type::directory) return above;
  }
  return {};
}

/// The folder may have come from anyone. A last line without its end was cut short by a full disk.
std::set<std::string> read_list(const fs::path& folder) {
  std::set<std::string> names;
  if (type_of(folder / list_name) != fs::file_type::regular) return names;
  std::ifstream list(folder / list_name);
  for (std::string line; std::getline(list, line) && !list.eof();) {
    if (stays_inside(line) && !line.starts_with('#') && line != list_name && obstacle_to(folder, line).empty())
      names.insert(line);
  }
  return names;
}

InputError foreign(const fs::path& path) {
  return InputError{fmt::format("{} was not written by Tailrace; move it, or choose another --out", path.string())};
}

[[noreturn]] void refuse_folder(const fs::path& path, int error) {
  if (error == ENOSPC || error == EDQUOT) throw write_failure(path, error);
  throw InputError(fmt::format("cannot write in {}: {}; choose another --out", path.string(),
                               std::generic_category().message(error)));
}

}  // namespace

struct ResultFolder::List {
  explicit List(fs::path where) : folder(std::move(where)) {}
  ~List() {
    if (file >= 0) close(file);
  }
  List(const List&) = delete;
  List& operator=(const List&) = delete;

  void write(const std::string& text, off_t offset) const {
    for (std::size_t done = 0; done < text.size();) {
      const ssize_t count = pwrite(file, &text[done], text.size() - done, offset + static_cast<off_t>(done));
      if (count < 0) throw write_failure(folder / list_name, errno);
      done += count;
    }
  }

  /// In place, since the lock is on the file. Blank lines cover the rest of the old list until it is cut off.
  void rewrite() {
    std::string text(list_heading);
    for (const std::string& name : names) text += name + '\n';
    size = std::ssize(text);
    text.resize(std::max<off_t>(size, lseek(file, 0, SEEK_END)), '\n');
    write(text, 0);
    if (ftruncate(file, size) != 0) throw write_failure(folder / list_name, errno);
  }

  void add(const std::string& name) {
    if (!names.contains(name)) write(name + '\n', size), size += std::ssize(name) + 1;
    names.insert(name), needed.insert(name);
  }

  void remove(const std::string& name) {
    if (unlink((folder / name).c_str()) != 0 && errno != ENOENT && errno != EISDIR && errno != ENOTDIR)
      throw write_failure(folder / name, errno);
    for (fs::path above = fs::path(name).parent_path(); !above.empty(); above = above.parent_path())
      rmdir((folder / above).c_str());  // succeeds once it is empty
    names.erase(name);
  }

  void require_free(const std::string& name) const {
    if (!stays_inside(name)) throw InputError(fmt::format("\"{}\" cannot name a result; choose another name", name));
    if (const fs::path obstacle = obstacle_to(folder, name); !obstacle.empty()) throw foreign(obstacle);
    if (!names.contains(name) && is_there(folder / name)) throw foreign(folder / name);
  }

  fs::path folder;
  int file = -1;  ///< open and locked
  off_t size = 0;
  std::set<std::string> names;
  std::set<std::string> needed;  ///< claimed or spared by this run
  std::mutex mutex;
};

bool ResultFolder::is_free(const fs::path& path) {
  std::error_code error;
  if (!fs::exists(path, error)) return true;
  return fs::is_directory(path) &&
         std::ranges::all_of(fs::directory_iterator(path, error), [](const fs::directory_entry& entry) {
           const fs::path name = entry.path().filename();
           return name == list_name || name == preview ||
                  (name == unfinished(name.stem()) && type_of(entry) == fs::file_type::regular);
         });
}

bool ResultFolder::is_used(const fs::path& path) { return is_there(path / list_name) && !is_free(path); }

void ResultFolder::check(const fs::path& path, bool overwrite, bool could_resume) {
  if (is_free(path)) return;
  if (!fs::is_directory(path)) throw InputError(fmt::format("--out: {} is a file; name a folder", path.string()));
  if (!overwrite) {
    throw InputError(
        fmt::format("{} is not empty; add --overwrite to replace earlier results{}, or choose another --out",
                    path.string(), could_resume ? " or --resume to continue them" : ""));
  }
}

ResultFolder::ResultFolder(fs::path path) : path_(std::move(path)), list_(std::make_shared<List>(path_)) {
  std::error_code error;
  fs::create_directories(path_, error);
  if (error) refuse_folder(path_, error.value());
  if (access(path_.c_str(), W_OK) != 0) refuse_folder(path_, errno);
  const fs::path list = path_ / list_name;
  if (is_there(list) && type_of(list) != fs::file_type::regular) throw foreign(list);
  list_->file = open(list.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (list_->file < 0) refuse_folder(path_, errno);
  // Some network file systems have no locks; that is no reason to refuse a run.
  if (flock(list_->file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw InputError(fmt::format("another run is writing in {}; wait for it, or choose another --out", path_.string()));
  list_->names = read_list(path_);
  for (const std::string& name : list_->names) unlink(unfinished(path_ / name).c_str());
  list_->size = lseek(list_->file, 0, SEEK_END);
  if (char last = 0; pread(list_->file, &last, 1, list_->size - 1) != 1 || last != '\n') list_->rewrite();
}

ResultFolder ResultFolder::part(const std::string& name) const {
  ResultFolder inner = *this;
  inner.path_ /= name, inner.prefix_ += name + '/';
  return inner;
}

void ResultFolder::require_free(const std::string& name) const {
  const std::scoped_lock lock(list_->mutex);
  list_->require_free(prefix_ + name);
}

void ResultFolder::remove_earlier_results(const Choice& keep) {
  const std::scoped_lock lock(list_->mutex);
  std::vector<std::string> earlier;
  for (const std::string& name : list_->names) {
    if (name.starts_with(prefix_) && !list_->needed.contains(name) && !(keep && keep(name.substr(prefix_.size()))))
      earlier.push_back(name);
  }
  std::ranges::partition(earlier, [](const std::string& name) { return name == summary; });
  for (const std::string& name : earlier) list_->remove(name);
  if (!earlier.empty()) list_->rewrite();
}

void ResultFolder::spare(const fs::path& input) {
  std::error_code unreadable;
  const fs::path folder = fs::relative(fs::absolute(input).parent_path(), list_->folder, unreadable);
  const std::scoped_lock lock(list_->mutex);
  if (!unreadable) list_->needed.insert((folder / input.filename()).lexically_normal().string());
}

fs::path ResultFolder::claim(const std::string& name) {
  const std::scoped_lock lock(list_->mutex);
  list_->require_free(prefix_ + name);
  list_->add(prefix_ + name);
  std::error_code error;
  fs::create_directories((path_ / name).parent_path(), error);
  if (error) throw write_failure(path_ / name, error.value());
  return path_ / name;
}

void ResultFolder::prepare_move_to(const ResultFolder& target) {
  remove_earlier_results([&](const std::string& name) { return is_there(path_ / name); });
  for (const std::string& name : list_->names) target.require_free(name);
}

void ResultFolder::take_over(const fs::path& source, const Choice& keep) {
  const std::set<std::string> listed = read_list(source);
  std::vector<std::string> waiting;
  for (const std::string& name : listed) {
    if (is_there(source / name)) waiting.push_back(name);
  }
  remove_earlier_results([&](const std::string& name) {
    const bool moved = listed.contains(name) && !is_there(source / name);
    return moved || waiting.empty() || (keep && keep(name));
  });
  std::ranges::partition(waiting, [](const std::string& name) { return name != summary; });
  for (const std::string& name : waiting) fs::rename(source / name, claim(name));
  fs::remove_all(source);
  list_->needed.clear();
}

}  // namespace tailrace::io
