// The command as a user meets it.
#include "support/command.hpp"
#include "tailrace/io/movie.hpp"

namespace tailrace::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Cli : public Command {
 protected:
  Cli() { fs::copy(source_path("examples/disc.png"), here / "disc.png"); }

  [[nodiscard]] std::ptrdiff_t frames() const {
    return std::distance(fs::directory_iterator(here / "disc.out/frames"), {});
  }

  std::string quick = "tunnel disc.png --reynolds 100 --resolution 8 --steps 501 ";
};

TEST_F(Cli, ARunWritesEveryResult) {
  const Result r = run(quick + "--frames 7 --probe -2,0.5 --probe=3m,10cm --json", "PATH=/nowhere");
  ASSERT_EQ(r.status, 0) << r.err;
  EXPECT_EQ(r.out, text("disc.out/summary.json"));
  EXPECT_THAT(r.err,
              AllOf(HasSubstr("Device: "), HasSubstr("Solid: "), HasSubstr("not settled"), Not(HasSubstr("\r"))));
  const Json summary = Json::parse(r.out);
  EXPECT_EQ(summary["status"], "ok");
  EXPECT_EQ(summary["run"]["steps"], 501);
  EXPECT_TRUE(summary["flow"]["strouhal"].is_null());
  EXPECT_EQ(summary["flow"]["probes"][1]["at"], Json::array({3, 0.1}));

  EXPECT_EQ(frames(), 7);
  EXPECT_EQ(text("disc.out/frames/00006.png"), text("disc.out/vorticity.png"));
  EXPECT_TRUE(text("disc.out/movie.gif").starts_with("GIF89a"));
  EXPECT_EQ(lines(text("disc.out/forces.csv")).at(0),
            "time,drag_coefficient,lift_coefficient,body_force_x,body_force_y,body_torque_z");
  EXPECT_EQ(split(lines(text("disc.out/probes.csv")).at(12), ',').size(), 7);
  EXPECT_THAT(text("disc.out/fields.pvd"), HasSubstr(R"(timestep="3.13125" file="fields.vti")"));
  EXPECT_THAT(text("disc.out/report.html"),
              AllOf(HasSubstr("data:image/png"), HasSubstr("<polyline"), Not(HasSubstr("://"))));
  const std::vector<float> solid = read_vti_array(here / "disc.out/fields.vti", "solid");
  EXPECT_EQ(summary["geometry"]["solid_cells"], std::ranges::count(solid, 1));
}

TEST_F(Cli, TheSummaryKeepsEveryKeyOfFormat1) {
  const Json now =
      Json::parse(run("tunnel disc.png --reynolds 100 --resolution 8 --frames 0 --probe 2,0 --json").out).flatten();
  const Json stored = Json::parse(io::read_file(source_path("tests/formats/summary-1.json"))).flatten();
  ASSERT_GT(stored.size(), 40);
  for (const auto& [key, value] : stored.items()) {
    ASSERT_TRUE(now.contains(key)) << key;
    EXPECT_STREQ(now[key].type_name(), value.type_name()) << key;
  }
  EXPECT_THAT(text("disc.out/report.html"), HasSubstr("Spectrum of the lift"));
}

TEST_F(Cli, FfmpegMakesTheMovie) {
  if (!io::find_ffmpeg()) GTEST_SKIP() << "this machine has no ffmpeg";
  ASSERT_EQ(run(quick + "--frames 3").status, 0);
  EXPECT_EQ(text("disc.out/movie.mp4").substr(4, 4), "ftyp");
}

TEST_F(Cli, AFailingFfmpegGivesWayToAGif) {
  io::write_file(here / "ffmpeg", "#!/bin/sh\nexit 1\n");
  fs::permissions(here / "ffmpeg", fs::perms::owner_all);
  const Result r = run(quick + "--frames 3", "PATH=.");
  EXPECT_EQ(r.status, 0);
  EXPECT_THAT(r.err, HasSubstr("the movie is a GIF"));
  EXPECT_TRUE(fs::exists(here / "disc.out/movie.gif") && !fs::exists(here / "disc.out/movie.mp4"));
}

