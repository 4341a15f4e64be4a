#include "tailrace/case/case_file.hpp"

#include "support/cases.hpp"

namespace tailrace::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class CaseFile : public testing::Test {
 protected:
  Case load(const fs::path& file) { return read_case(open_case_file(file), file, remarks); }

  Case read(const std::string& text) {
    io::write_file(path, text);
    return load(path);
  }

  /// What reading it, or setting it up, is refused with.
  std::string refused(const std::string& text) {
    return refusal([&] { const simulation::Simulation simulation(read(text), cpu_device(1)); });
  }

  io::ScratchFolder scratch;
  fs::path path = scratch.path() / "a.toml";
  Remarks remarks;
  std::string valid = R"([geometry]
size = ["2 m", "1 m"]
cell = "5 cm"
[[geometry.solid]]
shape = "sphere"
center = [0.5, 0.5]
radius = 0.2
[fluid]
density = "1 kg/m^3"
viscosity = "1e-2 m^2/s"
[boundary]
left = { type = "velocity", velocity = ["y", 0] }
right = { type = "pressure", pressure = 0 }
[time]
end = "steady"
[[probe]]
at = [1, 0.5]
)";
};

TEST_F(CaseFile, EachFaultIsNamedWithItsLineAndRemedy) {
  struct Fault {
    const char *from, *to;
    int line;
    const char* remedy;
  };
  const std::vector<Fault> faults{
      {"viscosity =", "viscosty =", 10, "did you mean \"viscosity\"?"},
      {"viscosity =", "dynamic_viscosity =", 10, "did you mean \"viscosity\"?"},
      {"[boundary]", "[boundaries]", 11, "did you mean \"boundary\"?"},
      {"radius", "colour", 7, "choose from radius, name"},
      {"\"sphere\"", "\"spere\"", 5, "did you mean \"sphere\"?"},
      {"right =", "rigth =", 13, "did you mean \"right\"?"},
      {"right =", "front =", 13, "no such side"},
      {"right =", "right2 =", 13, "the ports are left1, right1"},
      {"\"1e-2 m^2/s\"", "1e-2", 10, R"("0.01 m^2/s" or "0.01 Pa s")"},
      {"\"1e-2 m^2/s\"", "\"1e-2\"", 10, "needs its unit"},
      {"1e-2 m^2/s", "1e-2 m/s", 10, "wrong dimension"},
      {"1e-2 m^2/s", "-1 m^2/s", 10, "above zero"},
      {"density = \"1 kg/m^3\"", "name = \"water\"", 10, "contradicts"},
      {"density = \"1 kg/m^3\"", "", 8, "lacks density"},
      {"\"5 cm\"", "5 cm", 3, "go in quotes"},
      {"5 cm", "5 s", 3, "wrong dimension"},
      {"5 cm", "5 cn", 3, "unknown unit \"cn\""},
      {"[[geometry.solid]]", "[[solid]]", 4, "write [[geometry.solid]]"},
      {"\"sphere\"\ncenter = [0.5, 0.5]\nradius = 0.2", "\"polygon\"\npoints = [[0.4, -1], [0.9, 2]]", 11,
       "no way out"},
      {"5 cm", "0,05", 3, "decimals take a point"},
      {"5 cm", "5 km", 3, "smaller cell"},
      {"5 cm", "x", 3, "fixed value"},
      {"0.2\n", "nan\n", 7, "must be a length"},
      {"0.2\n", "9\n", 4, "every cell is solid"},
      {"[0.5, 0.5]", "[0.5, 0.5, 0.5]", 6, "needs 2 values"},
      {"radius = 0.2", "radius = 0.7", 12, "no fluid touches"},
      {"[0.5, 0.5]\nradius = 0.2", "[1.2, 0.5]\nradius = 0.6", 12, "no way out"},
      {"\"sphere\"\ncenter = [0.5, 0.5]\nradius = 0.2",
       "\"box\"\nmin = [0.3, 0.3]\nmax = [0.7, 0.7]\nangular_velocity = 1", 4, "revolution"},
      {"\"sphere\"\ncenter = [0.5, 0.5]\nradius = 0.2", "\"file\"\nfile = \"absent.stl\"", 6, "no such file"},
      {"\"y\"", "\"y*(1-\"", 12, "formula in x, y, z and t"},
      {"\"y\"", "\"r\"", 12, "formula in x, y, z and t"},
      {"\"y\"", "\"y=1\"", 12, "compare with =="},
      {"\"y\"", "\"y**2\"", 12, "with ^"},
      {"\"y\"", "\"sqrt(-y)\"", 12, "not finite"},
      {"\"y\"", "\"y*t\"", 14, "give end a time"},
      {"type = \"velocity\"", "type = \"wall\"", 12, "can only slide"},
      {"type = \"velocity\"", "type = \"pressure\"", 12, "contradicts the type"},
      {"type = \"pressure\", pressure = 0", "type = \"periodic\"", 13, "make both periodic"},
      {"type = \"pressure\", pressure = 0", "type = \"wall\"", 12, "no way out"},
      {R"("velocity", velocity = ["y", 0])", R"("flow_rate", flow_rate = "1 L/s")", 12, "per depth"},
      {"\"steady\"", "\"stedy\"", 15, "did you mean \"steady\"?"},
      {"\"steady\"", "\"steady\"\nsteps = 5", 15, "contradicts steps"},
      {"\"steady\"", "\"steady\"\nstep = 1", 14, "cells a step"},
      {"[1, 0.5]", "[0.5, 0.5]", 17, "inside a solid"},
      {"[1, 0.5]", "[3, 0.5]", 17, "outside the grid"},
      {"[geometry]", "format = 2\n[geometry]", 1, "newer"},
      {"[time]", "[flow]\nlattice = \"D3Q19\"\n[time]", 15, "D2Q9"},
      {"[time]", "[initial]\npressure = \"x > 1.9 ? 1/0 : 0\"\n[time]", 14, "not finite"},
  };
  EXPECT_EQ(refused(valid), "accepted");
  for (const auto& [from, to, line, remedy] : faults) {
    EXPECT_THAT(refused(replaced(valid, from, to)),
                AllOf(HasSubstr("a.toml:" + std::to_string(line) + ": "), HasSubstr(remedy)))
        << to;
  }
}

