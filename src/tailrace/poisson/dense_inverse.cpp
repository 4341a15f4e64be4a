#include "tailrace/poisson/dense_inverse.hpp"

#include <numeric>
#include <span>

namespace tailrace::poisson {

// Each pivot is taken as the sum of the links and the leak that remain (Grassmann, Taksar & Heyman 1985). Nothing is
// ever subtracted, so any contrast is safe, and a floating region's last pivot is exactly zero.
std::vector<double> dense_inverse(const Graph& graph) {
  const std::size_t n = graph.nodes;
  const std::vector<int> first = graph.first_link.download();
  const std::vector<Link> links = graph.links.download();
  const std::vector<float> leaks = graph.leak.download();
  std::vector<double> weights(n * n), leak(leaks.begin(), leaks.end()), inverse(n * n), over_pivot(n);
  const auto row = [n](std::vector<double>& matrix, std::size_t i) { return std::span(matrix).subspan(i * n, n); };
  const auto add_row = [&](std::vector<double>& matrix, std::size_t to, double share, std::size_t from) {
    for (std::size_t j = 0; j < n && share != 0; ++j) matrix[to * n + j] += share * matrix[from * n + j];
  };
  for (std::size_t i = 0; i < n; ++i) {
    for (int k = first[i]; k < first[i + 1]; ++k) row(weights, i)[links[k].node] += links[k].weight;
    row(inverse, i)[i] = 1;
  }

  for (std::size_t i = 0; i < n; ++i) {
    const std::span<const double> rest = row(weights, i).subspan(i + 1);
    const double pivot = std::accumulate(rest.begin(), rest.end(), leak[i]);
    over_pivot[i] = pivot > 0 ? 1 / pivot : 0;
    for (std::size_t below = i + 1; below < n; ++below) {
      const double share = row(weights, i)[below] * over_pivot[i];
      add_row(weights, below, share, i);
      add_row(inverse, below, share, i);
      leak[below] += share * leak[i];
    }
  }
  for (std::size_t i = n; i-- > 0;) {
    for (std::size_t below = i + 1; below < n; ++below) add_row(inverse, i, row(weights, i)[below], below);
    for (double& value : row(inverse, i)) value *= over_pivot[i];
  }
  return inverse;
}

}  // namespace tailrace::poisson
