// Ranks as threads of the test program.
#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <map>
#include <mutex>
#include <stdexcept>
#include <thread>
#include <utility>
#include <vector>

#include "tailrace/compute/buffer.hpp"
#include "tailrace/compute/communicator.hpp"

namespace tailrace::test {

/// What is on its way from one rank to another.
class Post {
 public:
  void put(int from, int to, std::vector<std::byte> bytes) {
    const std::scoped_lock lock(mutex_);
    queues_[{from, to}].push_back(std::move(bytes));
    changed_.notify_all();
  }

  [[nodiscard]] std::vector<std::byte> take(int from, int to) {
    std::unique_lock lock(mutex_);
    std::deque<std::vector<std::byte>>& queue = queues_[{from, to}];
    changed_.wait(lock, [&] { return failure_ || !queue.empty(); });
    if (queue.empty()) throw Halted();
    std::vector<std::byte> bytes = std::move(queue.front());
    queue.pop_front();
    return bytes;
  }

  /// Keeps the first failure, and ends every wait.
  void fail(std::exception_ptr failure) {
    const std::scoped_lock lock(mutex_);
    if (!failure_) failure_ = std::move(failure);
    changed_.notify_all();
  }
  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<std::pair<int, int>, std::deque<std::vector<std::byte>>> queues_;
  std::exception_ptr failure_;
};

class ThreadRank final : public Communicator {
 public:
  ThreadRank(Post& post, int rank, int size) : post_(post), rank_(rank), size_(size) {}

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }
  [[nodiscard]] Node node() const override { return {rank_, size_}; }

  [[nodiscard]] std::unique_ptr<Transfer> start(const Device& device, std::vector<Message> sent,
                                                std::vector<Message> received) const override {
    return std::make_unique<Late>([=, this, sent = std::move(sent), received = std::move(received)] {
      for (const Message& m : sent) send(device, m);
      for (const Message& m : received) receive(device, m);
    });
  }

  [[nodiscard]] std::vector<int> partition(std::span<const int> /*starts*/,
                                           std::span<const int> /*neighbors*/) const override {
    throw std::logic_error("threads do not partition graphs");
  }

 protected:
  void all_gather(const void* own, void* all, std::size_t bytes) const override { trade(own, 0, all, bytes); }
  void all_to_all(const void* given, void* taken, std::size_t bytes) const override {
    trade(given, bytes, taken, bytes);
  }

 private:
  /// It moves nothing before it must, so that memory which is not left alone shows.
  struct Late final : Transfer {
    explicit Late(std::function<void()> all) : work(std::move(all)) {}
    void finish() override { work(); }
    std::function<void()> work;
  };

  void send(const Device& device, const Message& m) const {
    std::vector<std::byte> bytes(m.bytes);
    copy(device, bytes.data(), static_cast<const std::byte*>(m.data), m.bytes);
    post_.put(rank_, m.peer, std::move(bytes));
  }
  void receive(const Device& device, const Message& m) const {
    const std::vector<std::byte> bytes = post_.take(m.peer, rank_);
    if (bytes.size() != m.bytes) throw std::logic_error("the two ends of a message disagree on its length");
    copy(device, static_cast<std::byte*>(m.data), bytes.data(), m.bytes);
  }
  void trade(const void* given, std::size_t stride, void* taken, std::size_t bytes) const {
    for (int r = 0; r < size_; ++r) send({}, Message::of(r, static_cast<const std::byte*>(given) + r * stride, bytes));
    for (int r = 0; r < size_; ++r) receive({}, Message::of(r, static_cast<std::byte*>(taken) + r * bytes, bytes));
  }

  Post& post_;
  int rank_, size_;
};

/// Calls `work` with the device of each of `count` ranks, and returns the first one's result.
template <class Work>
auto on_ranks(int count, const Device& device, Work work) {
  Post post;
  std::vector<decltype(work(device))> results(count);
  std::vector<std::thread> threads;
  threads.reserve(count);
  for (int rank = 0; rank < count; ++rank) {
    threads.emplace_back([&, rank] {
      const ThreadRank own(post, rank, count);
      try {
        results[rank] = work(Device{device.gpu, 1, device.instructions, &own});
      } catch (...) {
        post.fail(std::current_exception());
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  post.rethrow();
  return std::move(results.front());
}

}  // namespace tailrace::test
