// What the pictures of a simulation show.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tailrace/simulation/slice.hpp"

namespace tailrace::simulation {

struct Picture {
  std::string file, description;
  std::function<io::Image(const std::vector<Field>&)> draw;
};

/// All ranks make it and draw together. Only the first gets pictures and values, and the others empty ones.
class Pictures {
 public:
  explicit Pictures(const Simulation& simulation);

  /// Of the last state.
  [[nodiscard]] std::vector<Picture> stills() const;

  /// The movie shows the vorticity about z.
  [[nodiscard]] const report::FramePainter& movie_painter() const { return movie_painter_; }
  [[nodiscard]] std::vector<float> movie_values(const std::vector<Field>& fields) const;
  [[nodiscard]] std::string caption() const { return caption(main_); }

  /// What is solid, and where the ports and probes are, in several panels one below the other.
  [[nodiscard]] io::Image draw_geometry() const;

 private:
  [[nodiscard]] std::string caption(const Slice& slice) const;
  [[nodiscard]] bool paints() const { return ranks(simulation_.device()).first(); }
  [[nodiscard]] std::string moment() const;
  [[nodiscard]] io::Image draw_vorticity(int axis, const std::vector<Field>& fields) const;
  [[nodiscard]] io::Image draw_speed(const std::vector<Field>& fields) const;
  [[nodiscard]] io::Image draw_pressure(const std::vector<Field>& fields) const;
  [[nodiscard]] io::Image draw_vortices(const std::vector<Field>& fields) const;
  [[nodiscard]] io::Image draw_cells(const Box3& view, int axis, std::string_view caption) const;

  const Simulation& simulation_;
  const Case& c_;
  Box3 view_;
  Vec3 focus_;  ///< where the slices meet
  Slice main_;
  report::FramePainter movie_painter_;
};

}  // namespace tailrace::simulation
