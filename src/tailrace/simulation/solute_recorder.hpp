#pragma once

#include "tailrace/simulation/carrier.hpp"
#include "tailrace/simulation/dissolved.hpp"
#include "tailrace/simulation/plan_view.hpp"

namespace tailrace::simulation {

namespace file {
inline constexpr const char* species = "species.csv";
[[nodiscard]] inline std::string concentration(const std::string& name) { return "concentration_" + name + ".png"; }
}  // namespace file

/// All that a run in time has noted down, which a checkpoint keeps.
struct SoluteHistory {
  std::int64_t steps = 0;
  double top_of_scale = 0;   ///< in the movie
  std::vector<double> rows;  ///< of the table, one after another
  std::vector<double> frame_times, field_times;

  void visit_state(const std::function<void(NamedState)>& visit);
};

/// The value at each point, and NaN inside a solid. All ranks call it with their own `cells`, and all get the values.
[[nodiscard]] std::vector<double> read(std::span<const geometry::Sampler> samplers, const channels::Passages& passages,
                                       std::span<const double> cells);

/// Writes the table, the frames, the pictures and the fields of species. All ranks run and finish together.
class SoluteRecorder {
 public:
  struct Subject {
    Dissolved& dissolved;
    const PlanView& view;
    std::function<std::vector<io::FieldSource>()> flow_fields;  ///< empty for no fields at all
    std::vector<geometry::Sampler> probes = {};
  };

  SoluteRecorder(Subject subject, SoluteHistory& history, io::Output& output);

  /// `advance` takes one step from the time that it is given. Without `save_checkpoint` there are no checkpoints.
  [[nodiscard]] Outcome run(const Schedule& schedule, double step,
                            const std::function<std::optional<Vec3>(double)>& advance, const Observer& observer,
                            double checkpoint_every = 0, const std::function<void()>& save_checkpoint = {});

  /// Writes the present state. Returns the movie's name, or nothing; may add to `warnings`.
  [[nodiscard]] std::string finish(std::vector<std::string>& warnings);

  /// Empty for a steady state.
  [[nodiscard]] std::vector<io::Column> table() const;
  [[nodiscard]] double updates_per_second() const { return effort_.rate(); }

 private:
  [[nodiscard]] double time() const { return step_ * static_cast<double>(history_.steps); }
  [[nodiscard]] std::string moment() const;
  void sample();
  /// Raises the top of the movie's scale to the present values.
  void widen_scale();
  /// Only the first rank has one.
  report::Film& film();
  void take_frame();
  void write_fields(const std::string& name);
  void write_index(bool with_last);

  Subject subject_;
  SoluteHistory& history_;
  io::Output& output_;
  double step_ = 0, duration_ = 0;
  std::optional<report::FramePainter> painter_;
  std::optional<report::Film> film_;
  Effort effort_;
};

}  // namespace tailrace::simulation
