#pragma once

namespace tailrace {

/// CUDA keeps one current card for each thread, and every library in the process follows it. While this lives the card
/// may be changed; then it is the caller's again. It does not start CUDA.
class CallersGpu {
 public:
  CallersGpu();
  ~CallersGpu();
  CallersGpu(const CallersGpu&) = delete;
  CallersGpu& operator=(const CallersGpu&) = delete;

 private:
  void* context_;
};

}  // namespace tailrace
