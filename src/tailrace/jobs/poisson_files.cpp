#include "tailrace/jobs/poisson_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "tailrace/io/csv.hpp"
#include "tailrace/io/file.hpp"
#include "tailrace/io/npy.hpp"
#include "tailrace/io/vtk.hpp"
#include "tailrace/jobs/poisson_job.hpp"
#include "tailrace/report/page.hpp"

namespace tailrace::jobs {
namespace {

namespace file = simulation::file;

constexpr const char *array_name = "solution.npy", *field_name = "solution.vti", *history_name = "residuals.csv";
constexpr std::array picture_names{"solution_x.png", "solution_y.png", "solution.png"};

std::array<io::Column, 2> columns_of(std::span<const poisson::Solution::Sample> history) {
  std::array<io::Column, 2> columns{{{"iteration", {}}, {"residual", {}}}};
  for (const auto& [iterations, residual] : history) {
    columns[0].values.push_back(static_cast<double>(iterations));
    columns[1].values.push_back(residual);
  }
  return columns;
}

}  // namespace

CellPainter painter_for(const PoissonInput& input) {
  const poisson::Problem& p = input.problem();
  return {p.cells, p.spacing, p.dimensions, input.has_picture()};
}

PoissonFiles::PoissonFiles(const PoissonCase& c, const PoissonInput& input, const std::filesystem::path& folder)
    : case_(c), input_(input), folder_(folder) {
  for (const char* name : {array_name, field_name, history_name, file::summary, file::report, file::description})
    folder_.require_free(name);
  for (const int axis : picture_axes()) folder_.require_free(picture_names[axis]);
}

std::vector<int> PoissonFiles::picture_axes() const {
  return input_.problem().dimensions == 2 ? std::vector{2} : std::vector{2, 1, 0};
}

void PoissonFiles::write_solution(std::span<const double> values, std::span<const poisson::Solution::Sample> history,
                                  int threads) {
  const poisson::Problem& p = input_.problem();
  folder_.remove_earlier_results();
  io::write_npy(folder_.claim(array_name), input_.shape(), values, case_.precision);
  io::write_file(folder_.claim(file::description), to_toml(case_));
  io::write_csv(folder_.claim(history_name), columns_of(history));
  const std::string title = main_input(case_).filename().string();
  for (const int axis : picture_axes())
    io::write_file(folder_.claim(picture_names[axis]),
                   io::encode_png(painter_for(input_).paint(values, axis, title, "solution")));
  const std::vector<float> rounded(values.begin(), values.end());
  const std::array fields{Field{"solution", {View<const float>{rounded.data(), p.cells}}}};
  io::write_vti(folder_.claim(field_name), cpu_device(threads), {p.cells, 1, {}, p.dimensions}, fields, p.spacing);
}

void PoissonFiles::write_summary(const report::PoissonSummary& summary,
                                 std::span<const poisson::Solution::Sample> history) {
  report::Page page(main_input(case_).filename().string(), "The solution of \u2212\u2207\u00b7(k\u2207u) = f");
  page.warnings(summary.warnings);
  page.headlines(headline_rows(summary));
  for (const int axis : picture_axes())
    page.media(folder_.path() / picture_names[axis], "The solution; masked cells are black");
  page.table(detail_rows(summary));
  if (history.size() > 1) {
    auto [iterations, residuals] = columns_of(history);
    for (double& residual : residuals.values) residual = std::log10(std::max(residual, 1e-20));
    page.heading("Convergence");
    page.plot({.x_label = "iteration",
               .y_label = "log\u2081\u2080 of the residual",
               .x = iterations.values,
               .y = residuals.values,
               .shade_from = {},
               .marker = {}});
  }
  io::write_file(folder_.claim(file::report), page.html());
  io::write_file(folder_.claim(file::summary), to_json(summary));
}

}  // namespace tailrace::jobs
