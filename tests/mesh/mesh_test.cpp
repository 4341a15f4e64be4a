#include <gmock/gmock.h>

#include <random>

#include "support/files.hpp"
#include "support/property.hpp"
#include "tailrace/mesh/box.hpp"
#include "tailrace/mesh/numbering.hpp"

namespace tailrace::test {
namespace {

using testing::HasSubstr;

mesh::Mesh unit_box(Extent cells) { return mesh::make_box(cells, {{0, 0, 0}, {1, 1, 1}}); }

TEST(Mesh, AFrustumHasItsVolumeAndCentroid) {
  mesh::Mesh frustum = unit_box({1, 1, 1});
  for (Vec3& p : frustum.points) p = {(2 * p.x - 1) * (2 - p.z), (2 * p.y - 1) * (2 - p.z), p.z};
  const mesh::Geometry geometry(frustum, 1);
  EXPECT_NEAR(geometry.volumes[0], 28.0 / 3, 1e-14);
  EXPECT_NEAR(norm(geometry.centers[0] - Vec3{0, 0, 11.0 / 28}), 0, 1e-15);
}

TEST(Mesh, BrokenCellsAreNamed) {
  const auto fault = [](const auto& change) {
    mesh::Mesh box = unit_box({4, 1, 1});
    change(box);
    return refusal([&] { mesh::Geometry(box, 1); });
  };
  const auto move_plane = [](mesh::Mesh& box) {
    for (Vec3& p : box.points) p.x = p.x == 0.5 ? 0.1 : p.x;
  };
  EXPECT_THAT(fault(move_plane), HasSubstr("cell 1 at (0.175 0.5 0.5) is inverted"));
  EXPECT_THAT(fault([](mesh::Mesh& box) { std::swap(box.face_points[9], box.face_points[11]); }),
              HasSubstr("is not closed"));
  const auto pair_wrongly = [](mesh::Mesh& box) {
    for (const int p : {2, 3}) box.patches[p].kind = mesh::Patch::Kind::cyclic, box.patches[p].partner = 5 - p;
    const int first = box.patches[2].start;
    std::swap(box.owner[first], box.owner[first + 3]);
    std::swap_ranges(&box.face_points[box.face_starts[first]], &box.face_points[box.face_starts[first + 1]],
                     &box.face_points[box.face_starts[first + 3]]);
  };
  EXPECT_THAT(fault(pair_wrongly), HasSubstr("does not match"));
}

/// Or two threads of a sweep would race.
TEST(Mesh, NeighboursAreNeverSweptAtOnce) {
  check_property(12, [] {
    const mesh::Mesh box = shuffled(unit_box({pick(1, 40), pick(1, 30), pick(1, 16)}), pick(0, 99));
    const mesh::Geometry geometry(box, 2);
    std::vector<double> flux(box.faces());
    std::mt19937 random(pick(0, 99));
    for (double& value : flux) value = static_cast<double>(random() % 3) - 1;
    for (const mesh::Ordering ordering : {mesh::Ordering::downstream, mesh::Ordering::colors}) {
      const mesh::Numbering numbering = renumber(geometry, ordering, flux, 2);
      std::vector<int> stages(box.cells, -1), tiles(box.cells), levels(box.cells);
      for (int stage = 0; stage + 1 < std::ssize(numbering.stage_starts); ++stage) {
        for (int t = numbering.stage_starts[stage]; t < numbering.stage_starts[stage + 1]; ++t) {
          const Tile tile = numbering.tiles[t];
          RC_ASSERT(tile.begin == numbering.level_starts[tile.first_level] &&
                    tile.end == numbering.level_starts[tile.end_level]);
          for (int level = tile.first_level; level < tile.end_level; ++level) {
            for (int i = numbering.level_starts[level]; i < numbering.level_starts[level + 1]; ++i) {
              const int cell = numbering.old_cells[i];
              RC_ASSERT(stages[cell] == -1);
              stages[cell] = stage, tiles[cell] = t, levels[cell] = level;
            }
          }
        }
      }
      RC_ASSERT(std::ranges::count(stages, -1) == 0);
      for (int face = 0; face < box.inner_faces(); ++face) {
        const int a = box.owner[face], b = box.neighbor[face];
        RC_ASSERT(stages[a] != stages[b] || (tiles[a] == tiles[b] && levels[a] != levels[b]));
      }
      if (ordering == mesh::Ordering::colors) RC_ASSERT(numbering.stage_starts.size() <= 3U);
    }
  });
}

TEST(Mesh, PhasesAreSweptInTurn) {
  const mesh::Mesh box = shuffled(unit_box({30, 20, 9}), 1);
  const mesh::Geometry geometry(box, 2);
  std::vector<int> phases(box.cells);
  for (int cell = 0; cell < box.cells; cell += 7) phases[cell] = 2;
  for (const mesh::Ordering ordering : {mesh::Ordering::downstream, mesh::Ordering::colors}) {
    const mesh::Numbering numbering = renumber(geometry, ordering, std::vector<double>(box.faces()), 2, phases);
    ASSERT_EQ(numbering.phase_starts.size(), 4U);
    std::vector<int> swept_in(box.cells, -1);
    for (int phase = 0; phase < 3; ++phase) {
      const int first = numbering.stage_starts[numbering.phase_starts[phase]],
                end = numbering.stage_starts[numbering.phase_starts[phase + 1]];
      for (const Tile& tile : std::span(numbering.tiles).subspan(first, end - first)) {
        for (int i = tile.begin; i < tile.end; ++i) swept_in[numbering.old_cells[i]] = phase;
      }
    }
    EXPECT_EQ(swept_in, phases);
  }
}

}  // namespace
}  // namespace tailrace::test
