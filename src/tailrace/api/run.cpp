#include "tailrace/commands/carry_out.hpp"
#include "tailrace/compute/callers_gpu.hpp"
#include "tailrace/tailrace.hpp"

namespace tailrace {

Result run(const Arguments& arguments, const Files& files, const Monitor& monitor) {
  const CallersGpu callers_gpu;
  return commands::carry_out(commands::parse_arguments(arguments, {&files}), {.monitor = monitor});
}

}  // namespace tailrace
