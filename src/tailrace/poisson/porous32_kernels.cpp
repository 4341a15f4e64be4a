#include "tailrace/poisson/board_equations.hpp"

namespace tailrace::poisson {

std::unique_ptr<Equations> porous_equations32(const Device& device, const Problem& problem, const Survey& survey) {
  return board_equations<Porous, float>(device, problem, survey);
}

}  // namespace tailrace::poisson
