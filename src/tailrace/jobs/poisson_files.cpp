#include "tailrace/jobs/poisson_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "tailrace/compute/arrays.hpp"
#include "tailrace/io/csv.hpp"
#include "tailrace/io/npy.hpp"
#include "tailrace/io/vtk.hpp"
#include "tailrace/jobs/poisson_job.hpp"
#include "tailrace/report/page.hpp"

namespace tailrace::jobs {
namespace {

namespace file = simulation::file;

constexpr const char *array_name = "solution.npy", *field_name = "solution.vti", *history_name = "residuals.csv";
constexpr std::array picture_names{"solution_x.png", "solution_y.png", "solution.png"};

std::string title_of(const PoissonCase& c) { return main_input(c).filename().string(); }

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
  return {p.cells, p.spacing, p.dimensions, input.has_picture(), p.slabs};
}

PoissonFiles::PoissonFiles(const PoissonCase& c, const PoissonInput& input, const Device& device,
                           const io::Destination& destination)
    : case_(c), input_(input), device_(device), output_(destination) {
  for (const char* name : {array_name, field_name, history_name, file::summary, file::report, file::description})
    output_.require_free(name);
  for (const int axis : picture_axes()) output_.require_free(picture_names[axis]);
}

std::vector<int> PoissonFiles::picture_axes() const {
  return input_.problem().dimensions == 2 ? std::vector{2} : std::vector{2, 1, 0};
}

void PoissonFiles::write_solution(Buffer<double> values, std::span<const poisson::Solution::Sample> history) {
  const bool stay = input_.came_from_gpu();
  const Array solution = handed_over(device_, std::move(values), input_.own_shape(), stay);
  const Device home = stay ? device_ : cpu_device(device_.threads);
  const auto on_host = [home](const Array& array) {
    return home.is_gpu() || array.bits != 64 ? handed_over(home, converted<double>(home, array), array.shape, false)
                                             : array;
  };
  output_.write(history_name, columns_of(history));
  if (output_.on_disk()) write_folder(on_host(solution).values<double>());
  if (!output_.keeps()) return;

  const Array kept = case_.precision == Precision::float64
                         ? solution
                         : handed_over(home, converted<float>(home, solution), solution.shape, true);
  output_.keep("solution", kept);
  for (const int axis : picture_axes()) {
    output_.keep(picture_names[axis], [=, painter = painter_for(input_), title = title_of(case_)] {
      return painter.paint(on_host(kept).values<double>(), axis, title, "solution");
    });
  }
  output_.feature(picture_names[2]);
}

void PoissonFiles::write_folder(std::span<const double> values) {
  const poisson::Problem& p = input_.problem();
  io::write_npy(output_.claim_together(array_name), input_.shape(), values, case_.precision, ranks(device_));
  output_.write_text(file::description, to_toml(case_));
  for (const PoissonCase::Input* input : {&case_.source, &case_.conductivity, &case_.fixed}) {
    if (input->file) output_.write_input(case_.held, *input->file, device_);
  }
  for (const int axis : picture_axes())
    output_.write(picture_names[axis], painter_for(input_).paint(values, axis, title_of(case_), "solution"));
  const auto round = [&](int /*component*/, std::int64_t first, std::span<float> to) {
    std::ranges::transform(values.subspan(first, to.size()), to.begin(),
                           [](double u) { return static_cast<float>(u); });
  };
  const std::array fields{io::FieldSource{"solution", 1, round}};
  output_.write(field_name, device_.threads, {p.cells, 1, {}, p.dimensions}, p.parts(), fields, {}, p.spacing);
}

void PoissonFiles::write_summary(const report::PoissonSummary& summary,
                                 std::span<const poisson::Solution::Sample> history) {
  if (output_.folder() == nullptr) return;
  report::Page page(title_of(case_), "The solution of \u2212\u2207\u00b7(k\u2207u) = f");
  page.warnings(summary.warnings);
  page.headlines(headline_rows(summary));
  for (const int axis : picture_axes())
    page.media(output_.path() / picture_names[axis], "The solution; masked cells are black");
  page.table(detail_rows(summary));
  if (history.size() > 1) {
    auto [iterations, residuals] = columns_of(history);
    for (double& residual : residuals.values) residual = std::max(residual, 1e-20);
    page.heading("Convergence");
    page.plot(
        {.x_label = "iteration", .y_label = "residual", .x = iterations.values, .y = residuals.values, .log_y = true});
  }
  output_.write_text(file::report, page.html());
  output_.write_text(file::summary, to_json(summary));
}

}  // namespace tailrace::jobs
