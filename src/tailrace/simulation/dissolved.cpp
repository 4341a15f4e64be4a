#include "tailrace/simulation/dissolved.hpp"

#include <fmt/format.h>

#include <set>

#include "tailrace/base/spelling.hpp"
#include "tailrace/channels/shear.hpp"
#include "tailrace/report/ticks.hpp"

namespace tailrace::simulation {
namespace {

using channels::Passages;
using channels::Voxels;

std::vector<double> diffusivities_of(const SolutesCase& c, const Grid& grid) {
  std::vector<double> all;
  all.reserve(c.species.size());
  for (const SolutesCase::Species& s : c.species) all.push_back(s.diffusivity / (grid.cell_size * grid.cell_size));
  return all;
}

/// In each cell, of the walls that answer to `where`, or of all if that is empty.
std::vector<float> wall_areas(const Basin& basin, const std::string& where) {
  const Voxels faces = basin.passages.host_faces();
  const auto reacts = [&](int next) {
    if (next == Voxels::wall) return where.empty();
    const Surface& surface = basin.surfaces[basin.passages.rims()[Voxels::rim(next)].surface];
    return surface.kind == Surface::Kind::wall && (where.empty() || surface.answers_to(where));
  };
  std::vector<float> areas(faces.cells);
  for (int side = 0; side < faces.sides; ++side) {
    for (int cell = 0; cell < faces.cells; ++cell) {
      if (const int next = faces.neighbor(cell, side); next < 0 && reacts(next))
        areas[cell] += static_cast<float>(wall_area(basin.passages, cell, side));
    }
  }
  return areas;
}

InputError no_wall(const Basin& basin, const std::string& where, const std::string& place) {
  std::vector<std::string_view> names;
  for (const Surface& surface : basin.surfaces) {
    if (surface.kind == Surface::Kind::wall) names.emplace_back(surface.name);
  }
  if (where.empty() || names.empty()) return particles::fault(place, "the fluid touches no such wall; leave wall out");
  return particles::fault(place, fmt::format("the fluid touches no wall \"{}\"; {}", where, suggest(where, names)));
}

std::vector<species::MassAction> reactions_of(const SolutesCase& c, const Basin& basin) {
  const double cell = basin.passages.grid().cell_size;
  std::vector<species::MassAction> all;
  for (const SolutesCase::Reaction& r : c.reactions) {
    const double scale = r.wall ? 1 / cell : 1;
    species::MassAction action{r.equation.left, r.equation.right, scale * r.rate, scale * r.reverse_rate};
    if (r.wall && basin.depth) {
      // A film of a quarter of the depth is a Sherwood number of 8, between those of slow and fast walls: 8.24
      // and 7.54.
      action.film = *basin.depth / cell / 4, action.area = 2 * cell / *basin.depth;
      all.push_back(action);
    }
    if (r.wall) {
      action.film = 0.5, action.area = 1, action.areas = wall_areas(basin, *r.wall);
      const bool touches = std::ranges::any_of(action.areas, [](float area) { return area > 0; });
      if (!basin.depth && !basin.passages.ranks().any(touches)) throw no_wall(basin, *r.wall, r.place);
    }
    all.push_back(std::move(action));
  }
  return all;
}

/// A site that holds no centre gets the cell that it lies in.
std::vector<int> cells_of(const SolutesCase::Release& release, const Passages& passages) {
  using particles::Release;
  const auto* box = std::get_if<Box3>(&release.site);
  const auto* ball = std::get_if<Release::Ball>(&release.site);
  const auto* point = std::get_if<Vec3>(&release.site);
  std::vector<int> cells;
  for (int cell = 0; cell < passages.cells() && point == nullptr; ++cell) {
    const Vec3 p = passages.center(cell);
    if (box != nullptr ? box->contains(p) : ball == nullptr || norm(p - ball->center) <= ball->radius)
      cells.push_back(cell);
  }
  if (passages.ranks().any(!cells.empty())) return cells;
  const Grid& grid = passages.grid();
  const Vec3 middle = box != nullptr ? box->center() : ball != nullptr ? ball->center : std::get<Vec3>(release.site);
  Cell c;
  for (int a = 0; a < grid.dimensions; ++a)
    c[a] = static_cast<int>(std::lround(std::clamp(grid.locate(middle)[a], 0.0, grid.cells[a] - 1.0)));
  if (const int cell = passages.slabs().owns(c) ? passages.host_space().view().find(c) : -1; cell >= 0) cells = {cell};
  if (passages.ranks().any(!cells.empty()) && grid.bounds().grown(1e-6 * grid.cell_size).contains(middle)) return cells;
  throw particles::fault(release.place, "this release lies in no fluid; move it, and check its units");
}

double checked(double value, const Expression& e, const std::string& place, Vec3 point, int dimensions) {
  if (value >= 0 && value <= 1e30) return value;
  throw particles::fault(
      place, fmt::format("\"{}\" is {:g} at ({}) m; a concentration must be finite and not negative",
                         e.is_constant() ? "" : e.text(), value, report::format_vector(point, dimensions, 3)));
}

}  // namespace

Dissolved::Dissolved(SolutesCase solutes, Basin basin)
    : case_(std::move(solutes)),
      basin_(std::move(basin)),
      solver_(passages().device(), passages().faces(basin_.fluxes), passages().space().halo(),
              diffusivities_of(case_, passages().grid()), reactions_of(case_, basin_)),
      releasing_(case_.releases.size()),
      given_(case_.species.size(), std::vector<double>(passages().rims().size())),
      grips_(given_) {
  for (const SolutesCase::Release& release : case_.releases) {
    const std::size_t cells = ranks().total(sites_.emplace_back(cells_of(release, passages())).size());
    site_volumes_.push_back(basin_.cell_volume() * static_cast<double>(cells));
  }
  for (const Surface& surface : basin_.surfaces) {
    for (const auto& [name, value] : surface.concentration.values) rims_vary_ = rims_vary_ || value.uses_time();
  }
  for (int i = 0; i < count(); ++i) {
    const SolutesCase::Species& s = case_.species[i];
    if (s.initial.is_constant() && s.initial({}, 0) == 0) continue;
    std::vector<double> cells(passages().cells());
    for (int cell = 0; cell < passages().cells(); ++cell) {
      const Vec3 p = passages().center(cell);
      cells[cell] = checked(s.initial(p, 0), s.initial, s.place, p, passages().grid().dimensions);
    }
    solver_.set_values(i, cells);
  }
  heed_flow(0);
}

double Dissolved::given_at(const Expression& value, const Passages::Rim& rim, double time) const {
  const Grid& grid = passages().grid();
  const Vec3 p = passages().center(rim.cell) + grid.cell_size / 2 * as_vector(side::outward(rim.side));
  return checked(value(p, time), value, basin_.surfaces[rim.surface].concentration.place, p, grid.dimensions);
}

double Dissolved::highest_given(int species, double time) const {
  constexpr int moments = 97;
  double highest = 0;
  for (const Passages::Rim& rim : passages().rims()) {
    const auto& values = basin_.surfaces[rim.surface].concentration.values;
    const auto value = values.find(case_.species[species].name);
    for (int i = 0; value != values.end() && i <= (value->second.uses_time() ? moments : 0); ++i)
      highest = std::max(highest, given_at(value->second, rim, time * i / moments));
  }
  for (const SolutesCase::Release& release : case_.releases) {
    if (release.species == species) highest = std::max(highest, release.concentration.value_or(0));
  }
  return ranks().most(highest);
}

// Nothing diffuses through an opening, so an inlet brings exactly its flow times its concentration.
double Dissolved::grip(int species, std::size_t rim, bool drains) const {
  const auto& [cell, side, number] = passages().rims()[rim];
  const Surface& surface = basin_.surfaces[number];
  const std::string& name = case_.species[species].name;
  const double size = passages().grid().cell_size;
  // A surface that almost touches a centre would cut the step in time.
  const double gap = basin_.gaps.empty() ? 0.5 : std::max(basin_.gaps[rim], 0.1);
  const double diffusion = case_.species[species].diffusivity / (size * size * gap);
  for (const auto& [absorbed, speed] : surface.absorption.speeds) {
    if (absorbed == name || absorbed.empty())
      return 1 / (1 / diffusion + size / (speed * wall_area(passages(), cell, side)));
  }
  if (surface.kind == Surface::Kind::open) return drains && surface.concentration.values.empty() ? -1 : 0;
  return surface.concentration.values.contains(name) ? diffusion : 0;
}

void Dissolved::heed_flow(double time) {
  const std::vector<Passages::Rim>& rims = passages().rims();
  outflows_ = passages().rim_outflows(basin_.fluxes);
  std::vector<double> net(basin_.surfaces.size());
  for (std::size_t r = 0; r < rims.size(); ++r) net[rims[r].surface] += outflows_[r];
  ranks().add_up(std::span(net));
  for (int i = 0; i < count(); ++i) {
    for (std::size_t r = 0; r < rims.size(); ++r) grips_[i][r] = grip(i, r, net[rims[r].surface] > 0);
  }
  set_rims(time);
  longest_step_ = solver_.longest_step();
}

void Dissolved::set_rims(double time) {
  const std::vector<Passages::Rim>& rims = passages().rims();
  for (int i = 0; i < count(); ++i) {
    for (std::size_t r = 0; r < rims.size(); ++r) {
      const auto& values = basin_.surfaces[rims[r].surface].concentration.values;
      if (const auto value = values.find(case_.species[i].name); value != values.end())
        given_[i][r] = given_at(value->second, rims[r], time);
    }
    solver_.set_rims(i, given_[i], grips_[i]);
  }
}

void Dissolved::set_sources(double time) {
  const std::vector<bool> before = releasing_;
  for (std::size_t r = 0; r < before.size(); ++r)
    releasing_[r] = time >= case_.releases[r].start && time < case_.releases[r].stop;
  if (releasing_ == before) return;
  for (int i = 0; i < count(); ++i) {
    if (std::ranges::count(case_.releases, i, &SolutesCase::Release::species) == 0) continue;
    std::vector<double> feed(passages().cells()), loss(feed);
    for (std::size_t r = 0; r < before.size(); ++r) {
      const SolutesCase::Release& release = case_.releases[r];
      if (!releasing_[r] || release.species != i) continue;
      const double firm = 1e9 / std::min(longest_step_, release.stop - release.start);
      const double rate = release.rate / site_volumes_[r];
      for (const int cell : sites_[r])
        feed[cell] += rate + firm * release.concentration.value_or(0), loss[cell] += release.concentration ? firm : 0;
    }
    solver_.set_sources(i, feed, loss);
  }
}

bool Dissolved::is_held(int species) const {
  return std::ranges::any_of(case_.releases,
                             [&](const SolutesCase::Release& r) { return r.species == species && r.concentration; });
}

void Dissolved::require_steady_state() const {
  if (std::ranges::count(basin_.surfaces, Surface::Kind::open, &Surface::kind) > 0) return;
  for (int i = 0; i < count(); ++i) {
    const auto decays = [&](const SolutesCase::Reaction& r) {
      return r.equation.left == std::vector{i} && !r.equation.reversible;
    };
    if (is_held(i) || ranks().any(std::ranges::any_of(grips_[i], [](double grip) { return grip > 0; })) ||
        std::ranges::any_of(case_.reactions, decays))
      continue;
    throw particles::fault(case_.species[i].place,
                           "nothing lets this species out or holds its value, so it has no one steady state; give end "
                           "a time in [time], such as end = \"2 s\"");
  }
}

// The equations keep these bounds, and the iterations keep them to their tolerance.
void Dissolved::keep_bounds(int species) {
  const bool fed = std::ranges::count(case_.releases, species, &SolutesCase::Release::species) > 0;
  if (fed || case_.reacts(species)) return solver_.clip(species, 0, infinity);
  double least = infinity, most = 0;
  for (std::size_t r = 0; r < outflows_.size(); ++r) {
    if (grips_[species][r] < 0 || (grips_[species][r] == 0 && outflows_[r] >= 0)) continue;
    least = std::min(least, given_[species][r]), most = std::max(most, given_[species][r]);
  }
  least = ranks().least(least), most = ranks().most(most);
  if (least <= most) solver_.clip(species, least, most);
}

bool Dissolved::settle(const Observer& observer) {
  set_sources(0);
  settled_ = solver_.settle([&](const species::Settling& s) {
    observer.progress({.steps = s.iterations, .unsteadiness = {}, .residual = s.change});
    return !observer.should_stop();
  });
  for (int i = 0; i < count(); ++i) keep_bounds(i);
  interrupted_ = observer.should_stop();
  return !interrupted_;
}

double Dissolved::usual_step(double duration) const {
  constexpr double parts = 8, fewest_steps = 200;
  return report::round_down(std::min(parts * longest_step_, duration / fewest_steps));
}

// A step is cut where a release begins or ends, however short that is.
void Dissolved::advance(double time, double step) {
  std::set<double> cuts{step};
  for (const SolutesCase::Release& release : case_.releases) {
    for (const double cut : {release.start - time, release.stop - time}) {
      if (cut > 0 && cut < step) cuts.insert(cut);
    }
  }
  bool followed = true;
  for (double done = 0; const double cut : cuts) {
    set_sources(time + (done + cut) / 2);
    followed = follow(time + done, cut - done) && followed;
    done = cut;
  }
  if (ranks().any(!followed)) ++lost_steps_;
}

// Strang's splitting, with the halves between two parts joined.
bool Dissolved::follow(double time, double step) {
  const auto parts = std::max<std::int64_t>(1, std::llround(std::ceil(step / longest_step_)));
  const double part = step / static_cast<double>(parts);
  bool followed = solver_.react(part / 2);
  for (std::int64_t i = 1; i <= parts; ++i) {
    if (rims_vary_) set_rims(time + (static_cast<double>(i) - 0.5) * part);
    solver_.transport(part);
    followed = solver_.react(i < parts ? part : part / 2) && followed;
  }
  return followed;
}

void Dissolved::visit_state(const std::function<void(NamedState)>& visit) {
  for (int i = 0; i < count(); ++i)
    visit(named_state("species." + std::to_string(i), passages().device(), solver_.values_on_device(i),
                      passages().cells())
              .in_turn());
  visit(named_state("species.lost_steps", cpu_device(), &lost_steps_, 1));
}

}  // namespace tailrace::simulation