TEST_F(CaseFile, AViscosityIsKinematicOrDynamicByItsUnit) {
  const std::string heavy = replaced(valid, "1 kg/m^3", "800 kg/m^3");
  EXPECT_DOUBLE_EQ(read(heavy).fluid.viscosity, 1e-2);
  EXPECT_DOUBLE_EQ(read(replaced(heavy, "1e-2 m^2/s", "8 Pa s")).fluid.viscosity, 1e-2);
}

TEST_F(CaseFile, ASizeThatIsNoWholeNumberOfCellsIsRoundedAloud) {
  EXPECT_EQ(read(replaced(valid, "2 m", "2.02 m")).grid.cells.x, 40);
  EXPECT_THAT(remarks.warnings, testing::ElementsAre(HasSubstr("becomes 2 \u00d7 1 m")));
}

TEST_F(CaseFile, WhatIsSeldomMeantIsWarnedOf) {
  const auto warnings = [&](const std::string& text) {
    return simulation::Simulation(read(text), cpu_device(1)).warnings();
  };
  const auto one_with = [](const char* words) { return testing::ElementsAre(HasSubstr(words)); };
  EXPECT_THAT(warnings(valid), testing::IsEmpty());
  EXPECT_THAT(warnings(replaced(valid, "[0.5, 0.5]", "[5, 5]")), one_with("does not touch"));
  EXPECT_THAT(warnings(valid + "[flow]\nacceleration = [0, -1]"), one_with("hydrostatic"));
  EXPECT_THAT(warnings(replaced(replaced(valid, "[0.5, 0.5]", "[0.5, 0]"), "[time]", "all = \"periodic\"\n[time]")),
              one_with("cut off"));
  EXPECT_THAT(warnings(replaced(replaced(valid, "[0.5, 0.5]", "[0, 0.5]"), R"("velocity", velocity = ["y", 0])",
                                "\"flow_rate\", flow_rate = 1")),
              one_with("each gets"));
  EXPECT_THAT(warnings(replaced(replaced(valid, "\"y\"", "\"sin(50*t)\""), "\"steady\"", "1\nstep = 1e-3")),
              one_with("too slow"));
}

TEST_F(CaseFile, EveryExampleIsWrittenAsItIsRead) {
  int examples = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(source_path("examples"))) {
    if (entry.path().extension() != ".toml") continue;
    const Case c = load(entry.path());
    fs::create_directories(scratch.path() / "shapes");
    for (const Solid& solid : c.solids) {
      if (const auto* file = std::get_if<Solid::File>(&solid.form))
        io::write_file(scratch.path() / copy_name(solid, *file), *file->bytes);
    }
    EXPECT_EQ(to_toml(read(to_toml(c))), to_toml(c)) << entry.path();
    ++examples;
  }
  EXPECT_GE(examples, 10);
  EXPECT_THAT(remarks.warnings, testing::IsEmpty());
}

TEST_F(CaseFile, Format1StillOpensWhole) {
  const fs::path stored = source_path("tests/formats/run-1/case.toml");
  const std::vector<std::string> now = lines(to_toml(load(stored)));
  EXPECT_THAT(now, testing::IsSupersetOf(lines(io::read_file(stored))));
}

}  // namespace
}  // namespace tailrace::test
