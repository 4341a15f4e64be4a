#include <cmath>
#include <limits>
#include <string>
#include <utility>

#include "tailrace/compute/launch.hpp"
#include "tailrace/compute/prefix_sum.hpp"
#include "tailrace/error.hpp"
#include "tailrace/pores/space.hpp"

namespace tailrace::pores {
namespace {

// Each of these gives the bits of a word, from its index.

struct ByValue {
  Extent size;
  const std::uint8_t* values;
  std::uint8_t least, most;

  KERNEL std::uint32_t operator()(int word) const {
    const int per_row = (size.x + 31) / 32, row = word / per_row, x = 32 * (word - row * per_row);
    const int first = row * size.x + x, count = size.x - x < 32 ? size.x - x : 32;
    std::uint32_t bits = 0;
    for (int i = 0; i < count; ++i) bits |= (values[first + i] >= least && values[first + i] <= most ? 1U : 0U) << i;
    return bits;
  }
};

template <class Keep>
struct ByPore {
  const Word* words;
  Keep keep;

  KERNEL std::uint32_t operator()(int word) const {
    std::uint32_t bits = 0;
    int pore = words[word].pores_before;
    for (std::uint32_t rest = words[word].bits; rest != 0; rest &= rest - 1) bits |= keep(pore++) ? rest & -rest : 0;
    return bits;
  }
};

struct HasBits {
  const std::uint8_t* values;
  unsigned bits;
  KERNEL bool operator()(int pore) const { return (values[pore] & bits) != 0; }
};

struct Reaches {
  const int* values;
  int least;
  KERNEL bool operator()(int pore) const { return values[pore] >= least; }
};

template <class Choose>
struct SetBits {
  Choose choose;
  Word* words;
  int* counts;

  KERNEL void operator()(Cell c) const {
    words[c.x].bits = choose(c.x);
    counts[c.x] = count_bits(words[c.x].bits);
  }
};

struct NumberWords {
  const int* before;
  Word* words;
  KERNEL void operator()(Cell c) const { words[c.x].pores_before = before[c.x]; }
};

struct ListPores {
  PoreView pores;
  int* voxels;
  KERNEL void operator()(Cell c) const {
    const int row = c.x / pores.words_per_row, first = row * pores.size.x + 32 * (c.x - row * pores.words_per_row);
    int pore = pores.words[c.x].pores_before;
    for (std::uint32_t rest = pores.words[c.x].bits; rest != 0; rest &= rest - 1)
      voxels[pore++] = first + count_bits(~rest & (rest - 1));
  }
};

/// Runs over the words of a row, the rows of a layer, and the two faces of the slab.
struct ReadFaces {
  PoreView pores;
  View<Word> faces;
  KERNEL void operator()(Cell c) const {
    const HeldRows& rows = pores.rows;
    const int layer = rows.origin[rows.axis] + c.z * (rows.own[rows.axis] - 1);
    faces[c] = pores.words[rows.row(in_layer({0, c.y}, rows.axis, layer)) * pores.words_per_row + c.x];
  }
};

/// Ghosts come by rising rank, so at either end of the box the high face is first.
int first_face(const Slabs& slabs) { return slabs.neighbor(0, true) > slabs.neighbor(1, true) ? 1 : 0; }

HeldRows rows_of(const Slabs& slabs) {
  HeldRows rows{slabs.origin(), slabs.size(), slabs.axis(), {-1, -1}};
  const int held = rows.own[rows.axis] + (slabs.ranks().several() ? 2 : 0);
  if (const std::int64_t cells = slabs.layers(held).count(); cells > std::numeric_limits<int>::max()) {
    throw InputError("a rank would hold " + std::to_string(cells) +
                     " cells, and the most is 2147483647; use more ranks, or larger cells");
  }
  if (!slabs.ranks().several()) return rows;
  const int layers = slabs.whole()[slabs.axis()];
  rows.ghost_layers[first_face(slabs)] = (slabs.begin() + layers - 1) % layers;
  rows.ghost_layers[1 - first_face(slabs)] = slabs.end() % layers;
  return rows;
}

struct Spread {
  PoreView pores;
  const float* values;
  int first;
  float factor, offset;
  float* to;

  KERNEL void operator()(Cell c) const {
    const int pore = pores.find(pores.voxel(first + c.x));
    to[c.x] = offset + (pore < 0 ? 0 : values != nullptr ? factor * values[pore] : factor);
  }
};

struct Project {
  PoreView pores;
  const float* values;
  int axis, begin, end;
  View<float> highest;

