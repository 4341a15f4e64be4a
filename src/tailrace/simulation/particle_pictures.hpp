#pragma once

#include <string>
#include <vector>

#include "tailrace/report/frame.hpp"
#include "tailrace/simulation/particle_simulation.hpp"

namespace tailrace::simulation {

/// Molecules as dots in the colour of their species, seen along z. The more of the depth is solid, the darker it is.
/// All ranks call its functions, and only the first gets a picture.
class ParticlePictures {
 public:
  explicit ParticlePictures(ParticleSimulation& simulation);

  [[nodiscard]] const report::FramePainter& painter() const { return painter_; }
  /// What the painter takes, and the caption for it.
  [[nodiscard]] std::pair<std::vector<float>, std::string> view() const;
  [[nodiscard]] io::Image draw() const;

 private:
  ParticleSimulation& simulation_;
  Box3 window_;
  report::FramePainter painter_;
  std::vector<float> background_;
};

}  // namespace tailrace::simulation
