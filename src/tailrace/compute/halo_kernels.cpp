#include <stdexcept>

#include "tailrace/compute/halo.hpp"
#include "tailrace/compute/launch.hpp"

namespace tailrace {
namespace {

template <class Word>
struct Pack {
  const std::uint32_t* wanted;
  int words;  ///< in an entry
  const Word* own;
  Word* out;

  KERNEL void operator()(Cell c) const {
    const Word* from = own + std::size_t{wanted[c.x]} * words;
    for (int k = 0; k < words; ++k) out[static_cast<std::size_t>(c.x) * words + k] = from[k];
  }
};

}  // namespace

Halo::Halo(const Device& device, std::span<const Ghost> ghosts)
    : device_(device), ghosts_(static_cast<int>(ghosts.size())) {
  if (!std::ranges::is_sorted(ghosts, {}, &Ghost::rank)) throw std::invalid_argument("ghosts must come by rising rank");
  const Communicator& all = ranks(device);
  std::vector<std::vector<std::uint32_t>> asked(all.size());
  for (const Ghost& ghost : ghosts) asked[ghost.rank].push_back(ghost.index);
  const std::vector<std::vector<std::uint32_t>> given = all.deal(asked);
  std::vector<std::uint32_t> wanted;
  for (int peer = 0; peer < all.size(); ++peer) {
    if (given[peer].size() + asked[peer].size() > 0) borders_.push_back({peer, given[peer].size(), asked[peer].size()});
    wanted.insert(wanted.end(), given[peer].begin(), given[peer].end());
  }
  wanted_ = Buffer<std::uint32_t>(device, wanted);
}

std::vector<int> Halo::owners() const {
  std::vector<int> all;
  for (const Border& border : borders_) all.insert(all.end(), border.received, border.peer);
  return all;
}

void* Halo::outbox(std::size_t entry_bytes) const {
  if (outbox_.size() < wanted_.size() * entry_bytes) outbox_ = Buffer<std::byte>(device_, wanted_.size() * entry_bytes);
  return outbox_.data();
}

void Halo::pack(const void* own, std::size_t entry_bytes, std::size_t alignment) const {
  const auto in_words = [&](auto word) {
    using Word = decltype(word);
    for_each(device_, {static_cast<int>(wanted_.size())},
             Pack<Word>{wanted_.data(), static_cast<int>(entry_bytes / sizeof(Word)), static_cast<const Word*>(own),
                        static_cast<Word*>(outbox(entry_bytes))});
  };
  if (alignment >= 8) return in_words(std::uint64_t{});
  alignment == 4 ? in_words(std::uint32_t{}) : in_words(std::uint8_t{});
}

std::unique_ptr<Transfer> Halo::send(void* ghosts, std::size_t entry_bytes) const {
  std::vector<Message> sent, received;
  std::byte *from = outbox_.data(), *to = static_cast<std::byte*>(ghosts);
  for (const Border& border : borders_) {
    sent.push_back({border.peer, from, border.sent * entry_bytes});
    received.push_back({border.peer, to, border.received * entry_bytes});
    from += sent.back().bytes, to += received.back().bytes;
  }
  return ranks(device_).start(device_, std::move(sent), std::move(received));
}

}  // namespace tailrace
