#include "tailrace/compute/tally.hpp"

namespace tailrace {
namespace {

thread_local std::shared_ptr<Tally> current;

}  // namespace

const std::shared_ptr<Tally>& tally() {
  if (!current) restart_tally();
  return current;
}

void restart_tally() { current = std::make_shared<Tally>(); }

}  // namespace tailrace
