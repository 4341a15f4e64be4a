// Molecules and random streams as a user meets them.
#include "support/cases.hpp"
#include "support/command.hpp"
#include "tailrace/random/parameters.hpp"

namespace tailrace::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Molecules : public Command {
 protected:
  Result run_case(const std::string& content, const std::string& arguments = "") {
    io::write_file(here / "c.toml", content);
    return run("run c.toml --json " + arguments);
  }

  void expect_same(const std::string& a, const std::string& b) const {
    for (const char* name : {"/counts.csv", "/displacement.csv", "/ages.csv", "/particles.vtu"})
      EXPECT_TRUE(io::read_file(here / (a + name)) == io::read_file(here / (b + name))) << a << name;
    EXPECT_EQ(Json::parse(text(a + "/summary.json"))["particles"], Json::parse(text(b + "/summary.json"))["particles"]);
  }

  const std::string reaction = io::read_file(source_path("examples/particles/reaction.toml"));
  const std::string channel = R"toml(
    geometry = { size = [2, 1], cells = 24, solid = [{ shape = "sphere", center = [1, 0.45], radius = 0.2, absorb = { B = 0.5 } }] }
    fluid = { density = 1, viscosity = "0.1 m^2/s" }
    boundary = { left = { type = "flow_rate", flow_rate = "0.5" }, right = "pressure" }
    species = { A = { diffusivity = 0.01, particles = 3000 }, B = { diffusivity = 0.02, particles = 100 } }
    reaction = [{ equation = "A <-> 2 B", rate = 0.3, radius = 0.004 }]
    release = [{ species = "A", port = "left", concentration = 2000 }]
    time = { step = 0.02, end = 2 }
    output = { sample_every = 0.1, frames = 0 }
  )toml";
};

TEST_F(Molecules, ARunWritesCountsPositionsFramesAndAReport) {
  const Result r = run_case(reaction + "[output]\nfields_every = 2", "--time 4 --frames 3 --seed 5");
  ASSERT_EQ(r.status, 0) << r.err;
  const Json summary = Json::parse(r.out), &particles = summary["particles"];
  EXPECT_THAT(summary["warnings"], testing::IsEmpty());
  EXPECT_EQ(particles["seed"], 5);
  EXPECT_NEAR(particles["counts"]["A"], 664, 50);
  EXPECT_NEAR(particles["mean_square_displacement"]["A"], 24, 3);
  EXPECT_NEAR(particles["reactions"][0]["binding_radius"], 0.14278, 1e-4);
  EXPECT_TRUE(particles["mean_residence_time"].is_null());

  auto counts = read_csv(here / "c.out/counts.csv");
  EXPECT_EQ(counts["time"].back(), 4);
  EXPECT_EQ(counts["A"].front(), 1000);
  EXPECT_EQ(counts["C"].back(), particles["counts"]["C"]);
  EXPECT_THAT(text("c.out/particles.vtu"),
              HasSubstr(fmt::format("NumberOfPoints=\"{}\"", 1000 + particles["counts"]["A"].get<int>())));
  EXPECT_THAT(text("c.out/particles.pvd"), HasSubstr("particles/00001.vtu"));
  EXPECT_TRUE(fs::exists(here / "c.out/frames/00002.png"));
  EXPECT_THAT(text("c.out/report.html"), AllOf(HasSubstr("<svg"), HasSubstr("binding radius")));
}

TEST_F(Molecules, MolarUnitsAreConverted) {
  const Result r = run_case(io::read_file(source_path("examples/particles/binding.toml")), "--frames 0 --time 0.1s");
  ASSERT_EQ(r.status, 0) << r.err;
  // (5000 − c)(4000 − c) = c × 200 nM × 27 fL.
  EXPECT_NEAR(Json::parse(r.out)["particles"]["counts"]["complex"], 1939, 100);
}

