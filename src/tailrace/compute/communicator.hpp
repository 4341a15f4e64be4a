// The processes of one run, called ranks, and what passes between them. This is all that a solver knows of MPI.
//
// Unless it says otherwise, a function is collective: all ranks call it, in the same order, on their main threads. So
// whatever decides a branch around one must be the same on all ranks. With one rank each is a copy at most.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <numeric>
#include <span>
#include <type_traits>
#include <vector>

#include "tailrace/compute/device.hpp"

namespace tailrace {

/// Another rank has failed, and will say why. Any wait may throw this.
struct Halted : std::exception {
  [[nodiscard]] const char* what() const noexcept override { return "another rank has failed"; }
};

/// Memory that goes to a rank, or is filled by it. Between two ranks, messages arrive in the order of their sending.
struct Message {
  int peer;
  void* data;
  std::size_t bytes;

  template <class T>
  static Message of(int peer, const T* values, std::size_t count) {
    static_assert(std::is_trivially_copyable_v<T>);
    return {peer, const_cast<T*>(values), count * sizeof(T)};
  }
};

/// Messages on their way. Their memory must be left alone until `finish` returns; other kernels may run meanwhile.
class Transfer {
 public:
  virtual ~Transfer() = default;
  virtual void finish() = 0;
};

class Communicator {
 public:
  /// Among the ranks that run on one machine.
  struct Node {
    int rank = 0, size = 1;
    int cores = 0;  ///< this rank's share of those that it may run on; 0 for all
  };

  virtual ~Communicator() = default;

  [[nodiscard]] virtual int rank() const = 0;
  [[nodiscard]] virtual int size() const = 0;
  [[nodiscard]] virtual Node node() const = 0;
  /// The first rank speaks, draws and writes for all.
  [[nodiscard]] bool first() const { return rank() == 0; }
  [[nodiscard]] bool several() const { return size() > 1; }

  /// The messages lie on `device`, and wait for the kernels launched so far. Both ends know each one's length, and
  /// only they take part.
  [[nodiscard]] virtual std::unique_ptr<Transfer> start(const Device& device, std::vector<Message> sent,
                                                        std::vector<Message> received) const = 0;

  /// The value of each rank.
  template <class T>
  [[nodiscard]] std::vector<T> each(const T& own) const {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<T> all(size(), own);
    all_gather(&own, all.data(), sizeof(T));
    return all;
  }

  /// Adds up in the order of the ranks, with the `+` that `reduce` uses, so that all get the same bits.
  template <class T>
  [[nodiscard]] T total(const T& own) const {
    if (!several()) return own;
    const std::vector<T> all = each(own);
    return std::accumulate(all.begin() + 1, all.end(), all.front());
  }
  /// The same in place, for each entry of a short list.
  template <class T>
  void add_up(std::span<T> values) const {
    if (!several() || values.empty()) return;
    std::vector<T> all(values.size() * size());
    all_gather(values.data(), all.data(), values.size_bytes());
    for (std::size_t i = 0; i < all.size(); ++i) {
      T& sum = values[i % values.size()];
      sum = i < values.size() ? all[i] : sum + all[i];
    }
  }
  template <class T>
  [[nodiscard]] T most(T own) const {
    return several() ? std::ranges::max(each(own)) : own;
  }
  template <class T>
  [[nodiscard]] T least(T own) const {
    return several() ? std::ranges::min(each(own)) : own;
  }
  [[nodiscard]] bool any(bool own) const { return most(own ? 1 : 0) != 0; }
  void meet() const { static_cast<void>(any(false)); }

  /// Gives the r-th list to rank r, and returns the one that each rank gave to this.
  template <class T>
  [[nodiscard]] std::vector<std::vector<T>> deal(const std::vector<std::vector<T>>& lists) const {
    std::vector<std::size_t> given(size()), taken(size());
    for (int r = 0; r < size(); ++r) given[r] = lists[r].size();
    all_to_all(given.data(), taken.data(), sizeof(std::size_t));
    std::vector<std::vector<T>> got(size());
    std::vector<Message> sent, received;
    for (int r = 0; r < size(); ++r) {
      got[r].resize(taken[r]);
      sent.push_back(Message::of(r, lists[r].data(), given[r]));
      received.push_back(Message::of(r, got[r].data(), taken[r]));
    }
    start({}, std::move(sent), std::move(received))->finish();
    return got;
  }

  /// The lists of all ranks, end to end.
  template <class T>
  [[nodiscard]] std::vector<T> joined(std::vector<T> own) const {
    return join(std::move(own), size());
  }
  /// The same on the first rank; the others get nothing.
  template <class T>
  [[nodiscard]] std::vector<T> collected(std::vector<T> own) const {
    return join(std::move(own), 1);
  }

  /// Merges lists of one length entry by entry, such as the parts of a picture. Only the first rank gets the result.
  template <class T, class Merge = std::plus<T>>
  [[nodiscard]] std::vector<T> merged(std::vector<T> own, Merge merge = {}) const {
    for (int span = 1; span < size(); span *= 2) {
      if (rank() % (2 * span) != 0) {
        start({}, {Message::of(rank() - span, own.data(), own.size())}, {})->finish();
        return {};
      }
      if (rank() + span >= size()) continue;
      std::vector<T> other(own.size());
      start({}, {}, {Message::of(rank() + span, other.data(), other.size())})->finish();
      std::ranges::transform(own, other, own.begin(), merge);
    }
    return own;
  }

  /// A rank for each node of a graph, so that all get as many and few links lie between them. The links of node i are
  /// `neighbors` from `starts[i]` to `starts[i + 1]`, and each is listed at both ends. It is not collective.
  [[nodiscard]] virtual std::vector<int> partition(std::span<const int> starts,
                                                   std::span<const int> neighbors) const = 0;

  /// Runs `work`, which calls nothing collective. If it throws InputError on any rank, the first of those is thrown on
  /// all. Only an error that is to be caught needs this: any other ends all ranks by itself.
  void together(const std::function<void()>& work) const;

 protected:
  /// These are on the host, and `bytes` are for each rank.
  virtual void all_gather(const void* own, void* all, std::size_t bytes) const = 0;
  virtual void all_to_all(const void* given, void* taken, std::size_t bytes) const = 0;

 private:
  template <class T>
  [[nodiscard]] std::vector<T> join(std::vector<T> own, int takers) const {
    if (!several()) return own;
    const std::vector<std::size_t> counts = each(own.size());
    std::vector<T> all(rank() < takers ? std::accumulate(counts.begin(), counts.end(), std::size_t{0}) : 0);
    std::vector<Message> sent, received;
    for (std::size_t r = 0, at = 0; r < counts.size(); at += counts[r++]) {
      const int peer = static_cast<int>(r);
      if (peer < takers) sent.push_back(Message::of(peer, own.data(), own.size()));
      if (rank() < takers) received.push_back(Message::of(peer, all.data() + at, counts[r]));
    }
    start({}, std::move(sent), std::move(received))->finish();
    return all;
  }
};

/// That of a run without MPI.
[[nodiscard]] const Communicator& single_rank();

[[nodiscard]] inline const Communicator& ranks(const Device& device) {
  return device.communicator != nullptr ? *device.communicator : single_rank();
}

}  // namespace tailrace
