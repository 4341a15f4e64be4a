// Checkpoints as a user meets them.
#include "support/cases.hpp"
#include "support/command.hpp"

namespace tailrace::test {
namespace {

using testing::HasSubstr;

class Resume : public Command {
 protected:
  Resume() {
    io::write_file(here / "plane.toml", plane);
    io::write_file(here / "space.toml", R"toml(
      geometry = { size = [3, 1, 1], cells = 36, solid = [{ shape = "sphere", center = [1, 0.45, 0.5], radius = 0.2, angular_velocity = 1 }] }
      fluid = { density = 1, viscosity = "0.005 m^2/s" }
      boundary = { left = { type = "flow_rate", flow_rate = "1 + sin(5*t)/4" }, right = "outflow", top = "slip" }
      time.end = 10
      output = { average_from = 0.2, fields_every = 0.5 }
      probe = [{ at = [2, 0.5, 0.5] }])toml");
  }

  void expect_same(const std::string& a, const std::string& b) const {
    for (const char* name :
         {"/fields.vti", "/forces.csv", "/ports.csv", "/energy.csv", "/probes.csv", "/fields.pvd", "/checkpoint.bin"}) {
      EXPECT_TRUE(io::read_file(here / (a + name)) == io::read_file(here / (b + name))) << a << name;
    }
  }

