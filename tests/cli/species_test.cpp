#include "support/command.hpp"
#include "support/foam.hpp"
#include "tailrace/case/foam/clock.hpp"

namespace tailrace::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class SpeciesCommand : public Command {
 protected:
  /// A fresh copy, in the folder "case".
  void use(const std::string& name) {
    fs::remove_all(folder);
    name == "titration" ? fs::copy(source_path("examples/titration"), folder, fs::copy_options::recursive)
                        : fs::rename(unpack(name, here), folder);
    for (const foam::TimeFolder& time : foam::time_folders(folder)) {
      if (time.time > 0) fs::remove_all(folder / time.name);
    }
  }
  [[nodiscard]] std::vector<std::string> times() const {
    std::vector<std::string> names;
    for (const foam::TimeFolder& time : foam::time_folders(folder)) names.push_back(time.name);
    return names;
  }
  [[nodiscard]] std::vector<double> latest(const std::string& field) const {
    return stored_values(folder / times().back() / field, mesh_of(folder));
  }

  fs::path folder = here / "case";
};

TEST_F(SpeciesCommand, TheExampleBalancesAndReports) {
  use("titration");
  append(folder / "system/controlDict", "deltaT 1; endTime 30; writeInterval 15;");
  const Result r = run("species case/ --json --vtu");
  ASSERT_EQ(r.status, 0) << r.err;
  const Json summary = Json::parse(r.out), &species = summary["species"];
  EXPECT_EQ(summary, Json::parse(text("case.out/summary.json")));
  EXPECT_EQ(summary["run"]["time_folders"], Json({"15", "30"}));
  EXPECT_NEAR(summary["geometry"]["fluid_volume"], 1.2e-8, 1e-20);
  // Half the flow brings 1 kmol/m³ of each; a little more diffuses in and out by the inlets.
  const double salt = species["salt"]["outlet_mean"].get<double>() / 53.5;
  EXPECT_NEAR(species["acid"]["outlet_mean"].get<double>() / 36.5 + salt, 0.5e-3, 5e-6);
  EXPECT_NEAR(species["base"]["outlet_mean"].get<double>() / 17 + salt, 0.5e-3, 5e-6);
  EXPECT_GT(salt, 0.9e-4);
  EXPECT_TRUE(species["water"]["final_residual"].is_null());
  EXPECT_EQ(read_csv(here / "case.out/residuals.csv").at("residual_salt").size(), 30U);
  EXPECT_THAT(text("case.out/fields.pvd"), HasSubstr(R"(timestep="30" file="fields/00001.vtu")"));
  EXPECT_THAT(text("case.out/report.html"), HasSubstr("salt in a cut"));

  // The acid enters below, so it is bright there and dark above.
  const io::Picture picture = io::decode_picture(text("case.out/species_1.png"), "");
  EXPECT_GT(picture.pixels[picture.size.index({640, 480})][1], picture.pixels[picture.size.index({640, 140})][1] + 100);
}

