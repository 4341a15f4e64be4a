#include "tailrace/compute/callers_gpu.hpp"

#include <dlfcn.h>

namespace tailrace {
namespace {

/// Calls the driver if someone has loaded it. CUDA's runtime would load it, and could give a card back only by making a
/// context there.
template <class Argument>
void call_driver(const char* function, Argument argument) {
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (driver == nullptr) return;
  if (void* address = dlsym(driver, function)) reinterpret_cast<int (*)(Argument)>(address)(argument);
  dlclose(driver);
}

void* current_context() {
  void* context = nullptr;
  call_driver("cuCtxGetCurrent", &context);
  return context;
}

}  // namespace

CallersGpu::CallersGpu() : context_(current_context()) {}

CallersGpu::~CallersGpu() {
  if (current_context() != context_) call_driver("cuCtxSetCurrent", context_);
}

}  // namespace tailrace
