// Dissolved species in case files, against exact solutions.
#include "support/cases.hpp"
#include "support/mixing.hpp"

namespace tailrace::test {
namespace {

using std::numbers::pi;

class Dissolved : public MixingOnDevice {
 protected:
  /// The mean over a grid of n × n cells on the unit square.
  [[nodiscard]] double error(int n, const std::function<double(Vec2)>& exact) const {
    const std::vector<float> values = read_vti_array(here / "out/fields.vti", "concentration_c");
    double sum = 0;
    for (int j = 0; j < n; ++j) {
      for (int i = 0; i < n; ++i) sum += std::abs(values.at(j * n + i) - exact({(i + 0.5) / n, (j + 0.5) / n}));
    }
    return sum / (n * n);
  }

  const std::string plug = R"toml(
    geometry = { size = [10, 1], cell = 0.025 }
    fluid = { density = 1, viscosity = "0.2 m^2/s" }
    initial.velocity = [1, 0]
    boundary = { left = { type = "velocity", velocity = [1, 0], concentration = { c = "y < 0.5" } }, right = "pressure", top = "slip", bottom = "slip" }
    species.c.diffusivity = 0.001
  )toml";
};

TEST_P(Dissolved, StreamsInPlugFlowHaveTheirMixingIndices) {
  const Json c = solve(plug)["species"]["c"];
  EXPECT_NEAR(number(c["mixing_index"]), 0.1749, 0.002);
  EXPECT_NEAR(number(c["imbalance"]), 0, 1e-6);
  EXPECT_TRUE(fs::exists(here / "out/flow/summary.json"));
}

TEST_P(Dissolved, AWaveCrossesAPeriodicBoxToSecondOrder) {
  const auto error_at = [&](int n) {
    const Json s = solve(fmt::format(R"toml(
      geometry = {{ size = [1, 1], cells = {} }}
      fluid = {{ density = 1, viscosity = "0.02 m^2/s" }}
      initial.velocity = [1, 0.5]
      boundary.all = "periodic"
      species.c = {{ diffusivity = 0.002, initial = "1 + sin(2*pi*x) * sin(2*pi*y)" }}
      time.end = 0.5
      output.frames = 0)toml",
                                     n));
    EXPECT_NEAR(number(s["species"]["c"]["amount"]), 1, 1e-9);
    return error(n, [](Vec2 p) {
      return 1 + std::exp(-8 * pi * pi * 0.001) * std::sin(2 * pi * (p.x - 0.5)) * std::sin(2 * pi * (p.y - 0.25));
    });
  };
  const double coarse = error_at(32), fine = error_at(64);
  EXPECT_GT(std::log2(coarse / fine), 1.9);
  EXPECT_LT(fine, 0.002);
}

// c = 1 + exp(−λ x) cos(π y) on a flow along x, where D λ² + λ = D π².
TEST_P(Dissolved, ASteadyStateIsOfSecondOrder) {
  const double diffusivity = 0.05, decay = (std::sqrt(1 + std::pow(2 * diffusivity * pi, 2)) - 1) / (2 * diffusivity);
  const auto error_at = [&](int n) {
    // An inlet gives the whole flux, of which diffusion is a part.
    solve(fmt::format(R"toml(
      geometry = {{ size = [1, 1], cells = {} }}
      fluid = {{ density = 1, viscosity = "0.1 m^2/s" }}
      boundary = {{ left = {{ type = "velocity", velocity = [1, 0], concentration = {{ c = "1 + 0.5 * cos(pi*y)" }} }}, right = "pressure", top = "slip", bottom = "slip" }}
      species.c.diffusivity = {}
      time.tolerance = 1e-6)toml",
                      n, diffusivity));
    // The outlet, which has no gradient, adds a layer.
    const double growth = decay + 1 / diffusivity, layer = decay / growth * std::exp(-decay);
    return error(n, [&](Vec2 p) {
      const double height = 0.5 / (1 + diffusivity * decay);
      return 1 + height * (std::exp(-decay * p.x) + layer * std::exp(growth * (p.x - 1))) * std::cos(pi * p.y);
    });
  };
  const double coarse = error_at(32), fine = error_at(64);
  EXPECT_GT(std::log2(coarse / fine), 1.8);
  EXPECT_LT(fine, 1e-4);
}

