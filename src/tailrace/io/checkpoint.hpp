// Named states in one file. docs/checkpoints.md has the format.
#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <map>
#include <span>
#include <string>

#include "tailrace/compute/communicator.hpp"
#include "tailrace/grid/named_state.hpp"

namespace tailrace::io {

/// What a run was made from, by name. A checkpoint serves only a run that agrees in all of them.
using Traits = std::map<std::string, std::string>;

/// An earlier file at `path` stays whole until the new one is on the disk. All ranks write in the one file,
/// which does not depend on how many they are.
void write_checkpoint(const std::filesystem::path& path, const Traits& traits, std::span<const NamedState> states,
                      const Communicator& all = single_rank());

/// Each failure is an InputError that names the file.
class Checkpoint {
 public:
  explicit Checkpoint(std::filesystem::path path, const Communicator& all = single_rank());

  [[nodiscard]] const Traits& traits() const { return traits_; }
  /// Refuses unless each of its own traits has the same value in `wanted`.
  void require(const Traits& wanted) const;
  /// In a part, or 0 if there is none of that name.
  [[nodiscard]] std::uint64_t records(const std::string& name) const;
  /// All ranks call it. The state is spoilt if this throws.
  void load(const NamedState& state);
  [[noreturn]] void refuse_as_damaged(const std::string& where) const;

 private:
  struct Section {
    std::uint64_t records, record_bytes;
    std::streamoff offset;
  };

  void read(void* to, std::size_t bytes, const std::string& where);

  std::filesystem::path path_;
  const Communicator* ranks_;
  std::ifstream file_;
  std::map<std::string, Section> sections_;
  Traits traits_;
};

}  // namespace tailrace::io
