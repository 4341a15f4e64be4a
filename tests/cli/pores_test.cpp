#include <csignal>

#include "pores/samples.hpp"
#include "support/backends.hpp"
#include "support/command.hpp"
#include "support/scans.hpp"
#include "tailrace/jobs/pores_job.hpp"

namespace tailrace::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

ByteVolume two_valued(Extent size, const IsPore& is_pore) {
  return make_volume(size, [&](Cell c) { return is_pore(c) ? 255 : 0; });
}

class PoresCommand : public Command {
 protected:
  void save(const std::string& name, Extent size, const IsPore& is_pore) const {
    save_npy(here / name, two_valued(size, is_pore));
  }

  [[nodiscard]] Json summary(const std::string& arguments, int status = 0) const {
    const Result result = run("pores --json --overwrite " + arguments);
    EXPECT_EQ(result.status, status) << result.err;
    return Json::parse(result.out);
  }
  [[nodiscard]] Json figures(const std::string& arguments) const { return without_run(summary(arguments)["pores"]); }

  static Json without_run(Json pores) {
    pores.erase("scan"), pores.erase("seconds");
    for (Json& axis : pores) {
      if (axis.is_object()) axis.erase("tortuosity_seconds"), axis.erase("permeability_seconds");
    }
    return pores;
  }
};

TEST_F(PoresCommand, EveryFormatGivesTheSameAnswersOnTheSameAxes) {
  // Ducts of 5 × 7 along x and 3 × 3 along y, and a lone voxel.
  const Extent size{20, 30, 40};
  const Cell marked{17, 3, 35};
  const ByteVolume volume = two_valued(size, [&](Cell c) {
    return c == marked || (std::abs(c.y - 20) < 3 && std::abs(c.z - 8) < 4) ||
           (std::abs(c.x - 5) < 2 && std::abs(c.z - 25) < 2);
  });
  save_tiff(here / "a.tif", volume), save_slices(here / "b", volume), save_raw(here / "c.raw", volume),
      save_npy(here / "d.npy", volume);
  const Json first = figures("a.tif --voxel 2um");
  for (const char* other : {"b/", "c.raw --shape 20x30x40", "d.npy"})
    EXPECT_EQ(figures(other + std::string(" --voxel 2um")), first) << other;
  EXPECT_NEAR(first["x"]["relative_diffusivity"].get<double>(), 35.0 / 1200, 1e-9);
  EXPECT_NEAR(first["y"]["formation_factor"].get<double>(), 800.0 / 9, 1e-6);
  EXPECT_NEAR(first["x"]["tortuosity"].get<double>(), 971.0 / 700, 1e-9);
  EXPECT_NEAR(first["x"]["connected_tortuosity"].get<double>(), 1, 1e-9);
  EXPECT_NEAR(first["x"]["throat_diameter"].get<double>(), 10e-6, 1e-12);
  EXPECT_EQ(first["z"]["percolates"], false);

  for (const char* folder : {"a.out", "b.out", "c.out", "d.out"}) {
    const std::vector<float> solid = read_vti_array(here / folder / "fields.vti", "solid");
    EXPECT_EQ(std::ranges::count(solid, 0), 971);
    EXPECT_EQ(solid[size.index(marked)], 0);
  }
  EXPECT_EQ(read_vti_array(here / "a.out/fields.vti", "connected")[size.index(marked)], 0);
  const std::vector<float> velocity = read_vti_array(here / "a.out/fields_x.vti", "velocity");
  double mean = 0;
  for (std::size_t i = 0; i < velocity.size(); i += 3) mean += velocity[i] / static_cast<double>(size.count());
  EXPECT_NEAR(1e-3 * mean / first["x"]["permeability"].get<double>(), 1, 1e-3);
  EXPECT_NEAR(read_vti_array(here / "a.out/fields_x.vti", "pressure")[size.index({4, 20, 8})], 15.5 * 2e-6, 1e-9);
  EXPECT_NEAR(read_vti_array(here / "a.out/fields_y.vti", "concentration")[size.index({5, 2, 25})], 27.5 / 30, 1e-6);
  EXPECT_THAT(text("a.out/report.html"),
              AllOf(HasSubstr("<svg"), HasSubstr("data:image/png"), HasSubstr("Definitions")));
}

