#include "tailrace/mesh/part.hpp"

#include "tailrace/mesh/cutter.hpp"

namespace tailrace::mesh {
namespace {

void send(const Communicator& all, int peer, Cutting cutting) {
  cutting.for_lists([&](const auto& list) {
    const std::size_t size = list.size();
    all.start({}, {Message::of(peer, &size, 1), Message::of(peer, list.data(), size)}, {})->finish();
  });
}

Cutting receive(const Communicator& all) {
  Cutting cutting;
  cutting.for_lists([&](auto& list) {
    std::size_t size = 0;
    all.start({}, {}, {Message::of(0, &size, 1)})->finish();
    list.resize(size);
    all.start({}, {}, {Message::of(0, list.data(), size)})->finish();
  });
  return cutting;
}

/// One part at a time. Returns the first rank's.
Cutting send_parts(const Communicator& all, const Geometry& whole, std::span<const int> rank_of) {
  Cutter cutter(whole, rank_of, all.size());
  for (int peer = 1; peer < all.size(); ++peer) send(all, peer, cutter.cut(peer));
  return cutter.cut(0);
}

}  // namespace

Part::Part(const Device& device, const std::function<Mesh()>& make) : ranks_(ranks(device)) {
  std::vector<int> rank_of;
  if (ranks_.first()) {
    whole_mesh_ = std::make_shared<const Mesh>(make());
    counts_ = {whole_mesh_->cells, whole_mesh_->inner_faces(), whole_mesh_->faces()};
    if (ranks_.several()) rank_of = ranks_of_cells(*whole_mesh_, ranks_);
    whole_ = std::make_shared<const Geometry>(*whole_mesh_, device.threads);
  }
  counts_ = ranks_.each(counts_).front();
  mesh_ = whole_mesh_, geometry_ = whole_;
  if (ranks_.several()) share_out(rank_of, device.threads);
}

void Part::share_out(std::span<const int> rank_of, int threads) {
  Cutting own = ranks_.first() ? send_parts(ranks_, *whole_, rank_of) : receive(ranks_);
  own.mesh.cells = static_cast<int>(own.cells.size() - own.mesh.ghosts.size());
  if (ranks_.first()) own.mesh.name = whole_mesh_->name;
  for (const Cutting::Patch& patch : own.patches) {
    own.mesh.patches.push_back(
        {.name = {}, .kind = patch.kind, .start = patch.start, .size = patch.size, .partner = patch.partner});
  }
  mesh_ = std::make_shared<const Mesh>(std::move(own.mesh));
  geometry_ = std::make_shared<const Geometry>(*mesh_, threads, own.ghost_centers, std::move(own.turns));
  cells_ = std::move(own.cells), faces_ = std::move(own.faces);
  boundary_.assign(faces_.begin() + mesh_->inner_faces(), faces_.end());
  for (int& face : boundary_) face -= counts_.inner_faces;
}

Field Part::deal(Field field) const {
  const int components = ranks_.each(field.components).front();
  return {deal_cells(std::move(field.cells), components), deal_boundary(std::move(field.boundary), components),
          components};
}

std::vector<double> Part::deal_cells(std::vector<double> values, int components) const {
  return picked(std::move(values), own_cells(), components);
}

std::vector<double> Part::deal_faces(std::vector<double> values) const { return picked(std::move(values), faces_, 1); }

Field Part::collect(Field field) const {
  return {collect_cells(std::move(field.cells), field.components),
          placed(std::move(field.boundary), boundary_, field.components, counts_.faces - counts_.inner_faces,
                 std::span(mesh_->owner).subspan(mesh_->inner_faces())),
          field.components};
}

std::vector<double> Part::collect_cells(std::vector<double> values, int components) const {
  return placed(std::move(values), own_cells(), components, counts_.cells);
}

std::vector<double> Part::collect_faces(std::vector<double> values) const {
  return placed(std::move(values), faces_, 1, counts_.faces, mesh_->owner);
}

std::vector<double> Part::placed(std::vector<double> values, std::span<const int> numbers, std::size_t width,
                                 std::size_t count, std::span<const int> owners) const {
  if (!ranks_.several()) return values;
  constexpr int nowhere = -1;
  std::vector<int> places(numbers.begin(), numbers.end());
  for (std::size_t i = 0; i < owners.size(); ++i) {
    if (owners[i] >= mesh_->cells) places[i] = nowhere;
  }
  places = ranks_.collected(std::move(places)), values = ranks_.collected(std::move(values));
  std::vector<double> all(ranks_.first() ? count * width : 0);
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (places[i] != nowhere) std::copy_n(values.data() + i * width, width, all.data() + places[i] * width);
  }
  return all;
}

}  // namespace tailrace::mesh
