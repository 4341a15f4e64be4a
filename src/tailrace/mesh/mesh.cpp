#include "tailrace/mesh/mesh.hpp"

#include <numeric>

namespace tailrace::mesh {

CellFaces::CellFaces(const Mesh& mesh) : starts(mesh.cells + 1) {
  for (const std::vector<int>* cells : {&mesh.owner, &mesh.neighbor}) {
    for (const int cell : *cells) {
      if (cell < mesh.cells) ++starts[cell + 1];
    }
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  halves.resize(starts.back()), beyond.resize(starts.back());

  std::vector<int> next = starts;
  const auto add = [&](int cell, HalfFace half, int other) {
    if (cell < mesh.cells) halves[next[cell]] = half, beyond[next[cell]++] = other;
  };
  for (int f = 0; f < mesh.inner_faces(); ++f) {
    add(mesh.owner[f], HalfFace::of(f, false), mesh.neighbor[f]);
    add(mesh.neighbor[f], HalfFace::of(f, true), mesh.owner[f]);
  }
  for (const Patch& patch : mesh.patches) {
    for (int j = 0; j < patch.size; ++j) {
      const int other = patch.kind == Patch::Kind::cyclic ? mesh.owner[mesh.patches[patch.partner].start + j] : -1;
      add(mesh.owner[patch.start + j], HalfFace::of(patch.start + j, false), other);
    }
  }
}

}  // namespace tailrace::mesh
