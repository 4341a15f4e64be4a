// The times of an OpenFOAM case: where a run starts and ends, when it writes, and what its folders are called.
#pragma once

#include "tailrace/io/foam/writer.hpp"

namespace tailrace::foam {

struct TimeFolder {
  double time;
  std::string name;
};

/// In rising order.
[[nodiscard]] std::vector<TimeFolder> time_folders(const std::filesystem::path& case_folder);

class Clock {
 public:
  Clock() = default;
  /// With `from_latest`, startFrom is taken to say latestTime, and the times of writing stay those of an unbroken run.
  Clock(const Entry& control, const std::filesystem::path& case_folder, bool from_latest);

  [[nodiscard]] bool running() const { return !stopped_ && time < end - 0.5 * step; }
  /// Moves on by one step, and says whether its end is to be written. `seconds` have passed since the start.
  bool tick(double seconds);
  /// Of the present time's folder. It has as many more digits than timePrecision as it needs.
  [[nodiscard]] std::string name();
  /// The contents of uniform/time.
  [[nodiscard]] std::vector<Entry> state();
  /// From the start; with `stopAt nextWrite` an estimate.
  [[nodiscard]] std::int64_t planned_steps() const;

  TimeFolder start;
  double time = 0, end = 0, step = 1;
  std::int64_t index = 0;  ///< counts on from an earlier run
  double stored_step = 0;  ///< the last of that run
  int kept_folders = 0;    ///< purgeWrite: 0 keeps all
  Format format;

 private:
  enum class Writes : std::uint8_t { by_step, by_time, by_clock, never };
  enum class Stop : std::uint8_t { end_time, write_now, no_write_now, next_write };

  void find_start(const Entry& control, const std::filesystem::path& case_folder, bool from_latest);
  void read_writing(const Entry& control);
  [[nodiscard]] double intervals_at(double seconds) const;
  [[nodiscard]] std::string formatted(double value) const;

  Writes writes_ = Writes::by_step;
  Stop stop_ = Stop::end_time;
  double interval_ = 1, intervals_passed_ = 0;
  double origin_ = 0;  ///< the time from which the intervals count
  int notation_ = 0, digits_ = 6;
  bool stopped_ = false;
};

}  // namespace tailrace::foam