  KERNEL void operator()(Cell c) const {
    float value = std::numeric_limits<float>::quiet_NaN();
    for (int layer = begin; layer < end; ++layer) {
      const Cell at = in_layer(c, axis, layer);
      const int pore = pores.rows.owns(at) ? pores.find(at) : -1;
      if (pore >= 0) value = ::fmaxf(value, values != nullptr ? values[pore] : 1);
    }
    highest[c] = value;
  }
};

struct LookUp {
  const int* voxels;
  const std::uint8_t* values;
  const float* table;
  float* found;

  KERNEL void operator()(Cell c) const { found[c.x] = table[values[voxels[c.x]]]; }
};

}  // namespace

template <class Choose>
PoreSpace::PoreSpace(const Device& device, const Slabs& slabs, Choose choose)
    : device_(device), slabs_(slabs), rows_(rows_of(slabs)) {
  device_.communicator = &ranks();
  const int per_row = view().words_per_row;
  const Extent own{per_row * rows_.own_rows()};
  words_ = Buffer<Word>(device, own.x + (ranks().several() ? 2 * per_row * rows_.layer_rows() : 0));
  Buffer<int> counts(device, own.x + 1);
  for_each(device, own, SetBits<Choose>{choose, words_.data(), counts.data()});
  prefix_sum(device, counts);
  copy(device, &count_, counts.data() + own.x, 1);
  for_each(device, own, NumberWords{counts.data(), words_.data()});
  total_ = ranks().total(std::int64_t{count_});
  voxels_ = Buffer<int>(device, count_ + (ranks().several() ? add_ghosts() : 0));
  for_each(device, {static_cast<int>(words_.size())}, ListPores{view(), voxels_.data()});
}

int PoreSpace::add_ghosts() {
  const Extent size{view().words_per_row, rows_.layer_rows(), 2};
  const std::size_t each = size.count() / 2;
  Buffer<Word> faces(device_, 2 * each);
  for_each(device_, size, ReadFaces{view(), {faces.data(), size}});
  const std::vector<Word> own = faces.download();
  std::vector<Word> beyond(own.size());
  const int first = first_face(slabs_);
  const auto face = [&](int which) {
    return Slabs::Face{std::as_bytes(std::span(own).subspan(which * each, each)),
                       std::as_writable_bytes(std::span(beyond).subspan((which ^ first) * each, each))};
  };
  slabs_.exchange({}, true, face(0), face(1))->finish();

  std::vector<Halo::Ghost> ghosts;
  for (std::size_t i = 0; i < beyond.size(); ++i) {
    const int owner = slabs_.owner(rows_.ghost_layers[i / each]);
    const int theirs = std::exchange(beyond[i].pores_before, count_ + static_cast<int>(ghosts.size()));
    for (int k = 0; k < count_bits(beyond[i].bits); ++k)
      ghosts.push_back({owner, static_cast<std::uint32_t>(theirs + k)});
  }
  copy(device_, words_.data() + words_.size() - beyond.size(), beyond.data(), beyond.size());
  halo_ = Halo(device_, ghosts);
  return halo_.ghosts();
}

PoreSpace::PoreSpace(const Device& device, const Slabs& slabs, const std::uint8_t* values, std::uint8_t least,
                     std::uint8_t most)
    : PoreSpace(device, slabs, ByValue{slabs.size(), values, least, most}) {}

PoreSpace PoreSpace::marked(const Buffer<std::uint8_t>& values, unsigned bits) const {
  return {device_, slabs_, ByPore<HasBits>{words_.data(), {values.data(), bits}}};
}

PoreSpace PoreSpace::at_least(const Buffer<int>& values, int least) const {
  return {device_, slabs_, ByPore<Reaches>{words_.data(), {values.data(), least}}};
}

Buffer<float> PoreSpace::look_up(const std::uint8_t* values, std::span<const float> table) const {
  const Buffer<float> entries(device_, table);
  Buffer<float> found(device_, voxels_.size());
  for_each(device_, {count()}, LookUp{voxels_.data(), values, entries.data(), found.data()});
  share(found.data());
  return found;
}

void PoreValues::spread(std::int64_t first, std::span<float> to, float factor, float offset) const {
  const Device& device = space->device();
  Buffer<float> staged(device, device.is_gpu() ? to.size() : 0);
  for_each(device, {static_cast<int>(to.size())},
           Spread{space->view(), values, static_cast<int>(first), factor, offset,
                  device.is_gpu() ? staged.data() : to.data()});
  copy(device, to.data(), staged.data(), staged.size());
}

std::vector<float> PoreValues::project(int axis, int begin, int end) const {
  const Extent plane = across(space->size(), axis);
  Buffer<float> highest(space->device(), plane.count());
  for_each(space->device(), plane, Project{space->view(), values, axis, begin, end, {highest.data(), plane}});
  return space->ranks().merged(highest.download(), [](float a, float b) { return std::fmax(a, b); });
}

}  // namespace tailrace::pores
