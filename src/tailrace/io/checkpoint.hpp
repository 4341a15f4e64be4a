// Named states in one file. docs/checkpoints.md has the format.
#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <map>
#include <span>
#include <string>

#include "tailrace/grid/named_state.hpp"

namespace tailrace::io {

/// What a run was made from, by name. A checkpoint serves only a run that agrees in all of them.
using Traits = std::map<std::string, std::string>;

/// An earlier file at `path` stays whole until the new one is on the disk.
void write_checkpoint(const std::filesystem::path& path, const Traits& traits, std::span<const NamedState> states);

/// Each failure is an InputError that names the file.
class Checkpoint {
 public:
  explicit Checkpoint(std::filesystem::path path);

  [[nodiscard]] const Traits& traits() const { return traits_; }
  /// Refuses unless each of its own traits has the same value in `wanted`.
  void require(const Traits& wanted) const;
  /// The state is spoilt if this throws.
  void load(const NamedState& state);

 private:
  struct Section {
    std::uint64_t records, record_bytes;
    std::streamoff offset;
  };

  [[noreturn]] void refuse_as_damaged(const std::string& where) const;
  void read(void* to, std::size_t bytes, const std::string& where);

  std::filesystem::path path_;
  std::ifstream file_;
  std::map<std::string, Section> sections_;
  Traits traits_;
};

}  // namespace tailrace::io
