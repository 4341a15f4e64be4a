#include "tailrace/compute/communicator.hpp"

#include <cstring>
#include <string>

#include "tailrace/compute/runtime.hpp"
#include "tailrace/error.hpp"

namespace tailrace {
namespace {

struct Delivered final : Transfer {
  void finish() override {}
};

class SingleRank final : public Communicator {
 public:
  [[nodiscard]] int rank() const override { return 0; }
  [[nodiscard]] int size() const override { return 1; }
  [[nodiscard]] Node node() const override { return {}; }

  [[nodiscard]] std::unique_ptr<Transfer> start(const Device& device, std::vector<Message> sent,
                                                std::vector<Message> received) const override {
    for (std::size_t i = 0; i < sent.size(); ++i) {
      if (sent[i].bytes > 0) runtime(device).copy(device, received.at(i).data, sent[i].data, sent[i].bytes);
    }
    return std::make_unique<Delivered>();
  }

  [[nodiscard]] std::vector<int> partition(std::span<const int> starts,
                                           std::span<const int> /*neighbors*/) const override {
    return std::vector<int>(starts.size() - 1);
  }

 protected:
  void all_gather(const void* own, void* all, std::size_t bytes) const override { std::memcpy(all, own, bytes); }
  void all_to_all(const void* given, void* taken, std::size_t bytes) const override {
    std::memcpy(taken, given, bytes);
  }
};

}  // namespace

void Communicator::together(const std::function<void()>& work) const {
  if (!several()) return work();
  std::vector<char> text;
  try {
    work();
  } catch (const InputError& error) {
    text.assign(error.what(), error.what() + std::strlen(error.what()) + 1);
  }
  text = joined(std::move(text));
  if (!text.empty()) throw InputError(std::string(text.data()));
}

const Communicator& single_rank() {
  static const SingleRank instance;
  return instance;
}

}  // namespace tailrace