TEST_F(Cli, BadInputGetsOneLineAndStatus2) {
  io::write_file(here / "cut.png", text("disc.png").substr(0, 300));
  io::write_file(here / "empty.png", "");
  save_png(here / "white.png", draw({20, 20}, [](Vec2) { return false; }));
  save_png(here / "black.png", draw({20, 20}, [](Vec2) { return true; }));
  const std::string disc = "tunnel disc.png --reynolds 100 ";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"tunnel absent.png --reynolds 100", "absent.png: no such file"},
      {"tunnel cut.png --reynolds 100", "cut.png: the PNG is truncated"},
      {"tunnel empty.png --reynolds 100", "empty"},
      {"tunnel white.png --reynolds 100", "blank"},
      {"tunnel black.png --reynolds 100", "all dark"},
      {"tunnel white.png --classic", "blank"},
      {"tunnel black.png --classic", "all dark"},
      {"tunnel . --reynolds 100", "folder"},
      {"tunnel disc.png", "give --reynolds"},
      {"tunnel disc.png --reynolds -5", "--reynolds: -5 is out of range"},
      {"tunnel disc.png --reynolds lots", "--reynolds: \"lots\""},
      {"tunnel disc.png --length 3s --speed 1", "wrong dimension"},
      {"tunnel disc.png --length 3 --speed 1 --fluid honey", "air, water"},
      {disc + "--renolds 3", "--renolds"},
      {disc + "--fluid air", "both set the viscosity"},
      {disc + "--classic", "leave out --reynolds"},
      {disc + "--collision mrt", "bgk, trt, filtered, regularized"},
      {disc + "--precision quad", "half, single or double"},
      {disc + "--device cuda:63", "--device cpu"},
      {disc + "--threads 0", "--threads"},
      {disc + "--steps 1.5", "whole number"},
      {disc + "--steps 5 --time 1", "give one of them"},
      {disc + "--blockage 5", "5%"},
      {disc + "--probe 0,0", "inside a solid"},
      {disc + "--probe 0,99", "outside the grid"},
      {disc + "--probe 1,2,3", "X,Y"},
      {disc + "--out disc.png", "is a file"},
      {disc + "--resolution 100000", "of memory"},
      {disc + "--resolution 1e9", "of memory"},
      {"bench flow9d", "flow2d"},
      {"tunel", "tunel"},
      {"", "name a command"},
  };
  for (const auto& [arguments, cause] : cases) {
    const Result r = run(arguments);
    EXPECT_EQ(r.status, 2) << arguments;
    EXPECT_THAT(lines(r.err), testing::ElementsAre(HasSubstr(cause))) << arguments;
    EXPECT_EQ(r.out, "") << arguments;
    EXPECT_FALSE(fs::exists(here / "disc.out")) << arguments;
  }
}

TEST_F(Cli, DivergenceNamesTheStepThePlaceAndTheRemedy) {
  const Result r = run("tunnel disc.png --reynolds 1e6 --resolution 10 --collision bgk --frames 0 --json");
  EXPECT_EQ(r.status, 3);
  EXPECT_THAT(lines(r.err).back(),
              testing::ContainsRegex("step [0-9]+ near x = -?[01][.0-9]* m, y = .*--collision regularized"));
  const Json summary = Json::parse(r.out);
  EXPECT_EQ(summary["status"], "diverged");
  EXPECT_TRUE(summary["flow"]["drag_coefficient"].is_null());
  EXPECT_THAT(text("disc.out/report.html"), HasSubstr("diverged"));
}

