#pragma once

#include <stdexcept>

/// Marks what the library exports.
#define TAILRACE_PUBLIC __attribute__((visibility("default")))

namespace tailrace {

/// A fault in what the user gave. The message is one line that names the place and the remedy.
class TAILRACE_PUBLIC InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace tailrace
