#pragma once

#include "tailrace/base/list.hpp"
#include "tailrace/flow/collisions/bgk.hpp"
#include "tailrace/flow/collisions/filtered.hpp"
#include "tailrace/flow/collisions/regularized.hpp"
#include "tailrace/flow/collisions/trt.hpp"

namespace tailrace::flow {

/// Each has a `name` and `collide(populations, tau)`.
using Collisions = List<Bgk, Trt, Filtered, Regularized>;

}  // namespace tailrace::flow
