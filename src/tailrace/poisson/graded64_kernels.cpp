#include "tailrace/poisson/board_equations.hpp"

namespace tailrace::poisson {

std::unique_ptr<Equations> graded_equations64(const Device& device, const Problem& problem, const Survey& survey) {
  return board_equations<Graded, double>(device, problem, survey);
}

}  // namespace tailrace::poisson
