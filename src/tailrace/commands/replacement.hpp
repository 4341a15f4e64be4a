#pragma once

#include <filesystem>
#include <optional>

#include "tailrace/io/output.hpp"

namespace tailrace::commands {

/// Guards a folder that holds results, for the whole of a run. One that overwrites them writes into a subfolder, and
/// its results take their place only when it has ended. All ranks make one, and finish it together.
class Replacement {
 public:
  /// Points `destination` to where the run is to write. It serves only while this lives.
  explicit Replacement(io::Destination& destination);
  /// Of a run that has failed, only a checkpoint or a summary is worth its room on the disk.
  ~Replacement();
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;

  void finish();

 private:
  /// Returns whether the run writes into the draft.
  bool take_folder(const io::Destination& destination);

  const Communicator& ranks_;
  std::filesystem::path draft_, complete_;  ///< the subfolder, and its name once nothing can stop the replacement
  std::optional<io::ResultFolder> folder_;  ///< on the first rank
  bool drafts_ = false;
};

}  // namespace tailrace::commands