TEST_F(PoresCommand, APeriodicSlitHasItsTensorsInSquareMetres) {
  save("slit.npy", {4, 128, 4}, [](Cell c) { return c.y >= 50 && c.y < 70; });
  const Json pores = figures("slit.npy --voxel 1um --periodic");
  const double k = pores["x"]["permeability"];
  EXPECT_NEAR(k, 5.21e-12, 0.01e-12);
  EXPECT_NEAR(pores["x"]["permeability_millidarcy"].get<double>(), 5284, 6);
  EXPECT_EQ(pores["permeability_tensor"][1], Json::parse("[0.0, 0.0, 0.0]"));
  EXPECT_EQ(pores["principal_permeability"][2]["direction"], Json::parse("[0.0, 1.0, 0.0]"));
  EXPECT_NEAR(pores["diffusivity_tensor"][2][2].get<double>(), 1e-9 * 20 / 128, 1e-18);
  EXPECT_NEAR(pores["specific_surface"].get<double>(), 2 / 128e-6, 1e-6);

  const Json doubled = figures("slit.npy --voxel 2um --periodic --axes x");
  EXPECT_DOUBLE_EQ(doubled["x"]["permeability"].get<double>(), 4 * k);
  EXPECT_TRUE(doubled["permeability_tensor"][2][2].is_null() && doubled["principal_permeability"].is_null());
}

TEST_F(PoresCommand, TheMainAxisOfADiagonalChannelLiesAlongIt) {
  save("channel.npy", {32, 32}, [](Cell c) { return (c.x - c.y + 37) % 32 < 10; });
  const Json pores = figures("channel.npy --voxel 1um --periodic");
  EXPECT_GT(pores["permeability_tensor"][0][1].get<double>(), 0);
  EXPECT_EQ(pores["permeability_tensor"][0][1], pores["permeability_tensor"][1][0]);
  for (const Json& part : pores["principal_permeability"][0]["direction"])
    EXPECT_NEAR(part.get<double>(), std::sqrt(0.5), 1e-3);
  EXPECT_FALSE(pores.contains("z"));
}

TEST_F(PoresCommand, WhatLetsNothingThroughIsNoFailure) {
  save("blocked.npy", {12, 8, 8}, [](Cell c) { return c.x != 6; });
  save("blind.npy", {12, 8, 8}, [](Cell c) { return c.x < 11 && c.y == 4 && c.z == 4; });
  save("solid.npy", {12, 8, 8}, [](Cell) { return false; });
  for (const char* scan : {"blocked.npy", "blind.npy", "solid.npy", "blind.npy --periodic --peclet 1"}) {
    const Json x = figures(scan + std::string(" --voxel 1um --axes x"))["x"];
    EXPECT_TRUE(x["percolates"] == false && x["permeability"] == 0 && x["tortuosity"].is_null() && x["steps"] == 0)
        << x;
  }
}

TEST_F(PoresCommand, AnEmptyBoxIsADuctOrHoldsNothingBack) {
  save("box.npy", {6, 20, 20}, [](Cell) { return true; });
  const Json sealed = figures("box.npy --voxel 1um --axes x")["x"];
  EXPECT_EQ(sealed["tortuosity"], 1);
  EXPECT_NEAR(sealed["permeability"].get<double>(), 14.058e-12, 0.1e-12);
  const Json open = summary("box.npy --voxel 1um --axes x --periodic");
  EXPECT_TRUE(open["pores"]["x"]["permeability"].is_null());
  EXPECT_THAT(open["warnings"].dump(), HasSubstr("infinite"));
}

TEST_F(PoresCommand, ARunCutShortSaysSoAndTightThroatsAreNamed) {
  save("rock.npy", {20, 20, 20}, speckle(50, 1));
  for (const char* measure : {"tortuosity", "permeability"}) {
    const Json s = summary("rock.npy --voxel 1um --axes y --max-steps 1 --measure " + std::string(measure), 3);
    EXPECT_EQ(s["status"], "not_converged");
    EXPECT_EQ(s["pores"]["y"][measure + std::string("_converged")], false);
    EXPECT_THAT(text("err.txt"), AllOf(HasSubstr("--max-steps"), HasSubstr("under three voxels")));
  }
}

