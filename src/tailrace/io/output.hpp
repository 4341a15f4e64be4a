// Where a run's results go: into a folder, into a Result in memory, or both.
#pragma once

#include <mutex>
#include <optional>

#include "tailrace/compute/slabs.hpp"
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
  std::string prefix = {};                     ///< of the names that are kept
  const Communicator* ranks = &single_rank();  ///< that write there together
  /// On the first rank: the folder, if it is open already; and the one that these results will be moved to.
  ResultFolder *opened = nullptr, *replaced = nullptr;
  bool resumable = false;  ///< whether the folder holds a checkpoint

  /// As ResultFolder::check. All ranks call it.
  void check(bool may_replace) const;
  /// In its place, for a job that can go on from a checkpoint.
  void check_or_resume() const;
};

/// Names are those of the files, and may start with a subfolder. Several threads may write at once.
/// Each rank makes an Output. The first one's takes everything, and the others' only their pieces of fields.
class Output {
 public:
  /// Unless the run is resumed or the folder was open, this removes what Tailrace wrote there before.
  explicit Output(const Destination& destination);

  /// Null if nothing is written, and on any rank but the first.
  /// What only a folder takes goes straight there: frames, pages and checkpoints.
  [[nodiscard]] ResultFolder* folder() { return folder_ ? &*folder_ : nullptr; }
  [[nodiscard]] const std::filesystem::path& path() const { return destination_.folder; }
  /// The same on all ranks.
  [[nodiscard]] bool on_disk() const { return !destination_.folder.empty(); }
  [[nodiscard]] bool keeps() const { return destination_.kept != nullptr; }

  /// These two are the folder's, if there is one.
  void require_free(const std::string& name) const;
  void remove_earlier_results(const ResultFolder::Choice& keep);

  /// Only the folder takes these, and the first is not made without one.
  void write_text(const std::string& name, const std::function<std::string()>& text);
  void write_text(const std::string& name, std::string_view text);
  /// Sees to it that an input is found by its lasting name. An array may lie on `device`.
  void write_input(Held held, const std::filesystem::path& path, const Device& device);

  void write(const std::string& name, Image picture);
  void write(const std::string& name, std::span<const Column> table);
  /// In memory, each field is called by its own name, after `prefix`.
  void write(const std::string& name, int threads, const Grid& grid, std::span<const FieldSource> fields,
             const std::string& prefix = {});
  void write(const std::string& name, const Device& device, const Grid& grid, std::span<const Field> fields);
  /// The same for a grid in slabs. All ranks call it, each with the fields of its own.
  void write(const std::string& name, int threads, const Grid& grid, const Slabs& slabs,
             std::span<const FieldSource> fields, const std::string& prefix = {}, Vec3 stretch = {1, 1, 1});

  /// For several ranks, which all call it: each writes its piece of `name`, and the first then the index.
  void write_pieces(const std::string& name, const std::function<void(const std::filesystem::path&)>& piece,
                    const std::function<std::string()>& index);
  /// What a reader opens for a file of fields: itself, or the index of its pieces.
  [[nodiscard]] std::string opened_as(const std::string& name) const;
  /// The path of a file that all ranks write in, and all call this for.
  [[nodiscard]] std::filesystem::path claim_together(const std::string& name);

  /// Only memory takes these.
  void keep(const std::string& name, Array field);
  void keep(const std::string& name, std::function<Image()> draw);
  /// Makes a picture the one that stands for the run.
  void feature(const std::string& name);

 private:
  void keep(const std::string& name, int threads, const Grid& grid, std::span<const FieldSource> fields,
            const std::string& prefix);
  [[nodiscard]] std::string key(const std::string& name) const;

  Destination destination_;
  std::optional<ResultFolder> folder_;
  std::mutex mutex_;
};

/// All that a dry run leaves.
void write_preview(const Destination& destination, Image picture);

}  // namespace tailrace::io
