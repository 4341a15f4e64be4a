#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <variant>

#include "tailrace/array.hpp"

namespace tailrace {

/// Files that exist only in memory, by the names under which arguments and case files refer to them: an array in place
/// of an .npy file, or the bytes of a case file, a picture, an airfoil or an STL.
using Files = std::map<std::string, std::variant<Array, std::string>>;

/// How a long call speaks to its caller, on the caller's thread. Any may be left empty, and none may throw.
struct Monitor {
  std::function<void(const std::string&)> note = {}, warn = {};
  /// A line of figures, and the share that is done if that is known.
  std::function<void(const std::string&, std::optional<double>)> progress = {};
  /// Once it has said yes, it must go on doing so.
  std::function<bool()> should_stop = {};
};

}  // namespace tailrace
