#include "tailrace/poisson/board_equations.hpp"

namespace tailrace::poisson {

std::unique_ptr<Equations> plain_equations32(const Device& device, const Problem& problem, const Survey& survey) {
  return board_equations<Plain, float>(device, problem, survey);
}

}  // namespace tailrace::poisson