TEST_F(PoresCommand, WarnsOfWhatTheVoxelsDoNotResolve) {
  const auto warnings = [&](const char* options, Extent size, const IsPore& is_pore) {
    save("a.npy", size, is_pore);
    return summary("a.npy --voxel 1um --axes x " + std::string(options))["warnings"].dump();
  };
  const IsPore wide_duct = [](Cell c) { return c.y < 3 && c.z < 3; };
  for (const char* options : {"", "--periodic"}) {
    EXPECT_EQ(warnings(options, {4, 30, 30}, wide_duct), "[]");
    EXPECT_THAT(
        warnings(options, {4, 30, 30}, [&](Cell c) { return wide_duct(c) || (c.y > 3 && c.y % 3 < 2 && c.z % 3 < 2); }),
        HasSubstr("of its power in throats under three voxels"));
  }
  EXPECT_THAT(warnings("", {30, 20}, [](Cell c) { return c.y < 3 || (c.y > 3 && c.x != c.y + 3); }),
              HasSubstr("share an edge"));
  EXPECT_THAT(warnings("--peclet 0.3 --particles 200", {9, 20}, [](Cell c) { return c.y != 5; }),
              HasSubstr("2 separate paths"));
}

TEST_F(PoresCommand, AnInterruptedRunKeepsWhatItHas) {
  save("rock.npy", {40, 40, 40}, speckle(70, 1));
  const pid_t child = start("pores rock.npy --voxel 1um --peclet 100 --particles 100000 --json");
  wait_for("rock.out/fields.vti");
  kill(child, SIGINT);
  EXPECT_EQ(finish(child).status, 130);
  EXPECT_EQ(Json::parse(text("rock.out/summary.json"))["status"], "interrupted");
}

TEST_F(PoresCommand, PhasesConductWherePoresDoNot) {
  save_npy(here / "cell.npy", make_volume({8, 4, 4}, [](Cell c) { return c.y == 0 ? 0 : c.x < 6 ? 1 : 2; }));
  const Json x = figures("cell.npy --voxel 1um --pore 1 --phase 2=0.25 --axes x")["x"];
  EXPECT_TRUE(x["percolates"] == false && x["permeability"] == 0);
  EXPECT_NEAR(x["relative_diffusivity"].get<double>(), 0.75 * 8 / 14, 1e-5);
  EXPECT_NEAR(x["tortuosity"].get<double>(), 6.5 / 8 * 14 / 8, 1e-4);
}

