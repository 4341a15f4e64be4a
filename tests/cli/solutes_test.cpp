// Case files with dissolved species, as a user meets them.
#include "support/cases.hpp"
#include "support/mixing.hpp"

namespace tailrace::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class SoluteCommand : public MixingCommand {
 protected:
  void expect_same(const std::string& a, const std::string& b) const {
    EXPECT_EQ(Json::parse(text(a + "/summary.json"))["species"], Json::parse(text(b + "/summary.json"))["species"]);
    EXPECT_EQ(text(a + "/species.csv"), text(b + "/species.csv"));
  }

  const std::string channel = R"toml(
    geometry = { size = [2, 1], cells = 24, solid = [{ name = "post", shape = "sphere", center = [1, 0.45], radius = 0.2 }] }
    fluid = { density = 1, viscosity = "0.1 m^2/s" }
    boundary = { left = { type = "flow_rate", flow_rate = 0.5, concentration = { A = 1 } }, right = "pressure" }
    species = { A.diffusivity = 0.01, B.diffusivity = 0.02 }
    reaction = [{ equation = "A -> B", rate = 0.1, wall = "post" }]
  )toml";
};

TEST_F(SoluteCommand, PassesOnTheWarningsOfAnUnsteadyFlow) {
  io::write_file(here / "c.toml", replaced(channel, "flow_rate = 0.5", "flow_rate = 1e-4") +
                                      "time = { step = 0.05, steps = 2 }\ntransport.flow = \"unsteady\"");
  EXPECT_THAT(run("run c.toml --precision half").err, testing::HasSubstr("half precision is unsuitable"));
}

TEST_F(SoluteCommand, AResumedRunEqualsAnUnbrokenOne) {
  for (const char* flow : {"steady", "unsteady"}) {
    const std::string content = fmt::format(
        "{}time = {{ step = 0.05, steps = 60 }}\noutput = {{ frames = 0, sample_every = 0.25 }}\ntransport.flow = "
        "\"{}\"",
        channel, flow);
    EXPECT_GT(number(solve(content)["species"]["B"]["amount"]), 0.01);
    ASSERT_EQ(run("run c.toml --device cpu --out parts --overwrite --steps 25").status, 0);
    const Result resumed = run("run parts/case.toml --device cpu --resume --steps 60 --threads 1 --json");
    ASSERT_EQ(resumed.status, 0) << resumed.err;
    EXPECT_EQ(Json::parse(resumed.out)["run"]["resumed_from"], 25);
    expect_same("out", "parts");

    io::write_file(here / "c.toml", replaced(content, "0.02", "0.03"));
    EXPECT_THAT(complaint("run c.toml --out parts --resume --steps 70"), HasSubstr("species"));
  }
}

TEST_F(SoluteCommand, ASteadyStateIsWrittenWithItsLinesAndItsCase) {
  const Json first = solve(channel + R"(line = [{ name = "wake", from = [1.3, 0.45], to = [1.9, 0.45] }])");
  const std::vector<double> wake = read_csv(here / "out/lines/wake.csv")["concentration_B"];
  ASSERT_FALSE(wake.empty());
  EXPECT_GT(wake.front(), wake.back());
  EXPECT_THAT(text("out/report.html"), HasSubstr("Conversion"));
  fs::rename(here / "out", here / "first");
  EXPECT_EQ(summary("run first/case.toml")["species"], first["species"]);
  EXPECT_GT(number(summary("run c.toml --dry-run")["estimate"]["seconds"]), 0);
}

TEST_F(SoluteCommand, FaultsAreNamedWithTheirLines) {
  for (const auto& [from, to, words] : std::vector<std::array<std::string, 3>>{
           {"{ A = 1 }", "{ a = 1 }", "unknown species \"a\""},
           {"{ A = 1 }", "1", "must name its species"},
           {"{ A = 1 }", "{ A = \"y - 0.5\" }", "not negative"},
           {"{ A = 1 }", "{ A = \"t\" }", "no steady state"},
           {"B.diffusivity = 0.02", "B.initial = 1", "diffusivity"},
           {"wall = \"post\"", "wall = \"pots\"", "no wall \"pots\""},
           {"rate = 0.1", "rate = \"0.1 1/s\"", "m/s"},
           {"A -> B", "A -> C", "C"},
           {"reaction = [", "release = [{ species = \"A\", at = [1, 0.45], rate = 1 }]\nreaction = [", "no fluid"}}) {
    io::write_file(here / "c.toml", replaced(channel, from, to));
    EXPECT_THAT(complaint("run c.toml"), AllOf(testing::ContainsRegex("c.toml:[0-9]"), HasSubstr(words)));
    EXPECT_FALSE(fs::exists(here / "c.out")) << to;
  }
  io::write_file(here / "c.toml", "geometry = { size = [1, 1], cells = 8 }\nspecies.A.diffusivity = 1");
  EXPECT_THAT(complaint("run c.toml"), HasSubstr("no one steady state"));
}

TEST_F(SoluteCommand, Format1StillOpensWhole) {
  const fs::path sample = source_path("tests/formats/solutes-1");
  fs::copy(sample, here / "old", fs::copy_options::recursive);
  const Result resumed = run("run old/case.toml --resume --steps 30 --json");
  ASSERT_EQ(resumed.status, 0) << resumed.err;
  const Json now = Json::parse(resumed.out), unbroken = summary("run old/case.toml --steps 30");
  EXPECT_EQ(now["run"]["resumed_from"], 10);
  expect_keys_of(sample / "summary.json", now);
  for (const char* name : {"A", "B"})
    EXPECT_NEAR(number(now["species"][name]["amount"]) / number(unbroken["species"][name]["amount"]), 1, 1e-4) << name;
}

}  // namespace
}  // namespace tailrace::test
