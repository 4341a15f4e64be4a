#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace tailrace::io {

/// The folder that a run writes into. A list in the folder names what Tailrace wrote there, and nothing else is ever
/// replaced or removed. No link in the folder is followed. While a copy of the object lives, no other run can use it.
class ResultFolder {
 public:
  /// The picture of a dry run, which does not count as a result.
  static constexpr std::string_view preview = "geometry.png";
  /// The last file of a run, by which scripts know that the others are there.
  static constexpr const char* summary = "summary.json";

  using Choice = std::function<bool(const std::string& name)>;

  /// Throws InputError if `path` holds anything, a preview apart, and `overwrite` is not set. Changes nothing.
  static void check(const std::filesystem::path& path, bool overwrite, bool could_resume = true);

  /// Whether `check` would pass without `overwrite`.
  [[nodiscard]] static bool is_free(const std::filesystem::path& path);
  /// Whether it would not, and Tailrace has written there.
  [[nodiscard]] static bool is_used(const std::filesystem::path& path);

  /// Makes the folder if need be, and removes the files that a killed run had begun.
  explicit ResultFolder(std::filesystem::path path);

  /// A subfolder, whose files are in the same list.
  [[nodiscard]] ResultFolder part(const std::string& name) const;

  /// Throws InputError if someone else's file has this name. Changes nothing.
  void require_free(const std::string& name) const;

  /// Of the files that this run has neither claimed nor spared, all but those for which `keep` holds.
  void remove_earlier_results(const Choice& keep = {});

  /// Notes that this run reads a file, which may be an earlier result.
  void spare(const std::filesystem::path& input);

  /// Notes that `name`, which may start with a subfolder, is about to be written, and returns its path.
  [[nodiscard]] std::filesystem::path claim(const std::string& name);

  /// Strikes from the list what is not there, and throws InputError unless the rest could be moved to `target`.
  void prepare_move_to(const ResultFolder& target);
  /// Moves in the results of such a folder, in place of the earlier ones, and removes it. If that is cut short, another
  /// call finishes it.
  void take_over(const std::filesystem::path& source, const Choice& keep = {});

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  struct List;

  std::filesystem::path path_;
  std::string prefix_;  ///< of this part's names in the list
  std::shared_ptr<List> list_;
};

}  // namespace tailrace::io
