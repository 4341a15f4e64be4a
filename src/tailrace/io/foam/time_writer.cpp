#include "tailrace/io/foam/time_writer.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "tailrace/error.hpp"
#include "tailrace/io/file.hpp"

namespace tailrace::foam {

namespace fs = std::filesystem;

TimeWriter::TimeWriter(fs::path case_folder, int kept) : case_(std::move(case_folder)), kept_(kept) {
  if (access(case_.c_str(), W_OK) != 0)
    throw InputError(case_.string() +
                     ": time folders cannot be written here; run a copy of the case, or allow writing");
  lock_ = open(case_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(lock_);
    throw InputError(case_.string() + ": another run is writing to this case; wait for it, or run a copy");
  }
}

TimeWriter::~TimeWriter() {
  std::error_code ignored;
  fs::remove_all(io::unfinished(case_ / "time"), ignored);
  close(lock_);
}

void TimeWriter::write(const std::string& name, const std::function<void(const fs::path&)>& fill) {
  const fs::path draft = io::unfinished(case_ / "time"), folder = case_ / name;
  fs::remove_all(draft);
  fs::create_directories(draft / "uniform");
  fill(draft);
  Written written{name, {}};
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(draft)) {
    if (!entry.is_directory()) written.files.push_back(entry.path().lexically_relative(draft));
  }
  if (fs::exists(folder)) {
    fs::create_directory(folder / "uniform");
    for (const fs::path& file : written.files) {
      fs::rename(draft / file, folder / file);
      fs::remove(file.extension() == ".gz" ? (folder / file).replace_extension()
                                           : fs::path((folder / file).string() + ".gz"));
    }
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