TEST_F(PoresCommand, SeveralScansGiveARowEachThoughOneIsRefused) {
  fs::create_directory(here / "more");
  save("=a.npy", {6, 5, 4}, [](Cell c) { return c.y < 3; });
  save("more/=a.npy", {6, 5, 4}, [](Cell c) { return c.y < 4; });
  const Json s = summary("=a.npy absent.tif more/=a.npy --voxel 1um --axes x", 2);
  EXPECT_EQ(s["scans"][1]["status"], "refused");
  EXPECT_EQ(s["scans"][2]["pores"], Json::parse(text("pores.out/=a_2/summary.json"))["pores"]);
  const std::vector<std::string> rows = lines(text("pores.out/pores.csv"));
  ASSERT_EQ(rows.size(), 4);
  EXPECT_THAT(rows[1], AllOf(StartsWith(R"("'=a.npy",ok,)"), HasSubstr(",6,5,4,1e-06,0.6,")));
  EXPECT_THAT(rows[2], StartsWith(R"("absent.tif",refused,)"));
  EXPECT_THAT(rows[3], HasSubstr(",0.8,"));
  EXPECT_EQ(summary("absent.tif =a.npy --voxel 1um --dry-run", 2)["scans"][1]["pores"]["porosity"], 0.6);
}

TEST_F(PoresCommand, BadInputIsNamedAndLeavesEarlierResults) {
  save("a.npy", {6, 5}, [](Cell c) { return c.y < 3; });
  save_raw(here / "b_4x4x4.raw", two_valued({4, 4, 3}, speckle(50, 1)));
  ASSERT_EQ(run("pores a.npy --measure tortuosity").status, 0);
  for (const auto& [arguments, message] :
       {std::pair{"a.npy", "--voxel: a permeability needs"},
        {"a.out --voxel 1um", "the scan itself"},
        {"a.npy --voxel 5.3", "with its unit"},
        {"a.npy --voxel 1um --axes z", "has one layer"},
        {"a.npy --voxel 1um --axes 0", "not a set of axes"},
        {"a.npy --voxel 1um --measure flow", "choose tortuosity, permeability"},
        {"a.npy --voxel 1um --measure tortuosity --peclet 3", "only on the dispersion"},
        {"a.npy --voxel 1um --phase 7", "VALUES=SHARE"},
        {"a.npy --voxel 1um --tolerance 0", "out of range"},
        {"b_4x4x4.raw --voxel 1um", "48"},
        {"b_4x4x4.raw --voxel 1um", "64"}}) {
    const Result result = run(fmt::format("pores {} --out a.out --overwrite", arguments));
    EXPECT_EQ(result.status, 2) << arguments;
    EXPECT_THAT(result.err, HasSubstr(message));
    EXPECT_TRUE(fs::exists(here / "a.out/summary.json"));
  }
}

TEST_F(PoresCommand, ItsCaseRepeatsIt) {
  save_npy(here / "a.npy", make_volume({14, 12, 5}, [](Cell c) { return c.y % 6 < 4 ? 0 : c.y % 6; }));
  const Json first = figures(
      "a.npy --voxel 3um --pore :0 --phase 4=0.5 --crop 2:,:11 --smooth 0.3 --axes zx --periodic --peclet 20.0,5 "
      "--particles 200 --seed 3 --tolerance 0.5% --max-steps 50000 --diffusivity 2e-9 --no-fields");
  ASSERT_EQ(run("run a.out/case.toml --out again").status, 0);
  EXPECT_EQ(without_run(Json::parse(text("again/summary.json"))["pores"]), first);
  EXPECT_EQ(read_csv(here / "again/dispersion_z.csv").at("peclet"), (std::vector<double>{5, 20}));
  EXPECT_GT(read_csv(here / "again/breakthrough_x.csv").at("peclet_20").back(), 0.9);
  EXPECT_FALSE(fs::exists(here / "again/fields.vti"));
}

TEST_F(PoresCommand, Format1StillOpensWhole) {
  const fs::path stored = source_path("tests/formats/pores-1");
  const Result result = run(fmt::format("run '{}' --json", (stored / "case.toml").string()));
  ASSERT_EQ(result.status, 0) << result.err;
  const Json now = without_run(Json::parse(result.out)["pores"]).flatten();
  const Json then = without_run(Json::parse(io::read_file(stored / "summary.json"))["pores"]).flatten();
  for (const auto& [key, value] : then.items()) {
    ASSERT_TRUE(now.contains(key)) << key;
    if (value.is_null()) continue;
    if (!key.ends_with("porosity") && !key.ends_with("tortuosity") && !key.ends_with("permeability")) continue;
    EXPECT_NEAR(now[key].get<double>(), value.get<double>(), 1e-3 * value.get<double>()) << key;
  }
}

using PoresJob = OnBackend;

TEST_P(PoresJob, MemoryFollowsThePores) {
  const io::ScratchFolder scratch;
  PoresCase c;
  c.voxel = 1e-6, c.axes.emplace(1, 'x'), c.fields = false, c.max_steps = 4,
  c.scans = {source_path("examples/scans/sandstone_96x80x64.raw.gz")};
  const auto measure = [&] { return jobs::run_job(jobs::PoresPlan(c), device, {scratch.path() / "out", true}); };
  const report::PoresSummary rock = measure();
  EXPECT_LT(rock.memory_bytes, 400.0 * static_cast<double>(rock.scans[0].pore_voxels));

  c.scans = {scratch.path() / "hole.npy"};
  save_npy(c.scans[0], two_valued({128, 128, 128}, [](Cell at) { return at.y == 5 && at.z == 5; }));
  EXPECT_LT(measure().memory_bytes, 6 << 21);
}

TEST_P(PoresJob, TheFontainebleauCropGivesItsReferenceValuesInFewSteps) {
  PoresCase c;
  c.scans = {outside_path("inputs/volumes/fontainebleau_crop_200x200x200.raw.gz")};
  if (!fs::exists(c.scans[0])) GTEST_SKIP() << "no " << c.scans[0];
  const io::ScratchFolder scratch;
  c.voxel = 1e-6, c.axes.emplace(1, 'x'), c.fields = false, c.reading.pore = parse_value_set("0", "");
  const auto measure = [&](const char* quantity, bool periodic) {
    c.measure = {quantity}, c.periodic = periodic;
    return jobs::run_job(jobs::PoresPlan(c), device, {scratch.path() / "out", true})
        .scans[0]
        .axes[0]
        .value_or(report::AxisFigures{});
  };
  const report::AxisFigures sealed = measure("tortuosity", false);
  EXPECT_NEAR(sealed.tortuosity.value_or(0) / 28.6277, 1, 1e-4);
  EXPECT_NEAR(sealed.connected_porosity, 0.07519963, 1e-8);
  const report::Response flow = measure("permeability", true).flow.value_or(report::Response{});
  EXPECT_NEAR(flow.column.x / 0.00146133e-12, 1, 1e-3);
  EXPECT_LT(flow.steps, 500);
}

INSTANTIATE_TEST_SUITE_P(, PoresJob, each_device, backend_name);

}  // namespace
}  // namespace tailrace::test
