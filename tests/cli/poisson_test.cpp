#include <cmath>

#include "support/backends.hpp"
#include "support/command.hpp"
#include "tailrace/io/npy.hpp"
#include "tailrace/jobs/bench.hpp"

namespace tailrace::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class PoissonCommand : public Command {
 protected:
  void save(const std::string& name, const std::vector<std::int64_t>& shape, double value, double odd_one) const {
    std::int64_t count = 1;
    for (const std::int64_t size : shape) count *= size;
    std::vector<double> values(count, value);
    values[7] = odd_one;
    io::write_npy(here / name, shape, values);
  }
  [[nodiscard]] std::vector<double> solution(const std::string& folder) const {
    return io::read_npy(here / folder / "solution.npy").values;
  }
};

TEST_F(PoissonCommand, WritesEveryFileAndItsCaseRepeatsIt) {
  save("k.npy", {3, 4, 5}, 2, 2);
  const Result result =
      run("poisson --conductivity k.npy --spacing 1mm,2mm,3mm --boundary left=flux:6 --boundary right=robin:1,0.5,2 "
          "--json");
  ASSERT_EQ(result.status, 0) << result.err;
  // The slope is −3 throughout, so u is 3.5 on the right side.
  const io::NpyArray u = io::read_npy(here / "k.out/solution.npy");
  EXPECT_THAT(u.shape, ElementsAre(3, 4, 5));
  EXPECT_NEAR(u.values[6], 3.5 + 3 * 0.0035, 1e-7);
  const Json summary = Json::parse(result.out)["poisson"];
  EXPECT_LT(summary["residual"].get<double>(), 1e-8);
  EXPECT_NEAR(summary["inflow"]["right"].get<double>(), -6 * 0.008 * 0.009, 1e-10);
  EXPECT_EQ(read_csv(here / "k.out/residuals.csv").at("iteration").back(), summary["iterations"].get<double>());
  EXPECT_EQ(read_vti_array(here / "k.out/solution.vti", "solution")[6], static_cast<float>(u.values[6]));
  EXPECT_THAT(text("k.out/solution.vti"), HasSubstr(R"(Origin="0.0005 0.001 0.0015" Spacing="0.001 0.002 0.003")"));
  EXPECT_THAT(text("k.out/report.html"), AllOf(HasSubstr("<svg"), HasSubstr("data:image/png")));
  EXPECT_EQ(run("poisson --conductivity k.npy").status, 2);
  ASSERT_EQ(run("run k.out/case.toml --out again").status, 0);
  EXPECT_EQ(solution("again"), u.values);
}

TEST_F(PoissonCommand, TheExampleHasItsExactValue) {
  ASSERT_EQ(run(fmt::format("run '{}'", source_path("examples/poisson/border.toml").string())).status, 0);
  EXPECT_NEAR(solution("border.out")[256 * 512 + 256], 5.999810690, 1e-8);
}

TEST_F(PoissonCommand, Format1StillOpensWhole) {
  const fs::path stored = source_path("tests/formats/poisson-1");
  const Result result = run(fmt::format("run '{}' --json", (stored / "case.toml").string()));
  ASSERT_EQ(result.status, 0) << result.err;
  const Json now = Json::parse(result.out).flatten(),
             then = Json::parse(io::read_file(stored / "summary.json")).flatten();
  for (const auto& [key, value] : then.items()) EXPECT_TRUE(now.contains(key)) << key;
  for (const char* key : {"/poisson/mean", "/poisson/inflow/left"})
    EXPECT_NEAR(now[key].get<double>() / then[key].get<double>(), 1, 1e-7);
}

TEST_F(PoissonCommand, APictureKeepsItsRowsAndIsSegmented) {
  // The drawing's y points up, so its black band is the file's last four rows.
  save_png(here / "mask.png",
           draw({20, 12}, [](Vec2 p) { return p.y < 4 || (std::floor(p.x) == 9 && std::floor(p.y) == 8); }));
  const std::string common = "poisson --conductivity mask.png --boundary left=fixed:1 right=fixed:0 --json --overwrite";
  EXPECT_EQ(Json::parse(run(common).out)["geometry"]["solid_cells"], 81);
  const Json smoothed = Json::parse(run(common + " --smooth 1 --threshold 0.5").out);
  EXPECT_EQ(smoothed["geometry"]["solid_cells"], 80);
  EXPECT_NEAR(smoothed["poisson"]["inflow"]["left"].get<double>(), 8.0 / 20, 1e-7);
  EXPECT_NEAR(solution("mask.out").front(), 0.975, 1e-7);
  EXPECT_TRUE(std::isnan(solution("mask.out").back()));

  EXPECT_GT(Json::parse(run(common + " --dry-run").out)["estimate"]["steps"], 3);
  EXPECT_TRUE(fs::exists(here / "mask.out/geometry.png") && fs::exists(here / "mask.out/solution.npy"));
}

TEST_F(PoissonCommand, NotConvergingIsStatus3WithTheResidual) {
  for (const char* options : {"--method jacobi --max-iterations 50", "--tolerance 1e-30"}) {
    const Result result =
        run(fmt::format("poisson --shape 40x30 --source 1 --boundary all=fixed:0 --json --overwrite {}", options));
    EXPECT_EQ(result.status, 3);
    const Json summary = Json::parse(result.out);
    EXPECT_EQ(summary["status"], "not_converged");
    EXPECT_THAT(result.err,
                HasSubstr(fmt::format("the residual is {:.3g}", summary["poisson"]["residual"].get<double>())));
    EXPECT_EQ(solution("poisson.out").size(), 1200);
  }
}

