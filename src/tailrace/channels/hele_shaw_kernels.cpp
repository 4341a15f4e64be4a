#include "tailrace/channels/hele_shaw.hpp"
#include "tailrace/compute/launch.hpp"
#include "tailrace/compute/sums.hpp"

namespace tailrace::channels {
namespace {

struct Fill {
  double* values;

  KERNEL void operator()(Cell c) const { values[c.x] = 1; }
};

/// No cell has less than one that is walled in, whatever the solve has left.
struct StorePermeability {
  const double* solution;
  Momentum momentum;
  float* permeability;

  KERNEL Largest<double> operator()(Cell c) const {
    const double value = ::fmax(solution[c.x] / momentum.shear, 1 / (12 * momentum.shear + momentum.drag));
    permeability[c.x] = static_cast<float>(value);
    return {value};
  }
};

struct Speeds {
  Largest<double> top;
  double sum = 0;

  KERNEL friend Speeds operator+(Speeds a, Speeds b) { return {a.top + b.top, a.sum + b.sum}; }
};

struct MeasureSpeed {
  Voxels faces;

  KERNEL Speeds operator()(Cell c) const {
    const Vec3 u = mean_velocity(faces, c.x);
    const double speed = ::sqrt(dot(u, u));
    return {{speed}, speed};
  }
};

/// At a potential of 0 in all cells. An inlet with a flow rate has the developed profile.
std::vector<double> rim_outflows(const Circuit& circuit, const std::vector<float>& permeability) {
  const std::vector<Passages::Rim>& rims = circuit.passages.rims();
  std::vector<double> totals(circuit.drives.size()), outflows;
  for (const Passages::Rim& rim : rims) totals[rim.surface] += permeability[rim.cell];
  circuit.passages.ranks().add_up(std::span<double>(totals));
  outflows.reserve(rims.size());
  for (const Passages::Rim& rim : rims) {
    const Drive& drive = circuit.drives[rim.surface];
    outflows.push_back(-drive.value * permeability[rim.cell] *
                       (drive.by_pressure ? 2 / circuit.momentum.viscosity : 1 / totals[rim.surface]));
  }
  return outflows;
}

}  // namespace

// A gap far below a cell has side layers that no grid sees. It is taken for a wider one with a thicker fluid and the
// same drag, which the lattice bears better.
Momentum Momentum::averaged(double viscosity, double depth) {
  const double gap = std::max(depth, 0.5);
  return {viscosity * (gap / depth) * (gap / depth), 6.0 / 5, 12 / (gap * gap), 54.0 / 35};
}

std::vector<std::uint8_t> Circuit::has_pressure() const {
  std::vector<std::uint8_t> flags;
  flags.reserve(passages.rims().size());
  for (const Passages::Rim& rim : passages.rims()) flags.push_back(drives[rim.surface].by_pressure ? 1 : 0);
  return flags;
}

HeleShaw::HeleShaw(const Circuit& circuit) {
  const Passages& passages = circuit.passages;
  const Device& device = passages.device();
  const Communicator& all = passages.ranks();
  const Momentum& momentum = circuit.momentum;
  const Extent cells{passages.cells()};
  permeability = {device, static_cast<std::size_t>(passages.held())};
  {
    Potential profile(passages, {.held = std::vector<std::uint8_t>(passages.rims().size()),
                                 .wall_weight = 2,
                                 .sink = static_cast<float>(momentum.drag / momentum.shear)});
    for_each(device, cells, Fill{profile.values()});
    profile.solve(1e-8);
    top_permeability = all.most(
        reduce(device, {passages.held()}, StorePermeability{profile.values(), momentum, permeability.data()}).value);
  }
  fluxes = {device, passages.face_count()}, potential = {device, static_cast<std::size_t>(cells.x)};
  passages.set_rim_outflows(rim_outflows(circuit, permeability.download()), fluxes.data());
  Potential pressure(passages, {permeability.data(), circuit.has_pressure()});
  // Behind an inlet's pressure, the flow is a small difference of large terms.
  const bool pressed = std::ranges::any_of(circuit.drives, [](Drive d) { return d.by_pressure && d.value != 0; });
  pressure.project(fluxes.data(), pressed ? 1e-14 : 1e-9);
  copy(device, potential.data(), pressure.values(), potential.size());
  const Speeds speeds = all.total(reduce(device, cells, MeasureSpeed{passages.faces(fluxes.data())}));
  top_speed = speeds.top.value, mean_speed = speeds.sum / static_cast<double>(passages.total());
}

}  // namespace tailrace::channels
