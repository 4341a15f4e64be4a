#include "tailrace/case/foam/clock.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "tailrace/base/units.hpp"

namespace tailrace::foam {

namespace fs = std::filesystem;

std::vector<TimeFolder> time_folders(const fs::path& case_folder) {
  std::vector<TimeFolder> found;
  for (const fs::directory_entry& entry : fs::directory_iterator(case_folder)) {
    const std::string name = entry.path().filename();
    if (const std::optional<double> time = parse_number(name); time && entry.is_directory())
      found.push_back({*time, name});
  }
  std::ranges::sort(found, {}, [](const TimeFolder& folder) { return std::pair(folder.time, folder.name); });
  return found;
}

Clock::Clock(const Entry& control, const fs::path& case_folder, bool from_latest)
    : step(control.at("deltaT").positive()) {
  read_writing(control);
  find_start(control, case_folder, from_latest);
  stop_ = static_cast<Stop>(control.choice("stopAt", {"endTime", "writeNow", "noWriteNow", "nextWrite"}));
  end = stop_ == Stop::end_time ? control.at("endTime").number() : infinity;
  if (stop_ == Stop::next_write && writes_ == Writes::never)
    control.at("stopAt").fail("nothing is ever written; change it, or writeControl");

  stored_step = step;
  if (const fs::path path = case_folder / start.name / "uniform/time"; find_file(path)) {
    const Entry stored = File(path, case_folder).dictionary();
    if (const Entry* entry = stored.find("index")) index = entry->whole(0);
    if (const Entry* entry = stored.find("deltaT"); entry != nullptr && control.flag_or("adjustTimeStep", false))
      step = entry->positive();
    if (const Entry* entry = stored.find("deltaT")) stored_step = entry->positive();
  }
  if (origin_ < time) intervals_passed_ = intervals_at(0);
  if (stop_ == Stop::end_time && std::max(std::abs(end), std::abs(time)) / step > 2e9)
    control.at("deltaT").fail(
        "the times are more than 2 billion such steps from 0; lengthen the step, or shorten the run");
}

void Clock::read_writing(const Entry& control) {
  using enum Writes;
  const int kind = control.choice(
      "writeControl", {"timeStep", "runTime", "adjustableRunTime", "adjustable", "clockTime", "cpuTime", "none"});
  writes_ = std::array{by_step, by_time, by_time, by_time, by_clock, by_clock, never}[kind];
  if (writes_ != never) interval_ = control.at("writeInterval").positive();
  if (writes_ == by_step && interval_ < 1)
    control.at("writeInterval").fail("with writeControl timeStep it counts steps; give 1 or more, or use runTime");
  const auto whole_or = [&](const char* key, int otherwise) {
    return control.find(key) != nullptr ? control.at(key).whole(0) : otherwise;
  };
  kept_folders = whole_or("purgeWrite", 0);
  notation_ = control.choice("timeFormat", {"general", "fixed", "scientific"});
  digits_ = std::min(whole_or("timePrecision", 6), 17);
  format.binary = control.choice("writeFormat", {"ascii", "binary"}) == 1;
  format.digits = std::clamp(whole_or("writePrecision", 6), 1, 17);
  const std::string compression =
      control.find("writeCompression") != nullptr ? control.at("writeCompression").text() : "";
  // OpenFOAM compresses no binary file either.
  format.compressed = compression != "uncompressed" &&
                      (compression == "compressed" || control.flag_or("writeCompression", false)) && !format.binary;
}

void Clock::find_start(const Entry& control, const fs::path& case_folder, bool from_latest) {
  const std::vector<TimeFolder> folders = time_folders(case_folder);
  const char* advice =
      fs::exists(case_folder / "0.orig") ? "copy 0.orig to 0" : "put the initial fields in a folder named 0";
  if (folders.empty())
    Place{std::make_shared<std::string>(case_folder)}.fail(fmt::format("there is no time folder; {}", advice));
  const int from = control.choice("startFrom", {"latestTime", "firstTime", "startTime"});
  start = from == 1 && !from_latest ? folders.front() : folders.back();
  if (from == 2 && !from_latest) {
    const double wanted = control.at("startTime").number();
    start = std::ranges::min(folders, {}, [&](const TimeFolder& folder) { return std::abs(folder.time - wanted); });
    if (std::abs(start.time - wanted) > 0.1 * step && start.name != formatted(wanted))
      control.at("startTime")
          .fail(fmt::format("there is no folder for the time {}; the nearest is {}", wanted, start.name));
  }
  time = origin_ = start.time;
  if (!from_latest) return;
  const Entry* first = from == 2 ? control.find("startTime") : nullptr;
  origin_ = std::min(first != nullptr ? first->number() : folders.front().time, time);
}

double Clock::intervals_at(double seconds) const {
  return std::floor((writes_ == Writes::by_clock ? seconds : time - origin_ + 0.5 * step) / interval_);
}

bool Clock::tick(double seconds) {
  time += step, ++index;
  if (std::abs(time) < 1e-14 * step) time = 0;
  bool write = writes_ == Writes::by_step && index % static_cast<std::int64_t>(std::min(interval_, 1e18)) == 0;
  if (writes_ == Writes::by_time || writes_ == Writes::by_clock) {
    const double passed = intervals_at(seconds);
    write = passed > intervals_passed_;
    intervals_passed_ = std::max(intervals_passed_, passed);
  }
  stopped_ = stop_ != Stop::end_time && (write || stop_ != Stop::next_write);
  return write || stop_ == Stop::write_now;
}

std::string Clock::formatted(double value) const {
  return fmt::format(fmt::runtime(std::array{"{:.{}g}", "{:.{}f}", "{:.{}e}"}[notation_]), value, digits_);
}

std::string Clock::name() {
  const double tolerance = std::max(std::min(std::pow(10.0, -digits_), 0.1 * step), 1e-15);
  while (digits_ < 17 && std::abs(parse_number(formatted(time)).value_or(0) - time) > tolerance) ++digits_;
  return formatted(time);
}

std::vector<Entry> Clock::state() {
  return {text_entry("value", fmt::format("{}", time)), text_entry("name", '"' + name() + '"'),
          text_entry("index", std::to_string(index)), text_entry("deltaT", fmt::format("{}", step)),
          text_entry("deltaT0", fmt::format("{}", step))};
}

std::int64_t Clock::planned_steps() const {
  if (stop_ == Stop::end_time)
    return static_cast<std::int64_t>(std::max(std::ceil((end - start.time) / step - 0.5), 0.0));
  if (stop_ != Stop::next_write) return 1;
  return std::llround(std::clamp(writes_ == Writes::by_time ? interval_ / step : interval_, 1.0, 1e18));
}

}  // namespace tailrace::foam