TEST_F(PoissonCommand, SaysWhenTheSourceIsIncompatible) {
  const Result gross = run("poisson --shape 8x6 --source 2 --spacing 0.5 --json");
  EXPECT_EQ(gross.status, 3);
  EXPECT_THAT(gross.err, AllOf(HasSubstr("incompatible"), HasSubstr("add up to 24")));
  EXPECT_NEAR(Json::parse(gross.out)["poisson"]["residual"].get<double>(), 1, 1e-6);
  const Result slight = run("poisson --shape 8x6 --boundary left=flux:1 right=flux:-1.001 --overwrite");
  EXPECT_EQ(slight.status, 0);
  EXPECT_THAT(slight.err, HasSubstr("warning: the source is incompatible"));
}

TEST_F(PoissonCommand, AnInterruptionKeepsTheResults) {
  const pid_t child = start("poisson --shape 900x900 --source 1 --boundary all=fixed:0 --method jacobi --device cpu");
  wait_for("poisson.out/.tailrace-files");
  kill(child, SIGINT);
  EXPECT_EQ(finish(child).status, 130);
  EXPECT_EQ(Json::parse(text("poisson.out/summary.json"))["status"], "interrupted");
}

TEST_F(PoissonCommand, BadInputIsRefusedByNameAndWritesNothing) {
  save("f.npy", {4, 5}, 1, 1), save("turned.npy", {5, 4}, 1, 1), save("line.npy", {20}, 1, 1);
  save("nan.npy", {4, 5}, 1, NAN), save("negative.npy", {4, 5}, 1, -1);
  io::write_file(here / "notes.txt", "words");
  io::write_file(here / "typo.toml", "[poisson]\nsorce = 1\n");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"--source f.npy --fixed turned.npy",
       "--fixed turned.npy: the shape (5, 4) does not match (4, 5) of --source f.npy"},
      {"--source nan.npy", "--source nan.npy: the value at [1, 2] is NaN"},
      {"--conductivity negative.npy", "--conductivity negative.npy: the value at [1, 2] is negative"},
      {"--conductivity negative.npy --smooth 2", "is negative"},
      {"--source f.npy --conductivity -3", "--conductivity: the value is negative"},
      {"--source f.npy --conductivity 0", "masks every cell"},
      {"--source line.npy", "not 2D or 3D"},
      {"--source missing.npy", "neither a plain number nor a file"},
      {"--source notes.txt", "not an .npy file"},
      {"--source 1", "--shape"},
      {"--shape 90000x90000x9000", "needs at least"},
      {"--source f.npy --boundary lft=fixed:1", R"(did you mean "left")"},
      {"--source f.npy --boundary left=fixed", "fixed:V"},
      {"--source f.npy --boundary left=fixed:0,5", "one number"},
      {"--source f.npy --boundary left=robin:1,-1,0", "opposite signs"},
      {"--source f.npy --boundary left=periodic right=flux:0", "make both periodic"},
      {"--source f.npy --boundary top=flux:1 top=flux:2", "two rules"},
      {"--source f.npy --boundary front=fixed:1", "2D problem has no front"},
      {"--source f.npy --spacing 1,2,3", "3 values for a 2D problem"},
      {"--source f.npy --spacing 0", "--spacing"},
      {"--source f.npy --tolerance 0", "--tolerance"},
      {"--source f.npy --method sor", "red-black"},
      {"--conductivity f.npy --threshold 128", "runs from 1 to 1"}};
  for (const auto& [options, message] : cases) {
    const Result result = run("poisson --out results " + options);
    EXPECT_EQ(result.status, 2) << options;
    EXPECT_THAT(result.err, HasSubstr(message)) << options;
    EXPECT_FALSE(fs::exists(here / "results")) << options;
  }
  EXPECT_THAT(run("run typo.toml").err, AllOf(HasSubstr("typo.toml:2"), HasSubstr(R"(did you mean "source")")));
}

TEST_F(PoissonCommand, TheStencilExampleGrowsAPattern) {
  const std::string command = fmt::format(
      "'{}' '{}' 1500 >/dev/null", program_path().replace_filename("gray_scott").string(), (here / "p.png").string());
  ASSERT_EQ(std::system(command.c_str()), 0);  // NOLINT(bugprone-command-processor)
  const io::Picture picture = io::decode_picture(text("p.png"), "p.png");
  const auto bright = std::ranges::count_if(picture.pixels, [](const auto& pixel) { return pixel[1] > 140; });
  EXPECT_THAT(static_cast<double>(bright) / static_cast<double>(picture.pixels.size()),
              AllOf(testing::Gt(0.03), testing::Lt(0.6)));
}

using SmallBenchmarks = OnBackend;

TEST_P(SmallBenchmarks, ReportEveryCase) {
  std::vector<report::Measurement> all;
  device.threads = 1;
  const jobs::BenchSettings settings{
      .device = device, .deliver = [&](const report::Measurement& m) { all.push_back(m); }, .shrink = 16};
  jobs::bench_species(settings), jobs::bench_stencil(settings), jobs::bench_poisson(settings);
  ASSERT_EQ(all.size(), 8);
  for (const report::Measurement& m : all) EXPECT_TRUE(m.rate > 0 && m.copy_limit_ratio > 0) << m.case_name;
  EXPECT_THAT(all.back().iterations, AllOf(testing::Gt(4), testing::Lt(10)));

  jobs::bench_random(settings), jobs::bench_particles(settings), jobs::bench_pores(settings);
  jobs::bench_mixer(settings);
  ASSERT_EQ(all.size(), 20);
  for (const report::Measurement& m : all) EXPECT_TRUE(m.rate > 0 && m.copy_limit_ratio > 0) << m.case_name;
}

INSTANTIATE_TEST_SUITE_P(, SmallBenchmarks, each_device, backend_name);

}  // namespace
}  // namespace tailrace::test