TEST_F(Cli, CtrlCLeavesValidResults) {
  const pid_t child = start("tunnel disc.png --reynolds 100 --resolution 8 --steps 50000000 --frames 100000");
  wait_for("disc.out/frames/00001.png");
  kill(-child, SIGINT);
  EXPECT_EQ(finish(child).status, 130);
  const Json summary = Json::parse(text("disc.out/summary.json"));
  EXPECT_EQ(summary["status"], "interrupted");
  EXPECT_EQ(frames(), summary["run"]["steps"].get<int>() / 500);
  EXPECT_GT(summary["flow"]["drag_coefficient"], 0);
  EXPECT_EQ(read_vti_array(here / "disc.out/fields.vti", "pressure").size(), 264 * 160);
  EXPECT_TRUE(fs::exists(here / (io::find_ffmpeg() ? "disc.out/movie.mp4" : "disc.out/movie.gif")));
  EXPECT_TRUE(text("disc.out/report.html").ends_with("</html>\n"));
}

TEST_F(Cli, ResultsAreReplacedOnlyWhenAsked) {
  ASSERT_EQ(run(quick + "--dry-run").status, 0);
  ASSERT_EQ(run(quick + "--frames 3").status, 0);
  const std::string first = text("disc.out/summary.json");
  io::write_file(here / "disc.out/notes.txt", "mine");
  EXPECT_EQ(run(quick).status, 2);
  EXPECT_EQ(run(quick + "--overwrite --probe 0,0").status, 2);
  EXPECT_EQ(run(quick + "--overwrite --dry-run").status, 0);
  EXPECT_EQ(text("disc.out/summary.json"), first);
  EXPECT_EQ(run(quick + "--overwrite --frames 2").status, 0);
  EXPECT_EQ(frames(), 2);
  EXPECT_EQ(text("disc.out/notes.txt"), "mine");
}

TEST_F(Cli, ARunRepeatsBitForBitOnAnyNumberOfThreads) {
  ASSERT_EQ(run(quick + "--frames 0 --threads 1 --out a").status, 0);
  ASSERT_EQ(run(quick + "--frames 4 --threads 3 --out b").status, 0);
  EXPECT_EQ(text("a/forces.csv"), text("b/forces.csv"));
  EXPECT_TRUE(text("a/fields.vti") == text("b/fields.vti"));
}

TEST_F(Cli, ADryRunDrawsAndEstimates) {
  const Result r = run("tunnel disc.png --reynolds 100 --dry-run");
  EXPECT_EQ(r.status, 0);
  EXPECT_THAT(r.out, AllOf(HasSubstr("990 \u00d7 600 cells"), HasSubstr("50 MB"), HasSubstr("Estimated time")));
  EXPECT_TRUE(io::is_picture(text("disc.out/geometry.png")));
  EXPECT_FALSE(fs::exists(here / "disc.out/summary.json"));
}

TEST_F(Cli, AFullStandardOutputIsStatus1) {
  fs::create_symlink("/dev/full", here / "out.txt");
  int status = 0;
  waitpid(start("info"), &status, 0);
  EXPECT_EQ(WEXITSTATUS(status), 1);
  EXPECT_THAT(text("err.txt"), HasSubstr("standard output"));
}

TEST_F(Cli, InfoAndHelpDescribeTheProgram) {
  EXPECT_THAT(run("info").out, AllOf(HasSubstr("Tailrace 0."), HasSubstr("cpu"), HasSubstr("cuda")));
  EXPECT_THAT(run("tunnel --help").out, HasSubstr("--reynolds"));
}

TEST_F(Cli, EveryCommandInTheDocsCanBeLaidOut) {
  fs::create_directory_symlink(source_path("examples"), here / "examples");
  int commands = 0;
  for (const char* page :
       {"README.md", "docs/cases.md", "docs/mixer.md", "docs/particles.md", "docs/solutes.md", "docs/poisson.md",
        "docs/pores.md", "docs/species.md", "docs/tunnel.md", "docs/validation.md"}) {
    for (const std::string& line : lines(io::read_file(source_path(page)))) {
      if (!line.starts_with("build/tailrace ") || line.starts_with("build/tailrace info")) continue;
      const Result r = run(line.substr(line.find(' '), line.find('#') - line.find(' ')) + " --dry-run");
      EXPECT_EQ(r.status, 0) << line << '\n' << r.err;
      ++commands;
    }
  }
  EXPECT_GE(commands, 6);
}

}  // namespace
}  // namespace tailrace::test
