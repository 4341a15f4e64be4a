#include "tailrace/species/layout.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>

#include "tailrace/error.hpp"
#include "tailrace/species/border.hpp"

namespace tailrace::species {
namespace {

template <class T>
Buffer<T> upload(const Device& device, const std::vector<T>& values) {
  return Buffer<T>(device, std::span<const T>(values));
}

/// A cell's turn in a sweep.
struct Place {
  int stage, cell;
  auto operator<=>(const Place&) const = default;
};

/// δ: the rise between two centres times this is the normal gradient, but for the non-orthogonal correction.
double closeness(const mesh::Link& link, const Diffusion& scheme) {
  const double distance = norm(link.span), area = norm(link.area);
  return 1 / (scheme.orthogonal || area == 0 ? distance : std::max(dot(link.area, link.span) / area, 0.05 * distance));
}

/// Of each cell and ghost in the order of the sweeps.
std::vector<Place> places_of(const mesh::Mesh& mesh, const mesh::Numbering& numbering,
                             const std::vector<int>& stage_starts, int rank) {
  const auto cells = static_cast<int>(numbering.old_cells.size());
  std::vector<Place> places(cells + mesh.ghosts.size());
  for (int stage = 0; stage + 1 < std::ssize(stage_starts); ++stage) {
    for (int t = stage_starts[stage]; t < stage_starts[stage + 1]; ++t) {
      for (int c = numbering.tiles[t].begin; c < numbering.tiles[t].end; ++c)
        places[numbering.old_cells[c]] = {stage, c};
    }
  }
  // The phases are such that a neighbour on a lower rank comes before, and one on a higher rank after.
  for (int ghost = cells; ghost < std::ssize(places); ++ghost) {
    const bool before = mesh.ghosts[ghost - cells].rank < rank;
    places[ghost] = {before ? -1 : std::numeric_limits<int>::max(), ghost};
  }
  return places;
}

}  // namespace

Layout::Layout(const Device& on, const mesh::Geometry& geometry, const Settings& settings, std::span<const double> flux)
    : device(on),
      ordering(settings.ordering),
      cells(geometry.mesh.cells),
      inner_faces(geometry.mesh.inner_faces()),
      boundary_faces(geometry.mesh.boundary_faces()),
      stride(stride_for(settings.solved())),
      all_cells(ranks(on).total(cells)),
      sums_(static_cast<std::size_t>(Sweep::most_sums) * stride),
      totals_(sums_.size()) {
  const Border border(device, geometry);
  const mesh::Numbering numbering = renumber(geometry, settings.ordering, flux, device.threads, border.phases());
  halo_ = border.halo(numbering.old_cells);
  phase_starts_ = numbering.phase_starts;
  phase_starts_.resize(ranks(device).most(phase_starts_.size()), numbering.phase_starts.back());
  old_cells = upload(device, numbering.old_cells);
  tiles_ = upload(device, numbering.tiles);
  level_starts_ = upload(device, numbering.level_starts);
  stage_starts_ = numbering.stage_starts;
  const int rows = device.is_gpu() ? Sweep::most_blocks : std::max(stage_starts_.back(), cells / Sweep::chunk + 1);
  partial_ = Buffer<double>(device, rows * sums_.size());

  std::vector<double> volumes(cells);
  for (int cell = 0; cell < cells; ++cell) volumes[cell] = geometry.volumes[numbering.old_cells[cell]];
  volumes_ = upload(device, volumes);
  std::vector<mesh::HalfFace> halves;
  connect(geometry, numbering, halves);
  measure_links(geometry, settings, halves);
  add_sides(geometry, numbering);
  add_turns(geometry, halves);
}

void Layout::connect(const mesh::Geometry& geometry, const mesh::Numbering& numbering,
                     std::vector<mesh::HalfFace>& halves) {
  const mesh::CellFaces& given = geometry.cell_faces;
  const std::vector<Place> places = places_of(geometry.mesh, numbering, stage_starts_, ranks(device).rank());
  // Calls `visit(kind, face of the old cell, neighbour)`, where the kinds are before, after and itself.
  const auto for_links = [&](int cell, auto visit) {
    const int old = numbering.old_cells[cell];
    for (int i = given.starts[old]; i < given.starts[old + 1]; ++i) {
      if (given.beyond[i] < 0) continue;
      const Place other = places[given.beyond[i]];
      visit(other < places[old] ? 0 : other.cell != cell ? 1 : 2, i, other.cell);
    }
  };
  std::vector<int> starts(cells + 1), lower_starts(cells + 1), upper_starts(cells + 1);
#pragma omp parallel for num_threads(device.threads)
  for (int cell = 0; cell < cells; ++cell) {
    for_links(cell, [&](int kind, int, int) {
      ++starts[cell + 1];
      if (kind < 2) ++(kind == 0 ? lower_starts : upper_starts)[cell + 1];
    });
  }
  for (std::vector<int>* counts : {&starts, &lower_starts, &upper_starts})
    std::partial_sum(counts->begin(), counts->end(), counts->begin());
  links = starts.back(), lower_links = lower_starts.back(), upper_links = upper_starts.back();

  std::vector<int> neighbors(links), lower(lower_links), upper(upper_links);
  halves.resize(links);
#pragma omp parallel for num_threads(device.threads)
  for (int cell = 0; cell < cells; ++cell) {
    const int before = lower_starts[cell + 1] - lower_starts[cell], after = upper_starts[cell + 1] - upper_starts[cell];
    std::array next{starts[cell], starts[cell] + before, starts[cell] + before + after};
    for_links(cell, [&](int kind, int i, int other) {
      halves[next[kind]] = given.halves[i], neighbors[next[kind]++] = other;
    });
    std::copy_n(neighbors.begin() + starts[cell], before, lower.begin() + lower_starts[cell]);
    std::copy_n(neighbors.begin() + starts[cell] + before, after, upper.begin() + upper_starts[cell]);
  }
  link_starts_ = upload(device, starts), neighbors_ = upload(device, neighbors), halves_ = upload(device, halves);
  lower_starts_ = upload(device, lower_starts), lower_ = upload(device, lower);
  upper_starts_ = upload(device, upper_starts), upper_ = upload(device, upper);
}

/// A piece at a time, so that the host never holds it all twice.
void Layout::measure_links(const mesh::Geometry& geometry, const Settings& settings,
                           std::span<const mesh::HalfFace> halves) {
  using enum Convection::Kind;
  const Convection::Kind convection = settings.convection.kind;
  weights_ = Buffer<double>(device, links), conductances_ = Buffer<double>(device, links),
  areas_ = Buffer<Vec3>(device, links);
  if (settings.diffusion.correction > 0) corrections_ = Buffer<Vec3>(device, links);
  if (convection == linear_upwind || convection == limited) spans_ = Buffer<Vec3>(device, links);
  if (convection == linear_upwind) offsets_ = Buffer<Vec3>(device, links);

  const int piece = std::min(links, 1 << 17);
  std::vector<double> weights(piece), conductances(piece);
  std::vector<Vec3> areas(piece), corrections(piece), spans(piece), offsets(piece);
  for (int begin = 0; begin < links; begin += piece) {
    const int count = std::min(piece, links - begin);
#pragma omp parallel for num_threads(device.threads)
    for (int i = 0; i < count; ++i) {
      const mesh::Link link = geometry.link(halves[begin + i]);
      weights[i] = link.weight, areas[i] = link.area, spans[i] = link.span, offsets[i] = link.to_face;
      conductances[i] = norm(link.area) * closeness(link, settings.diffusion);
      corrections[i] = link.area - conductances[i] * link.span;
    }
    const auto send = [&](auto& to, const auto& from) {
      if (to.size() > 0) copy(device, to.data() + begin, from.data(), count);
    };
    send(weights_, weights), send(conductances_, conductances), send(areas_, areas);
    send(corrections_, corrections), send(spans_, spans), send(offsets_, offsets);
  }
}

void Layout::add_sides(const mesh::Geometry& geometry, const mesh::Numbering& numbering) {
  const mesh::CellFaces& given = geometry.cell_faces;
  std::vector<int> starts{0}, faces, owners;
  std::vector<Side> list;
  for (int cell = 0; cell < cells; ++cell) {
    const int old = numbering.old_cells[cell];
    for (int i = given.starts[old]; i < given.starts[old + 1]; ++i) {
      if (given.beyond[i] >= 0) continue;
      const int face = given.halves[i].face();
      if (geometry.mesh.patches[geometry.patch_of(face)].kind == mesh::Patch::Kind::empty) continue;
      const double area = norm(geometry.areas[face]);
      const Vec3 normal = area > 0 ? geometry.areas[face] / area : Vec3{};
      const double distance = std::abs(dot(normal, geometry.face_centers[face] - geometry.centers[old]));
      list.push_back({normal, area, distance > 0 ? 1 / distance : 1});
      faces.push_back(face - inner_faces), owners.push_back(cell);
    }
    starts.push_back(static_cast<int>(list.size()));
  }
  sides = starts.back();
  side_starts_ = upload(device, starts), sides_ = upload(device, list);
  side_faces = upload(device, faces), side_cells = upload(device, owners);
}

void Layout::add_turns(const mesh::Geometry& geometry, std::span<const mesh::HalfFace> halves) {
  std::vector<mesh::Rotation> rotations(1);
  std::vector<std::uint16_t> by_patch;
  for (const std::optional<mesh::Rotation>& turn : geometry.turns) {
    by_patch.push_back(static_cast<std::uint16_t>(turn ? rotations.size() : 0));
    if (turn) rotations.push_back(*turn);
  }
  if (rotations.size() == 1) return;
  if (rotations.size() > 65536)
    throw InputError(geometry.mesh.name + ": more than 65535 patches are turned; merge some");
  std::vector<std::uint16_t> of_links, of_sides;
  for (const mesh::HalfFace half : halves)
    of_links.push_back(half.face() < inner_faces ? 0 : by_patch[geometry.patch_of(half.face())]);
  for (const int face : side_faces.download()) of_sides.push_back(by_patch[geometry.patch_of(inner_faces + face)]);
  rotations_ = upload(device, rotations), side_turns_ = upload(device, of_sides);
  if (std::ranges::any_of(of_links, [](int turn) { return turn != 0; })) link_turns_ = upload(device, of_links);
}

Polyhedra Layout::faces() const {
  return {.link_starts = link_starts_.data(),
          .neighbors = neighbors_.data(),
          .side_starts = side_starts_.data(),
          .volumes = volumes_.data(),
          .weights = weights_.data(),
          .conductances = conductances_.data(),
          .areas = areas_.data(),
          .corrections = corrections_.data(),
          .spans = spans_.data(),
          .offsets = offsets_.data(),
          .halves = halves_.data(),
          .side_list = sides_.data(),
          .link_turns = link_turns_.data(),
          .side_turns = side_turns_.data(),
          .rotations = rotations_.data()};
}

Pattern Layout::pattern() const { return {lower_starts_.data(), lower_.data(), upper_starts_.data(), upper_.data()}; }

Sweep Layout::sweep() {
  return {.device = device,
          .cells = cells,
          .stride = stride,
          .stages = static_cast<int>(stage_starts_.size()) - 1,
          .stage_starts = stage_starts_.data(),
          .tiles = tiles_.data(),
          .level_starts = level_starts_.data(),
          .partial = partial_.data(),
          .sums = sums_.data()};
}

Sweep Layout::sweep(int phase) {
  Sweep part = sweep();
  part.stage_starts += phase_starts_[phase], part.stages = phase_starts_[phase + 1] - phase_starts_[phase];
  return part;
}

}  // namespace tailrace::species