  std::string plane = replaced(io::read_file(source_path("examples/cylinder_2d_steady.toml")), "2.5 mm", "10 mm");
};

TEST_F(Resume, AThousandStepsEqual501ARestartAnd499More) {
  for (const char* flow : {"plane.toml", "space.toml", "plane.toml --precision half", "space.toml --precision half"}) {
    const std::string command = std::string("run ") + flow + " --frames 0 ";
    ASSERT_EQ(run(command + "--steps 1000 --out whole --overwrite").status, 0);
    ASSERT_EQ(run(command + "--steps 501 --out parts --overwrite").status, 0);
    const Result r = run(command + "--steps 1000 --out parts --resume --threads 1 --json");
    ASSERT_EQ(r.status, 0) << r.err;
    EXPECT_EQ(Json::parse(r.out)["run"]["resumed_from"], 501);
    expect_same("whole", "parts");
  }
}

TEST_F(Resume, ALaterEndDoesNotChangeWhatWentBefore) {
  io::write_file(here / "plane.toml", replaced(plane, "pressure = 0", "pressure = \"100 + 0.1*t\""));
  ASSERT_EQ(run("run plane.toml --frames 0 --time 2 --out whole").status, 0);
  ASSERT_EQ(run("run whole/case.toml --time 1 --out parts").status, 0);
  ASSERT_EQ(run("run whole/case.toml --time 2 --out parts --resume").status, 0);
  expect_same("whole", "parts");
  EXPECT_DOUBLE_EQ(read_csv(here / "parts/probes.csv")["probe1_pressure"].at(0), 100);
}

TEST_F(Resume, GoesOnOnTheOtherKindOfDevice) {
  if (!find_backend("cuda")) GTEST_SKIP() << "this machine has no cuda";
  for (const std::string name : {"plane", "space"}) {
    const std::string command = "run " + name + ".toml --frames 0 --json --precision double ";
    const auto drag = [](const Result& r) { return Json::parse(r.out)["flow"]["drag_coefficient"].get<double>(); };
    const double whole = drag(run(command + "--steps 1000 --device cpu --overwrite"));
    ASSERT_EQ(run(command + "--steps 301 --device cpu --overwrite").status, 0);
    ASSERT_EQ(run(command + "--steps 702 --device cuda --resume").status, 0);
    EXPECT_NEAR(drag(run(command + "--steps 1000 --device cpu --resume")), whole, 1e-10 * whole);
  }
}

TEST_F(Resume, ATunnelKeepsItsFramesAndItsMovie) {
  fs::copy(source_path("examples/disc.png"), here / "disc.png");
  const std::string command = "tunnel disc.png --reynolds 100 --resolution 8 --frames 4 ";
  ASSERT_EQ(run(command + "--steps 400").status, 0);
  const std::string first = text("disc.out/frames/00000.png");
  ASSERT_EQ(run("run disc.out/case.toml --steps 800 --resume", "PATH=/nowhere").status, 0);
  EXPECT_EQ(text("disc.out/frames/00000.png"), first);
  EXPECT_EQ(text("disc.out/frames/00005.png"), text("disc.out/vorticity.png"));
  EXPECT_FALSE(fs::exists(here / "disc.out/movie.mp4"));
  EXPECT_GT(text("disc.out/movie.gif").size(), 50000);
}

TEST_F(Resume, ASignalWritesACheckpoint) {
  for (const int signal : {SIGINT, SIGTERM}) {
    fs::remove_all(here / "plane.out");
    const pid_t child = start("run plane.toml --steps 100000000 --frames 0");
    wait_for("plane.out/case.toml");
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    kill(child, signal);
    ASSERT_EQ(finish(child).status, 130);
    const std::string steps =
        " --frames 0 --steps " +
        std::to_string(Json::parse(text("plane.out/summary.json"))["run"]["steps"].get<int>() + 77);
    ASSERT_EQ(run("run plane.toml --resume" + steps).status, 0);
    ASSERT_EQ(run("run plane.toml --out whole --overwrite" + steps).status, 0);
    expect_same("whole", "plane.out");
  }
}

TEST_F(Resume, AKillDuringACheckpointLeavesThePreviousOne) {
  const pid_t child = start("run plane.toml --steps 100000000 --frames 0 --checkpoint-every 1us");
  wait_for("plane.out/checkpoint.bin");
  const fs::path unfinished = io::unfinished(here / "plane.out/checkpoint.bin");
  for (int attempt = 0; attempt < 100000; ++attempt) {
    kill(child, SIGSTOP);
    waitpid(child, nullptr, WUNTRACED);
    if (fs::exists(unfinished)) break;
    kill(child, SIGCONT);
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  kill(child, SIGKILL);
  ASSERT_EQ(finish(child).status, -1);
  ASSERT_TRUE(fs::exists(unfinished));
  const Result r = run("run plane.toml --resume --json --checkpoint-every 1h");
  ASSERT_EQ(r.status, 0) << r.err;
  EXPECT_GT(Json::parse(r.out)["run"]["resumed_from"], 0);
  ASSERT_EQ(run("run plane.toml --out whole").status, 0);
  expect_same("whole", "plane.out");
}

TEST_F(Resume, ADamagedOrMismatchedCheckpointIsRefusedByName) {
  const auto refused = [&](const std::string& arguments) {
    const Result r = run("run plane.toml --resume --steps 200 " + arguments);
    EXPECT_EQ(r.status, 2) << r.err;
    EXPECT_THAT(r.err, HasSubstr("plane.out/checkpoint.bin"));
    return r.err;
  };
  EXPECT_THAT(refused(""), HasSubstr("no checkpoint"));
  ASSERT_EQ(run("run plane.toml --steps 100").status, 0);
  const std::string whole = text("plane.out/checkpoint.bin"), summary = text("plane.out/summary.json");
  EXPECT_THAT(refused("--precision double"), HasSubstr("precision (single there, double here)"));
  EXPECT_THAT(refused("--collision bgk"), HasSubstr("collision (trt there, bgk here)"));
  for (const auto& [from, to, trait] : {std::array{"1e-3", "2e-3", "viscosity"},
                                        {"0.05", "0.0501", "solids"},
                                        {"1.2*", "1.3*", "boundaries"},
                                        {"2.2 m", "2 m", "cells"}}) {
    io::write_file(here / "plane.toml", replaced(plane, from, to));
    EXPECT_THAT(refused(""), HasSubstr(std::string("differs in its ") + trait));
  }
  io::write_file(here / "plane.toml", plane);
  for (const std::size_t at :
       {std::size_t{3}, std::size_t{30}, std::size_t{100}, whole.size() / 2, whole.size() - 200, whole.size() - 2}) {
    std::string damaged = whole;
    damaged[at] ^= 4;
    io::write_file(here / "plane.out/checkpoint.bin", damaged);
    EXPECT_THAT(refused(""), HasSubstr("damaged")) << at;
    io::write_file(here / "plane.out/checkpoint.bin", whole.substr(0, at));
    EXPECT_THAT(refused(""), HasSubstr("damaged")) << at;
  }
  std::string newer = whole;
  newer[20] = 2;
  io::write_file(here / "plane.out/checkpoint.bin", newer);
  EXPECT_THAT(refused(""), HasSubstr("format 2"));
  io::write_file(here / "plane.out/checkpoint.bin", whole);
  EXPECT_THAT(run("run plane.toml --resume --steps 50").err, HasSubstr("past the end"));
  EXPECT_EQ(text("plane.out/summary.json"), summary);
}

TEST_F(Resume, Format1InHalfPrecisionStillOpensWhole) {
  fs::copy(source_path("tests/formats/run-1"), here / "old", fs::copy_options::recursive);
  fs::copy(source_path("tests/formats/checkpoint-1-half.bin"), here / "old/checkpoint.bin",
           fs::copy_options::overwrite_existing);
  const Result resumed = run("run old/case.toml --precision half --resume --steps 110 --json"),
               fresh = run("run old/case.toml --precision half --out new --steps 110 --json");
  ASSERT_EQ(resumed.status, 0) << resumed.err;
  EXPECT_EQ(Json::parse(resumed.out)["run"]["resumed_from"], 101);
  const auto speeds = [&](const std::string& folder) {
    return read_vti_array(here / folder / "fields.vti", "velocity");
  };
  EXPECT_THAT(speeds("old"), testing::Pointwise(testing::FloatNear(0.005F), speeds("new"))) << fresh.err;
}

TEST_F(Resume, Format1StillOpensWhole) {
  fs::copy(source_path("tests/formats/run-1"), here / "old", fs::copy_options::recursive);
  const Result resumed = run("run old/case.toml --resume --steps 300 --json");
  ASSERT_EQ(resumed.status, 0) << resumed.err;
  ASSERT_EQ(run("run old/case.toml --out new --steps 300").status, 0);
  EXPECT_EQ(Json::parse(resumed.out)["run"]["resumed_from"], 101);
  for (const char* table : {"/forces.csv", "/lines/across.csv"}) {
    auto fresh = read_csv(here / (std::string("new") + table));
    for (const auto& [name, values] : read_csv(here / (std::string("old") + table))) {
      double scale = 1;  // another machine wrote the first steps, and rounds differently
      for (const double value : values) scale = std::fmax(scale, std::abs(value));
      EXPECT_THAT(values, testing::Pointwise(testing::NanSensitiveDoubleNear(1e-4 * scale), fresh[name])) << name;
    }
  }
}

}  // namespace
}  // namespace tailrace::test
