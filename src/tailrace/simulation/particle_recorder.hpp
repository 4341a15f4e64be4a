// The time loop of a run with molecules, and the files that it writes. All ranks call each function.
#pragma once

#include "tailrace/io/checkpoint.hpp"
#include "tailrace/simulation/carrier.hpp"
#include "tailrace/simulation/particle_history.hpp"
#include "tailrace/simulation/particle_pictures.hpp"

namespace tailrace::simulation {

namespace file {
inline constexpr const char *counts = "counts.csv", *displacement = "displacement.csv", *ages = "ages.csv",
                            *positions = "particles.vtu", *positions_index = "particles.pvd", *still = "particles.png";
}

/// Throws InputError if the checkpoint is damaged, belongs to another case, or lies past the end.
void load_checkpoint(io::Checkpoint& checkpoint, ParticleSimulation& simulation, ParticleHistory& history);

class ParticleRecorder {
 public:
  /// Makes sure that the results can be written, and writes the case.
  ParticleRecorder(ParticleSimulation& simulation, ParticleHistory& history, io::Output& output);

  /// From where the simulation is to its end. Throws particles::Overcrowded.
  [[nodiscard]] Outcome run(const Observer& observer);

  /// Writes the tables; and if the molecules are `sound`, a checkpoint and the present state, which the history gains.
  /// Returns the movie's name, or nothing; may add to `warnings`.
  [[nodiscard]] std::string finish(bool sound, std::vector<std::string>& warnings);

  /// Of molecules, in this run, and the time that they took without the output.
  [[nodiscard]] double updates_per_second() const { return effort_.rate(); }

 private:
  /// False if any host has no room for them.
  bool write_positions(const std::string& name);
  void write_index(bool with_last) const;
  void save_checkpoint();

  ParticleSimulation& simulation_;
  ParticleHistory& history_;
  io::Output& output_;
  ParticlePictures pictures_;
  std::optional<report::Film> film_;  ///< only on the rank that has the folder
  Effort effort_;
};

}  // namespace tailrace::simulation
