#include "tailrace/base/version.hpp"

namespace tailrace {

std::string_view version() { return TAILRACE_VERSION; }

}  // namespace tailrace
