#include "tailrace/compute/mpi/partition.hpp"

#include <metis.h>

#include <array>
#include <new>
#include <stdexcept>

namespace tailrace {

std::vector<int> partition_graph(std::span<const int> starts, std::span<const int> neighbors, int parts) {
  std::vector<idx_t> first(starts.begin(), starts.end()), beyond(neighbors.begin(), neighbors.end());
  std::vector<idx_t> part(starts.size() - 1);
  std::array<idx_t, METIS_NOPTIONS> options{};
  METIS_SetDefaultOptions(options.data());
  options[METIS_OPTION_UFACTOR] = 5;  // in thousandths, by which the largest part may pass the mean
  idx_t nodes = static_cast<idx_t>(part.size()), weights = 1, wanted = parts, cut = 0;
  const int status = METIS_PartGraphKway(&nodes, &weights, first.data(), beyond.data(), nullptr, nullptr, nullptr,
                                         &wanted, nullptr, nullptr, options.data(), &cut, part.data());
  if (status == METIS_ERROR_MEMORY) throw std::bad_alloc();
  if (status != METIS_OK) throw std::runtime_error("METIS could not partition the mesh");
  return {part.begin(), part.end()};
}

}  // namespace tailrace
