#include "tailrace/poisson/board_equations.hpp"

namespace tailrace::poisson {

std::unique_ptr<Equations> plain_equations64(const Device& device, const Problem& problem, const Survey& survey) {
  return board_equations<Plain, double>(device, problem, survey);
}

}  // namespace tailrace::poisson
