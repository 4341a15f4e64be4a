// Where a run's results go: into a folder, into a Result in memory, or both.
#pragma once

#include <mutex>
#include <optional>

#include "tailrace/io/csv.hpp"
#include "tailrace/io/held.hpp"
#include "tailrace/io/picture.hpp"
#include "tailrace/io/result_folder.hpp"
#include "tailrace/io/vtk.hpp"
#include "tailrace/result.hpp"

namespace tailrace::io {

struct Destination {
  std::filesystem::path folder;  ///< if it is empty, nothing is written
  bool overwrite = false, resume = false;
  Result* kept = nullptr;
  /// Hears of a field that is not kept, for want of memory. If this is empty, that throws std::bad_alloc.
  std::function<void(const std::string&)> warn = {};
  std::string prefix = {};  ///< of the names that are kept

  /// As ResultFolder::check.
  void check(bool may_replace, bool could_resume = true) const {
    if (!folder.empty()) ResultFolder::check(folder, may_replace, could_resume);
  }
};

/// Names are those of the files, and may start with a subfolder. Several threads may write at once.
class Output {
 public:
  explicit Output(const Destination& destination);

  /// Null if nothing is written. What only a folder takes goes straight there: frames, pages and checkpoints.
  [[nodiscard]] ResultFolder* folder() { return folder_ ? &*folder_ : nullptr; }
  [[nodiscard]] const std::filesystem::path& path() const { return destination_.folder; }
  [[nodiscard]] bool keeps() const { return destination_.kept != nullptr; }

  /// These two are the folder's, if there is one.
  void require_free(const std::string& name) const;
  void remove_earlier_results(const std::function<bool(const std::string&)>& keep = {});

  /// Only the folder takes these, and the first is not made without one.
  void write_text(const std::string& name, const std::function<std::string()>& text);
  void write_text(const std::string& name, std::string_view text);
  /// Copies an input that was never on disk, and ignores any other. An array may lie on `device`.
  void write_input(Held held, const std::filesystem::path& path, const Device& device);

  void write(const std::string& name, Image picture);
  void write(const std::string& name, std::span<const Column> table);
  /// In memory, each field is called by its own name, after `prefix`.
  void write(const std::string& name, int threads, const Grid& grid, std::span<const FieldSource> fields,
             const std::string& prefix = {});
  void write(const std::string& name, const Device& device, const Grid& grid, std::span<const Field> fields);

  /// Only memory takes these.
  void keep(const std::string& name, Array field);
  void keep(const std::string& name, std::function<Image()> draw);
  /// Makes a picture the one that stands for the run.
  void feature(const std::string& name);

 private:
  [[nodiscard]] std::string key(const std::string& name) const;

  Destination destination_;
  std::optional<ResultFolder> folder_;
  std::mutex mutex_;
};

/// All that a dry run leaves.
void write_preview(const Destination& destination, Image picture);

}  // namespace tailrace::io
