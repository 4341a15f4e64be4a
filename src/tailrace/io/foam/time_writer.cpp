#include "tailrace/io/foam/time_writer.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "tailrace/error.hpp"
#include "tailrace/io/file.hpp"

namespace tailrace::foam {

namespace fs = std::filesystem;

namespace {

/// Where a time's files are written; and where they wait, under its name, to join a folder that exists.
fs::path draft_in(const fs::path& case_folder) { return io::unfinished(case_folder / "time"); }
fs::path waiting_in(const fs::path& case_folder) { return io::unfinished(case_folder / "complete"); }

std::vector<fs::path> files_under(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (fs::is_regular_file(entry.symlink_status())) files.push_back(entry.path().lexically_relative(folder));
  }
  return files;
}

void require_no_link(const fs::path& case_folder, const fs::path& folder) {
  for (fs::path above = folder; !above.empty(); above = above.parent_path()) {
    if (fs::is_symlink(case_folder / above))
      throw InputError((case_folder / above).string() +
                       " is a link, and no results are written through one; remove it");
  }
}

void move_waiting_files(const fs::path& case_folder) {
  const fs::path waiting = waiting_in(case_folder);
  for (const fs::path& name :
       fs::is_directory(fs::symlink_status(waiting)) ? files_under(waiting) : std::vector<fs::path>{}) {
    require_no_link(case_folder, name.parent_path());
    const fs::path file = case_folder / name;
    fs::create_directories(file.parent_path());
    fs::remove(file.extension() == ".gz" ? fs::path(file).replace_extension() : fs::path(file.string() + ".gz"));
    fs::rename(waiting / name, file);
  }
  fs::remove_all(waiting);
}

}  // namespace

TimeWriter::TimeWriter(fs::path case_folder, int kept) : case_(std::move(case_folder)), kept_(kept) {
  if (access(case_.c_str(), W_OK) != 0)
    throw InputError(case_.string() +
                     ": time folders cannot be written here; run a copy of the case, or allow writing");
  lock_ = open(case_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(lock_);
    throw InputError(case_.string() + ": another run is writing to this case; wait for it, or run a copy");
  }
  try {
    move_waiting_files(case_);
  } catch (...) {
    close(lock_);
    throw;
  }
}

TimeWriter::~TimeWriter() {
  std::error_code ignored;
  fs::remove_all(draft_in(case_), ignored);
  close(lock_);
}

void TimeWriter::write(const std::string& name, const std::function<void(const fs::path&)>& fill) {
  const fs::path draft = draft_in(case_), folder = case_ / name;
  require_no_link(case_, fs::path(name) / "uniform");
  fs::remove_all(draft);
  std::error_code error;
  fs::create_directories(draft / "uniform", error);
  if (error) throw io::write_failure(folder, error.value());
  fill(draft);
  Written written{name, files_under(draft)};
  if (fs::exists(folder)) {
    fs::create_directory(waiting_in(case_));
    fs::rename(draft, waiting_in(case_) / name);
    move_waiting_files(case_);
    written.files.clear();  // purging spares a folder that was there before
  } else {
    fs::rename(draft, folder);
  }
  written_.push_back(std::move(written));

  if (kept_ == 0 || written_.size() <= kept_) return;
  const fs::path oldest = case_ / written_.front().name;
  for (const fs::path& file : written_.front().files) fs::remove(oldest / file);
  std::error_code not_empty;
  fs::remove(oldest / "uniform", not_empty), fs::remove(oldest, not_empty);
  written_.pop_front();
}

std::vector<std::string> TimeWriter::names() const {
  std::vector<std::string> all;
  all.reserve(written_.size());
  for (const Written& folder : written_) all.push_back(folder.name);
  return all;
}

}  // namespace tailrace::foam
