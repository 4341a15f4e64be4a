#include "tailrace/flow/link_store.hpp"

#include <string_view>
#include <unordered_map>
#include <vector>

namespace tailrace::flow {

LinkStore::LinkStore(const Device& device, std::span<const CellLinks> cells, int dimensions) {
  if (dimensions == 2) {
    words_ = Buffer<CellLinks>(device, cells);
    return;
  }
  constexpr std::size_t size = LinkMap<D3Q19>::group;
  const auto bytes = [](const CellLinks* group) {
    return std::string_view(reinterpret_cast<const char*>(group), size * sizeof(CellLinks));
  };
  const std::vector<CellLinks> plain(size);
  std::vector<CellLinks> words = plain;
  std::vector<std::uint32_t> groups(cells.size() / size);
  std::unordered_map<std::string_view, std::uint32_t> numbers;
  for (std::size_t g = 0; g < groups.size(); ++g) {
    const CellLinks* group = &cells[g * size];
    if (bytes(group) == bytes(plain.data())) continue;
    const auto [entry, fresh] = numbers.try_emplace(bytes(group), words.size() / size);
    if (fresh) words.insert(words.end(), group, group + size);
    groups[g] = entry->second;
  }
  words_ = Buffer<CellLinks>(device, words);
  groups_ = Buffer<std::uint32_t>(device, groups);
}

}  // namespace tailrace::flow
