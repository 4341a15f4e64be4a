#pragma once

#include <deque>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace tailrace::foam {

/// Adds time folders to a case, each whole or not at all. While it lives, no other run can write to the case.
class TimeWriter {
 public:
  /// Of the folders that it writes, it keeps the last `kept`, or all for 0. Throws InputError if the case is in use or
  /// read-only.
  TimeWriter(std::filesystem::path case_folder, int kept);
  ~TimeWriter();
  TimeWriter(const TimeWriter&) = delete;
  TimeWriter& operator=(const TimeWriter&) = delete;

  /// `fill` writes the files into the folder that it is given. If `name` exists, only files of the same names are
  /// replaced, with or without ".gz"; if that is cut short, the next writer finishes it.
  void write(const std::string& name, const std::function<void(const std::filesystem::path&)>& fill);

  /// Of the folders that it has written and kept.
  [[nodiscard]] std::vector<std::string> names() const;

 private:
  struct Written {
    std::string name;
    std::vector<std::filesystem::path> files;
  };

  std::filesystem::path case_;
  std::size_t kept_;
  int lock_;
  std::deque<Written> written_;
};

}  // namespace tailrace::foam