TEST_P(Dissolved, WallsHoldAbsorbAndReact) {
  const std::string slab = R"toml(
    geometry = { size = [1, 0.1], cells = 40 }
    boundary.left = { type = "wall", concentration = { A = 3, B = 0 } }
    species = { A.diffusivity = 0.5, B.diffusivity = 0.25 }
  )toml";
  // A gap of D/L = 0.5 and a wall of κ = 2 are resistances in series.
  const double flux = 0.1 * 3 / (1 / 0.5 + 1 / 2.0);
  const Json absorbed = solve(slab + "boundary.right = { type = \"wall\", absorb = 2 }")["species"];
  EXPECT_NEAR(number(absorbed["A"]["surfaces"]["right1"]["inflow"]), -flux, 1e-5 * flux);
  const Json reacted = solve(slab + R"(reaction = [{ equation = "A -> 2 B", rate = 2, wall = "right" }])")["species"];
  EXPECT_NEAR(number(reacted["A"]["inflow"]), flux, 1e-5 * flux);
  EXPECT_NEAR(number(reacted["B"]["outflow"]), 2 * flux, 1e-5 * flux);
  // Thiele's slab, at a modulus of 2.
  const Json decayed = solve(slab + R"(reaction = [{ equation = "A -> B", rate = 2 }])")["species"];
  EXPECT_NEAR(number(decayed["A"]["mean"]), 3 * std::tanh(2) / 2, 1e-3);
}

TEST_P(Dissolved, RoundWallsHaveTheirPlaceAndTheirArea) {
  const std::string ring = R"toml(
    geometry = { size = [2.1, 2.1], origin = [-1.05, -1.05], cells = 84, solid = [
      { name = "rod", shape = "sphere", center = [0, 0], radius = 0.4, absorb = true },
      { shape = "sphere", center = [0, 0], radius = 1, fluid = "inside", concentration = { c = 1 } }] }
    species.c.diffusivity = 1
  )toml";
  const auto uptake = [&](const std::string& text) { return number(solve(text)["species"]["c"]["inflow"]); };
  EXPECT_NEAR(uptake(ring) * std::log(2.5) / (2 * pi), 1, 0.002);
  // The steps of the rod would have 27% too much area. What remains is under half a cell over its radius.
  for (const int cells : {84, 252}) {
    const double slow = uptake(replaced(replaced(ring, "true", "0.1"), "84", std::to_string(cells)));
    EXPECT_NEAR(slow * (std::log(2.5) + 1 / 0.04) / (2 * pi), 1, 0.5 * 2.1 / cells / 0.4) << cells;
  }
}

TEST_P(Dissolved, ReactionsInTimeFollowMassAction) {
  const Json s = solve(R"toml(
    geometry = { size = [1, 1, 1], cells = 4 }
    species = { A = { diffusivity = 0.01, initial = 2 }, B = { diffusivity = 0.01, initial = 1 }, C.diffusivity = 0.01, E = { diffusivity = 0.01, initial = 1 }, F.diffusivity = 0.01 }
    reaction = [{ equation = "A + B -> C", rate = 0.7 }, { equation = "E <-> F", rate = 3e9, reverse_rate = 1e9 }]
    time.end = 2
    output.frames = 0)toml")["species"];
  EXPECT_NEAR(number(s["B"]["mean"]), 1 / (2 * std::exp(1.4) - 1), 1e-5);
  EXPECT_NEAR(number(s["B"]["mean"]) + number(s["C"]["mean"]), 1, 1e-12);
  EXPECT_NEAR(number(s["F"]["mean"]), 0.75, 1e-6);
}