TEST_F(SpeciesCommand, WhatCannotBeRunIsRefusedBeforeAnyStep) {
  struct Fault {
    const char *file, *text, *message;
  };
  const std::vector<Fault> faults{
      {"0/acid", "boundaryField { walls { type totalFlowRateAdvectiveDiffusive; } }",
       "\"totalFlowRateAdvectiveDiffusive\" is not supported"},
      {"0/acid", "boundaryField { walls { type codedFixedValue; value uniform 0; } }", "codedFixedValue is code"},
      {"0/acid", "boundaryField { walls { type calculated; value uniform 0; } }", "only the inert species"},
      {"0/acid", "boundaryField { walls { type uniformFixedValue; uniformValue table ((0 1)); } }",
       "the function \"table\""},
      {"0/acid", "boundaryField { walls { type wedge; } }", "does not suit the patch walls"},
      {"0/acid", "boundaryField { walls { type fixedValue; } }", "\"value\" is missing"},
      {"0/acid", "internalField nonuniform List<scalar> 2(0 0);", "holds 2 values, but the mesh needs 1536"},
      {"0/acid", "internalField #codeStream { };", "#codeStream"},
      {"0/U", "boundaryField { walls { type rotatingWallVelocity; } }", "\"rotatingWallVelocity\" is not supported"},
      {"0/U", "boundaryField { walls { type partialSlip; value uniform (0 0 0); } }",
       "\"partialSlip\" is not supported"},
      {"0/U", "dimensions [mm/s];", "convert the values"},
      {"0/acid", "referenceLevel 0.1;", "referenceLevel: this entry is not supported"},
      {"system/fvSchemes", "ddtSchemes { default backward; }", "not supported with reactions"},
      {"system/fvSchemes", "ddtSchemes { default steadyState; }", "not supported with reactions"},
      {"0/rho", "internalField uniform 0;", "give values above 0"},
      {"0/alpha", "dimensions [0 2 -1 0 0 0 0];", "needs [1 -1 -1 0 0 0 0]"},
      {"system/fvSchemes", "divSchemes { div(phi,Yi_h) Gauss QUICK; }", "\"QUICK\" in the scheme"},
      {"system/fvSchemes", "divSchemes { div(phi,Yi_h) Gauss limitedLinear; }", "incomplete"},
      {"system/fvSchemes", "ddtSchemes { default CrankNicolson 0.9; }", "\"CrankNicolson\""},
      {"system/fvSchemes", "gradSchemes { grad(water) cellLimited Gauss linear 1; }", "\"cellLimited\""},
      {"system/fvSchemes", "laplacianSchemes { laplacian(DEff,base) Gauss linear corrected; }", "give them the same"},
      {"system/fvSolution", "solvers { Yi { tolerance 1,5e-6; } }", "decimals take a point"},
      {"system/controlDict", "startTime 3;", "no folder for the time 3"},
      {"system/controlDict", "deltaT 0;", "above 0"},
      {"system/controlDict", "writeControl runtime;", "did you mean \"runTime\""},
      {"constant/fvOptions", "heater { type scalarSemiImplicitSource; }",
       "\"scalarSemiImplicitSource\" is not supported"},
      {"constant/speciesProperties", "inertSpecie watter;", "did you mean \"water\""},
      {"constant/speciesProperties", "reactions { neutralization { reaction \"2acid + base = salt\"; } }",
       "turns 90 kg into 53.5 kg"},
      {"constant/speciesProperties", "reactions { neutralization { reaction \"acid + bass = salt\"; } }",
       "did you mean \"base\""},
      {"constant/speciesProperties", "reactions { neutralization { type reversibleArrhenius; } }",
       "\"reversibleArrhenius\" is not supported"},
      {"constant/speciesProperties", "reactions { neutralization { Ea 5; } }", "Ea: this entry is not supported"}};
  for (const auto& [file, change, message] : faults) {
    use("titration");
    append(folder / file, change);
    const Result r = run("species case --device cpu");
    EXPECT_EQ(r.status, 2) << change;
    EXPECT_THAT(r.err, HasSubstr(message));
    if (!std::string_view(message).ends_with("missing")) {
      EXPECT_THAT(r.err, HasSubstr(fmt::format("case/{}:{}: ", file, std::ranges::count(text(folder / file), '\n'))));
    }
    EXPECT_THAT(times(), ElementsAre("0"));
    EXPECT_FALSE(fs::exists(here / "case.out"));
  }
  EXPECT_THAT(run("species nowhere").err, HasSubstr("no such folder"));
}

TEST_F(SpeciesCommand, EarlierResultsStayUnlessOverwritten) {
  use("e_ascii");
  fs::create_directory(folder / "0.001");
  io::write_file(folder / "0.001/H2.gz", "earlier"), io::write_file(folder / "0.001/p", "not ours");
  const Result refused = run("species case");
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("case/0.001: this time folder exists already; give --overwrite"));
  EXPECT_EQ(run("species case --dry-run").status, 0);
  EXPECT_EQ(text("case/0.001/H2.gz"), "earlier");

  append(folder / "system/controlDict", "writeInterval 1; purgeWrite 1; endTime 0.0012;");
  EXPECT_EQ(run("species case --overwrite").status, 0);
  EXPECT_THAT(times(), ElementsAre("0", "0.001", "0.0012"));
  EXPECT_FALSE(fs::exists(folder / "0.001/H2.gz"));
  EXPECT_EQ(text("case/0.001/p"), "not ours");
  EXPECT_LT(largest_difference(stored_values(folder / "0.001/H2", mesh_of(folder)),
                               stored_values(folder / "expected/final/H2", mesh_of(folder))),
            1e-10);
}

TEST_F(SpeciesCommand, ARunInTwoPartsEqualsOneInOne) {
  for (const auto& [name, field] : {std::pair{"scalar_backward", "T"},
                                    {"species_backward", "H2"},
                                    {"species_symmetry", "H2"},
                                    {"a_unityLewis", "O2"}}) {
    use(name);
    const foam::Entry control = foam::File(folder / "system/controlDict", folder).dictionary();
    append(folder / "system/controlDict",
           fmt::format("writeControl timeStep; writeInterval 1; endTime {};", 2 * control.at("deltaT").number()));
    ASSERT_EQ(run("species case").status, 0);
    append(folder / "system/controlDict", fmt::format("endTime {};", control.at("endTime").number()));
    const Result r = run("species case --resume --json");
    ASSERT_EQ(r.status, 0) << r.err;
    EXPECT_GT(Json::parse(r.out)["run"]["start_time"], 0);
    EXPECT_LT(largest_difference(latest(field), stored_values(folder / "expected/final" / field, mesh_of(folder))),
              1e-10)
        << name;
  }
  EXPECT_TRUE(fs::exists(here / "case.8.out/report.html"));
}

