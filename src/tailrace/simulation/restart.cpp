#include "tailrace/simulation/restart.hpp"

#include <fmt/format.h>

#include "tailrace/base/units.hpp"
#include "tailrace/case/case_file.hpp"
#include "tailrace/io/file.hpp"

namespace tailrace::simulation {
namespace {

constexpr const char *step_trait = "time step", *sampling_trait = "time between samples",
                     *collision_trait = "collision", *lattice_trait = "lattice",
                     *lattice_step_trait = "time step of the flow";

constexpr int digits = 10;

std::string digest(std::string_view text, std::uint32_t sum = 0) {
  return fmt::format("#{:08x}", io::checksum(text, sum));
}

io::Traits traits_of(const Simulation& simulation) {
  io::Traits traits = case_traits(simulation.description());
  traits.insert({{lattice_trait, simulation.choices().lattice},
                 {collision_trait, simulation.choices().collision},
                 {step_trait, fmt::format("{}", simulation.choices().step)},
                 {"precision", std::string(name(simulation.description().flow.precision))},
                 {"probes", digest(probes_toml(simulation.description(), digits))}});
  return traits;
}

void visit_state(Simulation& simulation, Record& record, const std::function<void(NamedState)>& visit) {
  std::vector<NamedState> parts{record.history.state(), named_state("run.frames", record.frame_times),
                                named_state("run.fields", record.field_times)};
  for (NamedState& part : parts) visit(std::move(part));
  record.steadiness.visit_state(visit);
  simulation.visit_state(visit);
}

}  // namespace

// Stored checkpoints hold these texts: how one is worded must never change. Ten digits forgive a change of units.
io::Traits case_traits(const Case& c) {
  std::uint32_t files = 0;
  for (const Solid& solid : c.solids) {
    if (const auto* file = std::get_if<Solid::File>(&solid.form)) files = io::checksum(*file->bytes, files);
  }
  const Extent n = c.grid.cells;
  io::Traits traits{{"cells", fmt::format("{} {} {}", n.x, n.y, n.z)},
                    {"cell size", fmt::format("{:.10g}", c.grid.cell_size)},
                    {"origin", report::format_vector(c.grid.origin, 3, digits)},
                    {sampling_trait, fmt::format("{}", c.output.sample_every.value_or(0))},
                    {"solids", digest(solids_toml(c, digits), files)},
                    {"boundaries", digest(boundaries_toml(c, digits))}};
  if (c.flows()) {
    traits.insert({{"density", fmt::format("{:.10g}", c.fluid.density)},
                   {"viscosity", fmt::format("{:.10g}", c.fluid.viscosity)},
                   {"force or sponge", digest(forcing_toml(c, digits))}});
  }
  if (c.particles) {
    const random::Settings& noise = c.particles->settings.noise;
    traits.insert({{"size", report::format_vector(c.plain_size.value_or(c.grid.bounds().size()), 3, digits)},
                   {step_trait, fmt::format("{}", c.time.step.value_or(0))},
                   {"seed", std::to_string(noise.seed)},
                   {"generator", fmt::format("{} {}", random::generator_names[static_cast<int>(noise.generator)],
                                             digest(random::encode_table(noise.table)))},
                   {"species, reactions or releases", digest(particles_toml(c, digits))}});
  }
  if (c.solutes) {
    traits.insert({{step_trait, fmt::format("{}", c.time.step.value_or(0))},
                   {"probes", digest(probes_toml(c, digits))},
                   {"species, reactions or releases", digest(solutes_toml(c, digits))}});
  }
  if (c.carrier == Case::Carrier::unsteady) {
    traits.insert({{lattice_trait, c.flow.lattice.value_or("")},
                   {collision_trait, c.flow.collision.value_or("")},
                   {"precision", std::string(name(c.flow.precision))},
                   {lattice_step_trait, fmt::format("{}", c.lattice_step.value_or(0))}});
  }
  return traits;
}

void save_checkpoint(const std::filesystem::path& path, Simulation& simulation, Record& record) {
  std::vector<NamedState> states;
  visit_state(simulation, record, [&](NamedState state) { states.push_back(std::move(state)); });
  io::write_checkpoint(path, traits_of(simulation), states, ranks(simulation.device()));
}

void adopt_choices(const io::Checkpoint& checkpoint, Case& c) {
  io::Traits traits = checkpoint.traits();
  const auto interval = [&](const char* name) {
    const std::optional<double> seconds = parse_number(traits[name]);
    return seconds > 0 ? seconds : std::nullopt;
  };
  if (!c.time.step) c.time.step = interval(step_trait);
  if (!c.output.sample_every) c.output.sample_every = interval(sampling_trait);
  if (c.carries() && !c.lattice_step) c.lattice_step = interval(lattice_step_trait);
  const std::string collision = c.flow.collision.value_or(traits[collision_trait]);
  const std::string lattice = c.flow.lattice.value_or(traits[lattice_trait]);
  if (!flow::works_on(collision, lattice) || std::ranges::count(flow::lattice_names(c.grid.dimensions), lattice) == 0)
    return;
  c.flow.collision = collision;
  c.flow.lattice = lattice;
}

void load_checkpoint(io::Checkpoint& checkpoint, Simulation& simulation, Record& record) {
  checkpoint.require(traits_of(simulation));
  visit_state(simulation, record, [&](const NamedState& state) { checkpoint.load(state); });
}

}  // namespace tailrace::simulation
