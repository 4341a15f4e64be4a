// A seed gives one result, wherever and however it is run.
#include "support/molecules.hpp"

namespace tailrace::test {
namespace {

class Repeats : public MoleculeRunner {
 protected:
  /// After 40 steps in groups of `stride`.
  std::vector<double> outcome(const Device& on, const std::string& text, int stride) {
    const Case c = plan(text).description;
    // A flow of its own, since computed ones differ in their rounding.
    FaceVelocities flow(c.grid.cells);
    std::ranges::fill(flow.along[0], 0.7F);
    simulation::ParticleSimulation run(c, on, &flow);
    for (int i = 0; i < 40; i += stride) run.cloud().advance(stride);
    std::vector<double> all;
    for (const particles::Molecule& m : run.cloud().molecules())
      all.insert(all.end(), {m.position.x, m.position.y, m.position.z, m.age, static_cast<double>(m.species)});
    for (const particles::Exit& exit : run.cloud().exits())
      all.insert(all.end(), {static_cast<double>(exit.count), exit.mean_age, exit.age_variance});
    all.push_back(run.cloud().census(0).mean_square_displacement.x);
    return all;
  }
};

TEST_P(Repeats, OnAnyDeviceAndThreadsAndInAnyPasses) {
  const std::string inert = R"(
    geometry = { size = [12, 10, 8], cell = 1 }
    fluid.name = "water"
    boundary = { left = { type = "velocity", velocity = [0.7, 0, 0] }, right = "pressure", top = { type = "wall", absorb = 0.5 }, back = "periodic", front = "periodic" }
    species = { A = { diffusivity = 1, particles = 20000 }, B = { diffusivity = 0.3, particles = 20000 }, C = { diffusivity = 0, particles = 0 } }
    time = { step = 0.05, steps = 40 }
  )";
  const std::string lively = inert + R"(
    reaction = [{ equation = "A + B <-> C", rate = 0.05, reverse_rate = 1 }, { equation = "0 -> B", rate = 3 }, { equation = "2 A -> 3 B", rate = 0.01 }]
    release = [{ species = "A", port = "left", concentration = 20 }]
  )";
  device.threads = 3;
  for (const std::string& text : {inert, lively, lively + "particles.generator = \"mt607\""}) {
    const std::vector<double> wanted = outcome(cpu_device(1), text, 1);
    EXPECT_GT(wanted.size(), 50000);
    EXPECT_TRUE(outcome(device, text, 20) == wanted);
    EXPECT_FALSE(outcome(device, text + "\nparticles.seed = 1", 20) == wanted);
  }
}

INSTANTIATE_TEST_SUITE_P(, Repeats, each_backend, backend_name);

}  // namespace
}  // namespace tailrace::test
