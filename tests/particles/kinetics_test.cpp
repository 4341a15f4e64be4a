// Reactions, against theory and Smoldyn 2.76.
#include "support/molecules.hpp"
#include "tailrace/particles/radii.hpp"

namespace tailrace::test {
namespace {

using particles::PairDensity;

TEST(Radii, TheSweptVolumeMatchesAndrewsAndBray) {
  for (const auto& [spread, volume] :
       {std::pair{0.1, 0.05917}, {0.2, 0.22205}, {0.5, 1.1133}, {1, 2.7239}, {2, 3.8760}, {5, 4.1659}})
    EXPECT_NEAR(PairDensity(spread).swept_volume(), volume, 5e-4 * volume) << spread;
  // With products put back at two radii.
  for (const auto& [spread, volume] : {std::pair{0.1, 0.11184}, {0.5, 1.7248}, {1, 3.4677}, {2, 4.1321}}) {
    const PairDensity density(spread);
    EXPECT_NEAR(density.swept_volume() / (1 - density.rebinding(2)), volume, 1e-3 * volume) << spread;
  }
}

TEST(Radii, OfKnownReactions) {
  const auto binding = [](double rate, double step) {
    return particles::binding_radius(rate * step, std::sqrt(4 * step));
  };
  EXPECT_NEAR(binding(1, 0.01), 0.14278, 5e-5);
  EXPECT_NEAR(binding(10, 0.01), 0.51438, 1e-4);
  EXPECT_NEAR(binding(10, 1e-4), 0.40953, 1e-4);
  const double radius = binding(8, 0.01);
  EXPECT_NEAR(radius, 0.4348, 1e-4);
  EXPECT_NEAR(radius * PairDensity(0.2 / radius).distance_for(0.2), 1.5916, 1e-3);
}

class Kinetics : public MoleculeRunner {
 protected:
  static std::string cube(double side, const std::string& rest) {
    return fmt::format("geometry.size = [{0}, {0}, {0}]\nboundary.all = \"periodic\"\n{1}", side, rest);
  }

