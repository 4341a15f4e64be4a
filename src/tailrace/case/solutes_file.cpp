#include "tailrace/base/spelling.hpp"
#include "tailrace/case/read_solutes.hpp"
#include "tailrace/case/read_species.hpp"
#include "tailrace/case/toml_writer.hpp"

namespace tailrace {
namespace {

using Names = std::vector<std::string>;
using Carrier = Case::Carrier;

Expression read_concentration(const Value& value) {
  Expression e = value.expression(concentration_kind);
  return e.is_constant() ? value.not_negative(concentration_kind) : e;
}

SolutesCase::Species read_species(const Value& entry) {
  require_species_name(entry);
  entry.allow({"diffusivity", "initial", "particles"});
  SolutesCase::Species species{
      .name = entry.key(),
      .diffusivity = entry.need("diffusivity", "\"1e-9 m^2/s\"").positive(quantity::diffusivity),
      .place = entry.place()};
  if (const auto initial = entry.find("initial")) species.initial = read_concentration(*initial);
  return species;
}

SolutesCase::Reaction read_reaction(const Value& table, const Names& names) {
  table.allow({"equation", "rate", "reverse_rate", "wall"});
  const Value text = table.need("equation", "\"A + B -> C\"");
  SolutesCase::Reaction r{.equation = parse_equation(text.text(), names, text.place()), .place = text.place()};
  if (const auto wall = table.find("wall"); wall && (!wall->is_flag() || wall->flag()))
    r.wall.emplace(wall->is_flag() ? std::string() : wall->text());
  const auto read_rate = [&](std::string_view key, std::size_t order) {
    const QuantityKind kind = rate_kind(order, r.wall.has_value());
    return table.need(key, kind.example).not_negative(kind);
  };
  r.rate = read_rate("rate", r.equation.left.size());
  if (r.equation.reversible) {
    r.reverse_rate = read_rate("reverse_rate", r.equation.right.size());
  } else {
    table.forbid({"reverse_rate"}, "is for an equation with <->, and this one goes one way");
  }
  return r;
}

SolutesCase::Release read_solute_release(const Value& table, const Names& names, const Case& c) {
  table.forbid({"port"}, "is for molecules; for a field, give that port a concentration in [boundary]");
  table.allow({"species", "rate", "concentration", "time", "until", "at", "min", "max", "center", "radius"});
  const int dimensions = c.grid.dimensions;
  SolutesCase::Release release{.species = read_species_of(table, names),
                               .site = read_site(table, dimensions),
                               .concentration = {},
                               .place = table.place()};
  if (const auto rate = table.find("rate")) {
    table.forbid({"concentration"}, "contradicts rate");
    release.rate = rate->not_negative(
        dimensions == 3 ? QuantityKind{{.time = -1, .amount = 1}, "an amount a second", "\"2 nmol/s\""}
                        : QuantityKind{{.length = -1, .time = -1, .amount = 1},
                                       "an amount a second and depth, as the case is 2D",
                                       R"x("2 nmol/(m s)")x"});
  } else {
    release.concentration = table.need("concentration", "1; or give a rate").not_negative(concentration_kind);
  }
  if (c.time.end == Case::Time::End::steady)
    table.forbid({"time", "until"}, "has no meaning unless end in [time] is a time");
  std::tie(release.start, release.stop) = read_period(table);
  return release;
}

/// A flow is stepped beside the species if anything says that it changes.
Carrier read_carrier(const Value& root, const Case& c) {
  const bool steady = c.time.end == Case::Time::End::steady;
  if (!root.find("fluid")) {
    root.forbid({"transport"}, "is about a flow, and without [fluid] nothing flows");
    require_rest(c);
    return Carrier::none;
  }
  Carrier carrier = c.varies() || (!steady && !c.initial.velocity.is_zero()) ? Carrier::unsteady : Carrier::steady;
  if (const auto options = root.find("transport")) {
    options->allow({"flow"});
    if (const auto flow = options->find("flow")) carrier = read_carrier_name(*flow, c);
  }
  return carrier;
}

void check_concentrations(const Concentrations& given, const Absorption& absorption, const Case& c) {
  const Names names = c.solutes ? c.solutes->names() : Names{};
  for (const auto& [name, value] : given.values) {
    const auto refuse = [&](const std::string& complaint) { return particles::fault(given.place, complaint); };
    if (!c.solutes)
      throw refuse("a concentration needs species that are fields; add [species] with no particles, or leave it out");
    if (std::ranges::count(names, name) == 0) {
      throw refuse(fmt::format("concentration has the unknown species \"{}\"; {}", name,
                               suggest(name, Words(names.begin(), names.end()))));
    }
    if (absorption.speeds.contains(name) || absorption.speeds.contains(""))
      throw refuse(name + " is both held and absorbed here; leave one out");
    if (value.uses_time() && c.time.end == Case::Time::End::steady)
      throw refuse(name + " depends on t, so there is no steady state; give end a time in [time]");
  }
}

void read_fields(const Value& root, const Case& c, SolutesCase& s) {
  const Value table = root.need("species", "[species]");
  for (const Value& entry : table.entries()) s.species.push_back(read_species(entry));
  require_species_count(s.species.size(), table.place());
  const Names names = s.names();
  if (const auto list = root.find("reaction")) {
    for (const Value& each : list->tables()) s.reactions.push_back(read_reaction(each, names));
  }
  if (const auto list = root.find("release")) {
    for (const Value& each : list->tables()) s.releases.push_back(read_solute_release(each, names, c));
  }
  s.check();
  root.forbid({"particles"}, "is for molecules, and no species has particles");
  if (const auto output = root.find("output"))
    output->forbid({"vorticity_range", "average_from", "kinetic_energy"},
                   "is about a flow, and this output is that of the species");
}

}  // namespace

void require_species_count(std::size_t count, const std::string& place) {
  constexpr std::size_t most = 64;
  if (count > most) throw particles::fault(place, fmt::format("there are more than {} species; use fewer", most));
}

bool has_solutes(const Value& root) {
  const std::optional<Value> table = root.find("species");
  const std::vector<Value> entries = table ? table->entries() : std::vector<Value>{};
  const auto counted = [](const Value& entry) { return entry.is_table() && entry.find("particles"); };
  return !entries.empty() && std::ranges::none_of(entries, counted);
}

Concentrations read_concentrations(const Value& value) {
  if (!value.is_table()) throw value.error("must name its species; write it as in { dye = 1 }");
  Concentrations given{{}, value.place()};
  for (const Value& entry : value.entries()) given.values[entry.key()] = read_concentration(entry);
  return given;
}

void read_solutes(const Value& root, Case& c) {
  if (c.solutes) {
    read_fields(root, c, *c.solutes);
    c.carrier = read_carrier(root, c);
  } else {
    root.forbid({"transport"}, "is for species that are fields, and there are none");
  }
  for (const Case::Boundary& b : c.boundaries) check_concentrations(b.concentration, b.absorption, c);
  for (const Solid& solid : c.solids) check_concentrations(solid.concentration, solid.absorption, c);
}

std::string solutes_toml(const Case& c, int digits) {
  if (!c.solutes) return {};
  const std::vector<std::string> names = c.solutes->names();
  TomlWriter out(c.grid.dimensions, digits);
  if (c.flows()) out.heading("[transport]"), out.put("flow", std::string(c.carrier_name()));
  out.heading("[species]");
  for (const SolutesCase::Species& s : c.solutes->species)
    out.raw(s.name, fmt::format("{{ diffusivity = {}, initial = {} }}", out.of(s.diffusivity), out.of(s.initial)));
  for (const SolutesCase::Reaction& r : c.solutes->reactions) {
    out.heading("[[reaction]]");
    out.put("equation", to_text(r.equation, names));
    out.put("rate", r.rate);
    if (r.equation.reversible) out.put("reverse_rate", r.reverse_rate);
    if (r.wall) out.raw("wall", r.wall->empty() ? "true" : toml_string(*r.wall));
  }
  for (const SolutesCase::Release& release : c.solutes->releases) {
    out.heading("[[release]]");
    out.put("species", names[release.species]);
    write_site(out, release.site);
    release.concentration ? out.put("concentration", release.concentration) : out.put("rate", release.rate);
    if (release.start > 0) out.put("time", release.start);
    if (std::isfinite(release.stop)) out.put("until", release.stop);
  }
  return out.text;
}

}  // namespace tailrace