TEST_P(Dissolved, SpeciesAreMadeFromNothing) {
  const std::string box = R"toml(
    geometry = { size = [1, 0.1], cells = 40 }
    boundary.left = { type = "wall", concentration = { A = 0 } }
    species = { A.diffusivity = 0.5 }
  )toml";
  const Json steady = solve(box + R"(reaction = [{ equation = "0 -> A", rate = "3 mM/s" }])")["species"];
  EXPECT_NEAR(number(steady["A"]["max"]), 3, 1e-3);
  const Json fed =
      solve(box + R"x(reaction = [{ equation = "0 -> A", rate = "2 mol/(m^2 s)", wall = "right" }])x")["species"];
  EXPECT_NEAR(number(fed["A"]["outflow"]), 0.2, 1e-6);
  const Json closed = solve(R"toml(
    geometry = { size = [1, 1], cells = 4 }
    species = { H.diffusivity = 0.01, OH.diffusivity = 0.01 }
    reaction = [{ equation = "H + OH <-> 0", rate = 1, reverse_rate = 4 }]
    time.end = 0.5
    output.frames = 0)toml")["species"];
  EXPECT_NEAR(number(closed["H"]["mean"]), 2 * std::tanh(1), 1e-4);
}

TEST_P(Dissolved, AReleaseThatIsShorterThanAStepCountsInFull) {
  const Json s = solve(R"toml(
    geometry = { size = [1, 1], cells = 10 }
    species = { A.diffusivity = 1e-9, B.diffusivity = 1e-9 }
    release = [{ species = "A", at = [0.5, 0.5], rate = 3, time = 1.1, until = 1.11 }, { species = "A", rate = 1, until = 2.3 },
               { species = "B", at = [0.5, 0.5], concentration = 2, time = 0.2, until = 0.201 }]
    time = { step = 1, end = 4 }
    output.frames = 0)toml")["species"];
  EXPECT_NEAR(number(s["A"]["amount"]), 2.33, 1e-12);
  EXPECT_NEAR(number(s["B"]["amount"]), 0.02, 1e-9);
}

TEST_P(Dissolved, AClosedCavityStirsWhatIsReleasedAndKeepsIt) {
  const std::string cavity = R"toml(
    geometry = { size = [1, 1], cells = 32 }
    fluid = { density = 1, viscosity = "0.02 m^2/s" }
    boundary.top = { type = "wall", velocity = [1, 0] }
    species = { c.diffusivity = 1e-4, even = { diffusivity = 1e-4, initial = 1 } }
    release = [{ species = "c", center = [0.2, 0.9], radius = 0.05, rate = 0.5, time = 0.5, until = 1.5 }]
    probe = [{ at = [0.85, 0.8] }]
    time.end = 4
    output.frames = 0
  )toml";
  for (const char* flow : {"steady", "unsteady"}) {
    const Json s = solve(fmt::format("{}transport.flow = \"{}\"", cavity, flow))["species"];
    EXPECT_NEAR(number(s["c"]["amount"]), 0.5, 0.005) << flow;
    EXPECT_GE(number(s["c"]["min"]), 0) << flow;
    EXPECT_GT(std::ranges::max(read_csv(here / "out/species.csv").at("c_probe1")), 0.1) << flow;
    EXPECT_NEAR(number(s["even"]["min"]), 1, 1e-12) << flow;
    EXPECT_NEAR(number(s["even"]["max"]), 1, 1e-12) << flow;
  }
}

TEST_P(Dissolved, AnInletThatPulsesSendsItsPulseDownstream) {
  solve(replaced(replaced(replaced(plug, "y < 0.5", "exp(-(t-1)^2/0.1)"), "[10, 1], cell = 0.025",
                          "[5, 0.1], cell = 0.0125"),
                 "0.2 m", "0.02 m") +
        "time.end = 6\noutput.frames = 0\nprobe = [{ at = [4, 0.05] }]\ntransport.flow = \"steady\"");
  auto table = read_csv(here / "out/species.csv");
  const std::vector<double>& seen = table.at("c_probe1");
  const auto peak = std::ranges::max_element(seen);
  EXPECT_NEAR(table["time"].at(peak - seen.begin()), 5, 0.03);
  EXPECT_NEAR(*peak, std::sqrt(0.1 / (0.1 + 4 * 0.001 * 4)), 0.02);
}

INSTANTIATE_TEST_SUITE_P(, Dissolved, each_device, backend_name);

}  // namespace
}  // namespace tailrace::test
