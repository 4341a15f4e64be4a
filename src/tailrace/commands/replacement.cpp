#include "tailrace/commands/replacement.hpp"

#include <fmt/format.h>

#include "tailrace/error.hpp"
#include "tailrace/io/file.hpp"
#include "tailrace/jobs/frozen_flow.hpp"

namespace tailrace::commands {
namespace {

namespace fs = std::filesystem;

bool has_checkpoint(const fs::path& folder) {
  std::error_code ignored;
  return fs::exists(folder / simulation::file::checkpoint, ignored) ||
         fs::exists(folder / jobs::flow_folder / simulation::file::checkpoint, ignored);
}

}  // namespace

Replacement::Replacement(io::Destination& destination)
    : ranks_(*destination.ranks),
      draft_(io::unfinished(destination.folder / "new")),
      complete_(io::unfinished(destination.folder / "complete")) {
  if (destination.folder.empty()) return;
  destination.resumable = has_checkpoint(destination.folder) || has_checkpoint(draft_);
  if (!destination.overwrite && !destination.resume) return;
  drafts_ = ranks_.any(ranks_.first() && take_folder(destination));
  if (folder_) (drafts_ ? destination.replaced : destination.opened) = &*folder_;
  if (drafts_) destination.folder = draft_;
}

bool Replacement::take_folder(const io::Destination& destination) {
  if (!io::ResultFolder::is_used(destination.folder)) return false;
  io::ResultFolder& folder = folder_.emplace(destination.folder);
  for (const fs::path& path : {draft_, complete_}) {
    if (!fs::is_directory(fs::symlink_status(path))) fs::remove(path);
  }
  // A run was killed as it moved its results in. Which of the earlier inputs it read is no longer known.
  if (fs::exists(complete_))
    folder.take_over(complete_, [](const std::string& name) { return name.starts_with(io::inputs_folder); });
  return destination.overwrite || has_checkpoint(draft_);
}

// Other ranks may still be writing there, and would fail for a reason of their own.
Replacement::~Replacement() {
  std::error_code ignored;
  if (folder_ && !ranks_.several() && !has_checkpoint(draft_) &&
      !fs::exists(draft_ / io::ResultFolder::summary, ignored))
    fs::remove_all(draft_, ignored);
}

void Replacement::finish() {
  if (!drafts_) return;
  ranks_.meet();
  if (!folder_) return;
  try {
    io::ResultFolder(draft_).prepare_move_to(*folder_);
  } catch (const InputError& error) {
    throw InputError(fmt::format("the new results stay in {}, since {}", draft_.string(), error.what()));
  }
  fs::rename(draft_, complete_);
  folder_->take_over(complete_);
}

}  // namespace tailrace::commands