TEST_F(SpeciesCommand, AResumedRunWritesAtTheTimesOfAnUnbrokenOne) {
  use("e_ascii");
  append(folder / "system/controlDict", "deltaT 0.01; writeControl runTime; writeInterval 0.05; endTime 0.05;");
  ASSERT_EQ(run("species case").status, 0);
  append(folder / "system/controlDict", "writeInterval 0.04; endTime 0.12;");
  ASSERT_EQ(run("species case --resume").status, 0);
  EXPECT_EQ(times(), (std::vector<std::string>{"0", "0.05", "0.08", "0.12"}));
}

TEST_F(SpeciesCommand, TheFirstSummaryKeepsItsKeys) {
  use("e_ascii");
  const Json now = Json::parse(run("species case --json").out).flatten();
  const Json stored = Json::parse(io::read_file(source_path("tests/formats/species-summary-1.json"))).flatten();
  for (const auto& [key, value] : stored.items()) {
    ASSERT_TRUE(now.contains(key)) << key;
    EXPECT_EQ(now[key].is_number(), value.is_number()) << key;
  }
  EXPECT_NEAR(now["/species/O2/mean"].get<double>(), stored["/species/O2/mean"].get<double>(), 1e-12);
}

TEST_F(SpeciesCommand, AnInterruptionWritesTheTimeReached) {
  use("e_ascii");
  append(folder / "system/controlDict", "endTime 1000; writeInterval 1000;");
  const pid_t child = start("species case --json");
  wait_for("case/0.2");
  kill(child, SIGINT);
  const Result r = finish(child);
  ASSERT_EQ(r.status, 130) << r.err;
  EXPECT_NEAR(std::stod(times().back()), Json::parse(r.out)["run"]["time"].get<double>(), 1e-7);
}

TEST_F(SpeciesCommand, WhatDidNotConvergeSaysSo) {
  const auto outcome = [&](const char* name, const char* file, const char* change) {
    use(name);
    append(folder / file, change);
    const Result r = run("species case --json --overwrite");
    return fmt::format("{} {} {}", r.status, Json::parse(r.out)["status"].get<std::string>(), r.err);
  };
  EXPECT_THAT(outcome("e_ascii", "system/fvSolution", "solvers { Yi { maxIter 1; } }"),
              testing::AllOf(HasSubstr("3 not_converged"), HasSubstr("raise maxIter")));
  EXPECT_THAT(outcome("scalar_steadyControl", "system/controlDict", "endTime 3;"),
              testing::AllOf(HasSubstr("3 not_converged"), HasSubstr("residualControl is not met")));
  EXPECT_THAT(outcome("scalar_linear", "0/T", "internalField uniform 1e308;"), HasSubstr("3 diverged"));
  EXPECT_THAT(times(), ElementsAre("0"));
  EXPECT_THAT(
      outcome("e_ascii", "system/controlDict", "writeInterval 3; functions { #includeFunc residuals(p, U) }"),
      testing::AllOf(HasSubstr("0 ok"), HasSubstr("was not written"), HasSubstr("function objects are not run")));
}

TEST_F(SpeciesCommand, TheScalarsCaseMayBeWrittenInOtherWays) {
  std::vector<double> first;
  for (const auto& [diffusivity, value] :
       {std::pair{"DT 0.02;", "fixedValue; value uniform 1"},
        {"DT DT [0 2 -1 0 0 0 0] 0.02;", "uniformFixedValue; uniformValue constant 1"},
        {"DT 200 [cm^2/s];", "uniformFixedValue; uniformValue { type constant; value 1.0; }"},
        {"DT [m^2 s^-1] 0.02;", "uniformFixedValue; uniformValue 1"}}) {
    use("scalar_linear");
    fs::remove(folder / "constant/transportProperties");
    append(folder / "constant/physicalProperties", diffusivity);
    append(folder / "0/T",
           fmt::format("boundaryField {{ {} {{ type {}; }} }}", mesh_of(folder).patches[0].name, value));
    const Result r = run("species case");
    ASSERT_EQ(r.status, 0) << r.err;
    if (first.empty()) first = latest("T");
    EXPECT_LT(largest_difference(latest("T"), first), 1e-13) << diffusivity;
  }
}

}  // namespace
}  // namespace tailrace::test
