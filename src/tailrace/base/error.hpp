#pragma once

#include <stdexcept>

namespace tailrace {

/// A fault in what the user gave. The message is one line that names the place and the remedy.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace tailrace
