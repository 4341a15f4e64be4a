#pragma once

#include <string_view>
#include <vector>

namespace tailrace {

/// A list of models, each a type with a static `name`. Parsing, help, dispatch and tests all derive from it.
template <class... Models>
struct List {
  static std::vector<std::string_view> names() { return {Models::name...}; }

  /// The place in the list of the model of that name; past its end if there is none.
  static int index(std::string_view name) {
    int place = 0;
    static_cast<void>(((name != Models::name && ++place > 0) && ...));
    return place;
  }

  /// Calls `visitor` with the model of that name, and says whether there is one.
  template <class Visitor>
  static bool visit(std::string_view name, Visitor visitor) {
    return ((name == Models::name && (visitor(Models{}), true)) || ...);
  }
};

}  // namespace tailrace