TEST_F(Molecules, ARestartOrTheWrittenCaseGivesTheSameResult) {
  ASSERT_EQ(run("random make own.dat --streams 1").status, 0);
  for (const std::string& content : {channel, replaced(channel, "\"0.5\"", "\"0.5 + sin(3*t)/4\""),
                                     channel + R"(particles = { generator = "mt607", table = "own.dat", seed = 8 })"}) {
    ASSERT_EQ(run_case(content, "--out whole --overwrite --threads 2").status, 0);
    ASSERT_EQ(run("run whole/case.toml --out c.out --steps 37 --overwrite --threads 2").status, 0);
    const Result r = run("run c.toml --resume --json --threads 1");
    ASSERT_EQ(r.status, 0) << r.err;
    EXPECT_EQ(Json::parse(r.out)["run"]["resumed_from"], 37);
    expect_same("whole", "c.out");
    ASSERT_EQ(run("run whole/case.toml --out again --overwrite").status, 0);
    expect_same("whole", "again");
  }
  EXPECT_THAT(run("run c.toml --resume --seed 9").err, HasSubstr("differs in its"));
}

TEST_F(Molecules, BadInputNamesThePlaceAndTheRemedy) {
  const std::string release = "[[release]]\nspecies = \"A\"\nparticles = 5\n";
  for (const auto& [from, to, complaint] : std::vector<std::array<std::string, 3>>{
           {"A + B ->", "A + Q ->", R"(c.toml:14: "A + Q -> C" has the unknown species "Q"; add it)"},
           {"A + B -> C", "A + B = C", "has no arrow"},
           {"A + B -> C", "A + B + C -> A", "more than two reactants"},
           {"A + B -> C", "A + B <-> C", "reverse_rate"},
           {"\"1 m^3/s\"", "-1", "c.toml:15: rate cannot be negative"},
           {"1 m^3/s", "1 1/s", "a rate of second order"},
           {"1 m^3/s", "1e9 m^3/s", "too far for the box"},
           {"diffusivity = 1,", "diffusivity = -1,", "c.toml:9"},
           {"particles = 1000", "particles = 3000000000", "give fewer particles"},
           {"[20, 20, 20]", "[20, 20]", "give radius"},
           {"\"periodic\"", "{ type = \"wall\", absorb = { Z = true } }", "unknown species \"Z\""},
           {"\"periodic\"", "\"pressure\"", "without [fluid]"},
           {"end = 20", "end = \"steady\"", "never come to rest"},
           {"[time]", release + "at = [30, 1, 1]\n[time]", "c.toml:17"},
           {"[time]", release + "port = \"lft\"\n[time]", "c.toml:17: there is no port lft"},
           {"[time]", "[particles]\ngenerator = \"mt607\"\ntable = \"c.toml\"\n[time]", "tailrace random make"}}) {
    const Result r = run_case(replaced(reaction, from, to));
    EXPECT_EQ(r.status, 2) << to;
    EXPECT_THAT(r.err, HasSubstr(complaint));
    EXPECT_FALSE(fs::exists(here / "c.out")) << to;
  }
}

TEST_F(Molecules, DoubtfulCasesAreWarnedOf) {
  const auto warnings = [&](const std::string& content, const std::string& arguments) {
    return Json::parse(run_case(content, "--overwrite --frames 0 " + arguments).out)["warnings"].dump();
  };
  const std::string fast = replaced(reaction, "1 m^3/s", "100 m^3/s");
  EXPECT_THAT(warnings(fast, "--dry-run"), HasSubstr("fill over 5%"));
  const std::string on_wall = replaced(reaction, "all = \"periodic\"", "") +
                              "[[release]]\nspecies = \"B\"\nparticles = 1000\nmin = [0, 0, 0]\nmax = [20, 20, 0]";
  EXPECT_THAT(warnings(on_wall, "--steps 1"), HasSubstr("cut by walls"));
  const std::string unsteady = channel + "particles.flow = \"unsteady\"\n";
  EXPECT_THAT(warnings(unsteady + "flow.step = 0.01", "--steps 20"),
              AllOf(HasSubstr("reached Mach"), HasSubstr("in [flow]")));
  EXPECT_THAT(run_case(unsteady + "probe = [{ at = [0.5, 0.5] }]").err, HasSubstr("probe is not recorded"));
  EXPECT_THAT(run_case(replaced(unsteady, "port = \"left\"", "port = \"top\""), "--overwrite").err,
              HasSubstr("nothing flows in through top"));
}

