#include <map>
#include <utility>

#include "tailrace/channels/port_links.hpp"
#include "tailrace/compute/launch.hpp"
#include "tailrace/pores/step.hpp"

namespace tailrace::channels {
namespace {

using pores::LatticeView;
using Donor = PortLinks::Donor;
using Link = PortLinks::Link;
using Velocities = LatticeView::Velocities;

/// So many populations come in through a face.
constexpr int entering = 5;

KERNEL bool enters(Cell step, Cell inward) { return step.x * inward.x + step.y * inward.y + step.z * inward.z > 0; }

struct Donate {
  LatticeView lattice;
  pores::Collision collision;
  const Donor* donors;
  double* copies;

  KERNEL void operator()(Cell c) const {
    const Donor donor = donors[c.x];
    if (donor.cell < 0) return;
    double f[LatticeView::q], density = 0;
    UNROLLED
    for (int i = 0; i < LatticeView::q; ++i) density += f[i] = lattice.population(donor.cell, i);
    collision.relax<true>(f);
    int copy = entering * c.x;
    UNROLLED
    for (int i = 1; i < LatticeView::q; ++i) {
      if (enters(Velocities::step(i), donor.inward)) copies[copy++] = f[i] - 2 * Velocities::weight(i) * density;
    }
  }
};

struct Mend {
  double* populations;
  const Link* links;
  const double* copies;

  KERNEL void operator()(Cell c) const {
    const Link& link = links[c.x];
    populations[link.slot] = link.given + (link.copy < 0 ? populations[link.slot] : copies[link.copy]);
  }
};

/// A rank's own rims, and after them those of the ghosts that lie beside its cells.
class NearbyRims {
 public:
  struct Rim {
    int surface;
    double outflow;
  };

  NearbyRims(const Passages& passages, std::span<const double> outflows) : faces_(passages.host_faces()) {
    const pores::PoreView pores = passages.host_space().view();
    const int axis = passages.slabs().axis();
    std::vector<std::vector<Offer>> offers(passages.ranks().size());
    rims_.reserve(outflows.size());
    for (std::uint32_t r = 0; r < outflows.size(); ++r) {
      const auto [cell, side, surface] = passages.rims()[r];
      rims_.push_back({surface, outflows[r]});
      for (const int way : {2 * axis, 2 * axis + 1}) {
        if (const int next = faces_.neighbor(cell, way); next >= faces_.cells)
          offers[passages.slabs().owner(pores.cell(next)[axis])].push_back({pores.cell(cell), side, r, rims_.back()});
      }
    }
    offers = passages.ranks().deal(offers);
    for (int owner = 0; owner < std::ssize(offers); ++owner) {
      for (const Offer& offer : offers[owner]) {
        of_ghosts_[{pores.find(offer.at), offer.side}] = static_cast<int>(rims_.size());
        rims_.push_back(offer.rim), ghosts_.push_back({owner, offer.number});
      }
    }
  }

  const Rim& operator[](int rim) const { return rims_[rim]; }
  [[nodiscard]] std::span<const Halo::Ghost> ghosts() const { return ghosts_; }

  /// The rim from beyond which a population comes, on its way into `rim`'s cell; or a negative number.
  [[nodiscard]] int donor_of(const Passages::Rim& rim, Cell step) const {
    int donor = rim.cell;
    for (int a = 0; a < faces_.sides / 2; ++a) {
      if (a != rim.side / 2 && step[a] != 0) donor = faces_.neighbor(rim.cell, 2 * a + (step[a] < 0 ? 1 : 0));
    }
    if (donor < faces_.cells) return donor >= 0 ? Voxels::rim(faces_.neighbor(donor, rim.side)) : -1;
    const auto found = of_ghosts_.find({donor, rim.side});
    return found != of_ghosts_.end() ? found->second : -1;
  }

 private:
  struct Offer {
    Cell at;
    int side;
    std::uint32_t number;
    Rim rim;
  };

  Voxels faces_;
  std::vector<Rim> rims_;
  std::vector<Halo::Ghost> ghosts_;
  std::map<std::pair<int, int>, int> of_ghosts_;  ///< by cell and side
};

std::vector<Link> list_links(const Circuit& circuit, const NearbyRims& nearby, double time_step) {
  const std::vector<Passages::Rim>& rims = circuit.passages.rims();
  std::vector<Link> links;
  std::vector<int> surfaces;
  std::vector<double> inflows(circuit.drives.size());
  for (int r = 0; r < std::ssize(rims); ++r) {
    const Passages::Rim& rim = rims[r];
    const Drive& drive = circuit.drives[rim.surface];
    for (int i = 1, entered = 0; i < LatticeView::q; ++i) {
      if (!enters(Velocities::step(i), side::outward(rim.side ^ 1))) continue;
      const int donor = nearby.donor_of(rim, Velocities::step(i)), place = entered++;
      if (donor < 0 || nearby[donor].surface != rim.surface) continue;
      const double given = drive.by_pressure ? 2 * drive.value * time_step * time_step / flow::sound_speed_squared
                                             : -nearby[r].outflow - nearby[donor].outflow;
      links.push_back({LatticeView::slot(rim.cell, i), drive.by_pressure ? entering * donor + place : -1,
                       Velocities::weight(i) * given});
      inflows[rim.surface] += links.back().given, surfaces.push_back(rim.surface);
    }
  }
  circuit.passages.ranks().add_up(std::span<double>(inflows));
  for (std::size_t k = 0; k < links.size(); ++k) {
    if (links[k].copy < 0) links[k].given *= circuit.drives[surfaces[k]].value * time_step / inflows[surfaces[k]];
  }
  return links;
}

std::vector<Donor> list_donors(const Circuit& circuit) {
  std::vector<Donor> donors;
  donors.reserve(circuit.passages.rims().size());
  for (const Passages::Rim& rim : circuit.passages.rims())
    donors.push_back({circuit.drives[rim.surface].by_pressure ? rim.cell : -1, side::outward(rim.side ^ 1)});
  return donors;
}

}  // namespace

PortLinks::PortLinks(const Circuit& circuit, std::span<const double> outflows, double time_step)
    : device_(circuit.passages.device()), donors_(device_, list_donors(circuit)) {
  const NearbyRims nearby(circuit.passages, outflows);
  links_ = Buffer<Link>(device_, list_links(circuit, nearby, time_step));
  halo_ = Halo(device_, nearby.ghosts());
  copies_ = Buffer<double>(device_, entering * (donors_.size() + nearby.ghosts().size()));
}

void PortLinks::step(pores::Lattice& lattice) {
  for_each(device_, {static_cast<int>(donors_.size())},
           Donate{lattice.view(), lattice.collision(), donors_.data(), copies_.data()});
  halo_.refresh(copies_.data(), donors_.size(), entering);
  lattice.step();
  for_each(device_, {static_cast<int>(links_.size())}, Mend{lattice.view().populations, links_.data(), copies_.data()});
}

}  // namespace tailrace::channels