  /// The mean counts over 200 samples, after half as long.
  std::vector<double> mean_counts(particles::Cloud& cloud, int steps_between) {
    std::vector<double> means(cloud.settings().species.size());
    cloud.advance(100LL * steps_between);
    for (int i = 0; i < 200; ++i) {
      cloud.advance(steps_between);
      for (int k = 0; k < std::ssize(means); ++k) means[k] += count(k) / 200;
    }
    return means;
  }
};

TEST_P(Kinetics, DecayIsExponentialAndSharedByTheRates) {
  for (const char* generator : {"philox", "mt607"}) {
    finish(cube(1, fmt::format(R"(
      species = {{ A = {{ diffusivity = 1, particles = 200000 }}, B = {{ diffusivity = 0, particles = 0 }}, C = {{ diffusivity = 1, particles = 0 }} }}
      reaction = [{{ equation = "A -> B", rate = 1 }}, {{ equation = "A -> 3 C", rate = 2 }}, {{ equation = "A -> 0", rate = 1 }}]
      particles.generator = "{}"
      time = {{ step = 0.1, end = 0.3 }})",
                               generator)));
    const double left = std::exp(-1.2);
    expect_share(count(0), 2e5, left);
    expect_share(count(1), 2e5, (1 - left) / 4);
    expect_share(count(2) / 3, 2e5, (1 - left) / 2);
  }
}

TEST_P(Kinetics, CreationAndDecayBalanceInAPoissonCount) {
  particles::Cloud& cloud = start(cube(2, R"(
    species.A = { diffusivity = 1, particles = 0 }
    reaction = [{ equation = "0 <-> A", rate = 10, reverse_rate = 1 }]
    time = { step = 0.005, end = 1 })"));
  std::vector<double> counts(400);
  cloud.advance(2000);
  for (double& each : counts) cloud.advance(600), each = count(0);
  expect_estimate(Moments(counts).mean, 80, std::sqrt(80.0 / 400));
  EXPECT_NEAR(Moments(counts).variance, 80, 4 * 80 * std::sqrt(2.0 / 400));
}

TEST_P(Kinetics, APlusBMatchesSmoldyn) {
  constexpr int runs = 32;
  // The time, and Smoldyn's mean and deviation over 64 runs.
  constexpr std::array<std::array<double, 3>, 5> smoldyn{
      {{1, 887.56, 9.24}, {4, 664.09, 11.95}, {8, 496.19, 12.26}, {14, 360.05, 10.38}, {20, 283.09, 9.36}}};
  std::array<std::vector<double>, smoldyn.size()> counts;
  for (int seed = 0; seed < runs; ++seed) {
    options.seed = seed;
    particles::Cloud& cloud = start(example("particles/reaction"));
    for (std::size_t i = 0; i < smoldyn.size(); ++i) {
      cloud.advance(std::llround(100 * smoldyn[i][0]) - cloud.steps());
      counts[i].push_back(count(0));
      ASSERT_EQ(count(0), count(1));
      ASSERT_EQ(count(0) + count(2), 1000);
    }
  }
  for (std::size_t i = 0; i < smoldyn.size(); ++i) {
    const Moments ours(counts[i]);
    EXPECT_NEAR(ours.mean, smoldyn[i][1], 3 * std::hypot(ours.error(), smoldyn[i][2] / 8)) << smoldyn[i][0];
  }
}

TEST_P(Kinetics, LikeMoleculesPairByMassAction) {
  finish(cube(100, R"(
    species = { A = { diffusivity = 1, particles = 100000 }, B = { diffusivity = 1, particles = 0 } }
    reaction = [{ equation = "2 A -> B", rate = 0.5 }]
    time = { step = 0.05, end = 10 })"));
  EXPECT_NEAR(count(0), 50000, 1000);
  EXPECT_EQ(count(0) + 2 * count(1), 100000);
}

TEST_P(Kinetics, AReversibleReactionReachesItsEquilibriumConstant) {
  // The first is close to the limit that diffusion sets, and a fifth of its products rebind.
  for (const auto& [rate, reverse, step] : {std::array{10.0, 0.1, 0.05}, {1.0, 0.05, 0.1}}) {
    const double side = rate > 1 ? 80 : 50;
    const std::vector<double> mean = mean_counts(start(cube(side, fmt::format(R"(
      species = {{ A = {{ diffusivity = 1, particles = 4000 }}, B = {{ diffusivity = 1, particles = 4000 }}, C = {{ diffusivity = 1, particles = 2000 }} }}
      reaction = [{{ equation = "A + B <-> C", rate = {}, reverse_rate = {} }}]
      time = {{ step = {}, end = 1 }})",
                                                                              rate, reverse, step))),
                                                 20);
    EXPECT_NEAR(mean[2] * std::pow(side, 3) / mean[0] / mean[1], rate / reverse, 0.03 * rate / reverse);
  }
}

TEST_P(Kinetics, ThreeProductsStartApartToo) {
  const std::string text = cube(100, R"(
    species = { A = { diffusivity = 1, particles = 0 }, B = { diffusivity = 1, particles = 0 }, P = { diffusivity = 1, particles = 0 }, X = { diffusivity = 1, particles = 300 } }
    reaction = [{ equation = "X -> A + P + B", rate = 1e6 }, { equation = "A + B -> 0", rate = 10 }]
    time = { step = 0.001, steps = 20 })");
  EXPECT_THAT(run_whole(text).warnings, testing::Contains(testing::HasSubstr("about 20% of the products of X")));
  finish(text);
  EXPECT_EQ(count(0), 300);
  finish(replaced(text, "1e6", "1e6, unbinding_radius = 0"));
  EXPECT_LT(count(0), 10);
}

TEST_P(Kinetics, NoMoleculeReactsTwiceInAStep) {
  // All are within reach of all.
  const std::string crowd = R"(
    geometry.size = [1, 1]
    time = { step = 1, steps = 1 }
    [species]
    A = { diffusivity = 0.01, particles = 300 }
    B = { diffusivity = 0.01, particles = 200 }
    C = { diffusivity = 0.01, particles = 0 }
    D = { diffusivity = 0.01, particles = 0 }
    [[reaction]]
    equation = "A + C -> D"
    radius = 1
    [[reaction]]
  )";
  finish(crowd + "equation = \"A + B -> C\"\nradius = 1");
  EXPECT_THAT((std::array{count(0), count(1), count(2), count(3)}), testing::ElementsAre(100, 0, 200, 0));
  finish(crowd + "equation = \"A + B -> B + D\"\nradius = 1");
  EXPECT_THAT((std::array{count(0), count(1), count(2), count(3)}), testing::ElementsAre(100, 200, 0, 200));
  // More pairs are found than can react, and only those that do count against the limit.
  const std::string breeding = crowd + "equation = \"A + B -> A + B + D\"\nradius = 1\n[particles]\nlimit = ";
  finish(breeding + "700");
  EXPECT_EQ(count(3), 200);
  EXPECT_THROW(finish(breeding + "699"), particles::Overcrowded);
  finish(crowd + "equation = \"B -> C\"\nrate = 100");
  EXPECT_THAT((std::array{count(0), count(1), count(2), count(3)}), testing::ElementsAre(300, 0, 200, 0));
}

TEST_P(Kinetics, PairsMeetAcrossAPeriodicSideButNotThroughAWall) {
  const std::string pair = R"(
    geometry = { size = [1, 1], cells = 10, solid = [{ shape = "polygon", points = [[0.5, -1], [0.5, 2]] }] }
    boundary = { left = "periodic", right = "periodic" }
    species = { A = { diffusivity = 0, particles = 0 }, B = { diffusivity = 0, particles = 0 } }
    reaction = [{ equation = "A + B -> 0", radius = 0.1 }]
    time = { step = 1, steps = 1 }
  )";
  for (const auto& [a, b, left] :
       {std::array{0.97, 0.04, 0.0}, {0.47, 0.54, 1.0}, {0.2, 0.299, 0.0}, {0.2, 0.301, 1.0}}) {
    finish(pair + fmt::format(R"(release = [{{ species = "A", particles = 1, at = [{}, 0.5] }},
                                            {{ species = "B", particles = 1, at = [{}, 0.5] }}])",
                              a, b));
    EXPECT_EQ(count(0), left) << a << " " << b;
  }
}

INSTANTIATE_TEST_SUITE_P(, Kinetics, each_device, backend_name);

}  // namespace
}  // namespace tailrace::test