TEST_F(Molecules, APopulationThatOutgrowsItsRoomKeepsItsHistory) {
  const std::string growth = replaced(replaced(reaction, "A + B -> C", "A -> 2 A"), "\"1 m^3/s\"", "2");
  const Result limited = run_case(growth + "[particles]\nlimit = 50000", "--frames 0");
  EXPECT_EQ(limited.status, 3);
  EXPECT_THAT(limited.err, AllOf(HasSubstr("the limit is 50000"), HasSubstr("lower the rates")));
  EXPECT_GT(read_csv(here / "c.out/counts.csv")["A"].back(), 30000);

  if (free_memory(open_device("auto", 1)) > 250'000'000'000) GTEST_SKIP() << "this machine has room for the flood";
  const Result flooded = run_case(reaction + R"(
    [particles]
    generator = "mt607"
    [[release]]
    species = "C"
    particles = 1990000000
    time = 1)",
                                  "--frames 0 --overwrite");
  EXPECT_EQ(flooded.status, 3);
  EXPECT_THAT(flooded.err, AllOf(HasSubstr("of memory"), HasSubstr("has room for")));
  EXPECT_EQ(Json::parse(flooded.out)["status"], "diverged");
}

TEST_F(Molecules, ADryRunDrawsAndEstimates) {
  for (const std::string& content : {reaction, channel}) {
    const Result r = run_case(content, "--dry-run");
    ASSERT_EQ(r.status, 0) << r.err;
    EXPECT_GT(Json::parse(r.out)["estimate"]["seconds"], 0);
    EXPECT_TRUE(fs::remove(here / "c.out/geometry.png"));
    EXPECT_FALSE(fs::exists(here / "c.out/counts.csv"));
  }
}

TEST_F(Molecules, Format1StillOpensWhole) {
  const fs::path sample = source_path("tests/formats/particles-1");
  fs::copy(sample, here / "old", fs::copy_options::recursive);
  const Result resumed = run("run old/case.toml --resume --steps 60 --json");
  ASSERT_EQ(resumed.status, 0) << resumed.err;
  EXPECT_EQ(Json::parse(resumed.out)["run"]["resumed_from"], 25);
  ASSERT_EQ(run("run old/case.toml --out new --steps 60").status, 0);
  expect_same("old", "new");
  const Json now = Json::parse(resumed.out).flatten(),
             then = Json::parse(io::read_file(sample / "summary.json")).flatten();
  for (const auto& [key, value] : then.items()) EXPECT_TRUE(now.contains(key) || key.starts_with("/warnings")) << key;
}

using RandomCommand = Command;

TEST_F(RandomCommand, MakesAndChecksATable) {
  ASSERT_EQ(run("random make t.dat --streams 2").status, 0);
  EXPECT_EQ(text("t.dat"), random::encode_table(random::standard_table().first(2)));
  EXPECT_THAT(run("random make t.dat --streams 1").err, HasSubstr("--overwrite"));
  EXPECT_THAT(run("random check t.dat").out, HasSubstr("2, each with the period"));
  io::write_file(here / "t.dat", text("t.dat") + std::string(16, '\0'));
  const Result r = run("random check t.dat");
  EXPECT_EQ(r.status, 2);
  EXPECT_THAT(r.err, HasSubstr("t.dat: record 2"));
}

TEST_F(RandomCommand, InterleavesStreams) {
  const auto words = [&](const std::string& arguments) {
    const std::string bytes = run("random words --streams 2 --seed 6 --count 3 " + arguments).out;
    std::vector<std::uint32_t> all(bytes.size() / 4);
    std::memcpy(all.data(), bytes.data(), bytes.size());
    return all;
  };
  const auto in_turn = [](auto first, auto second) { return std::vector{first(), second(), first()}; };
  const auto twister = [](int i) { return random::MT607::stream(random::standard_table()[i], 6, i); };
  EXPECT_EQ(words(""), in_turn(random::Philox(6, 0), random::Philox(6, 1)));
  EXPECT_EQ(words("--generator mt607"), in_turn(twister(0), twister(1)));
}

}  // namespace
}  // namespace tailrace::test
