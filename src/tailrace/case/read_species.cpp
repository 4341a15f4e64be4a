#include "tailrace/case/read_species.hpp"

#include <fmt/format.h>

#include "tailrace/case/case_file.hpp"

namespace tailrace {

using particles::Release;

void require_species_name(const Value& entry) {
  if (!is_species_name(entry.key()) || entry.key() == "time")
    throw entry.error("cannot name a species; use a letter and then letters, digits and _, and not the word time");
}

int read_species_of(const Value& table, const std::vector<std::string>& names) {
  return static_cast<int>(table.need("species", toml_string(names[0])).choice(Words(names.begin(), names.end())));
}

decltype(Release::site) read_site(const Value& table, int dimensions) {
  const auto point = [&](std::string_view key) {
    return table.need(key, dimensions == 2 ? "[1, 2]" : "[1, 2, 3]").vector(quantity::length, dimensions);
  };
  constexpr std::string_view reason = "names a second place, and a release has one";
  if (const auto port = table.find("port")) {
    table.forbid({"at", "min", "max", "center", "radius"}, reason);
    return Release::Inlet{port->text()};
  }
  if (table.find("at")) {
    table.forbid({"min", "max", "center", "radius"}, reason);
    return point("at");
  }
  if (table.find("center") || table.find("radius")) {
    table.forbid({"min", "max"}, reason);
    return Release::Ball{point("center"), table.need("radius", "\"2 um\"").positive(quantity::length)};
  }
  if (!table.find("min") && !table.find("max")) return Release::Everywhere{};
  const Box3 box{point("min"), point("max")};
  if (lower(box.low, box.high) != box.low) throw table.need("max", "").error("is below min along an axis; swap them");
  return box;
}

std::pair<double, double> read_period(const Value& table) {
  const std::optional<Value> time = table.find("time"), until = table.find("until");
  const double start = time ? time->not_negative(quantity::time) : 0,
               stop = until ? until->positive(quantity::time) : infinity;
  if (until && stop <= start) throw until->error("is not after the time at which the release begins; give a later one");
  return {start, stop};
}

Case::Carrier read_carrier_name(const Value& word, const Case& c) {
  const auto chosen = static_cast<Case::Carrier>(word.choice({Case::carrier_names[0], Case::carrier_names[1]}));
  if (chosen == Case::Carrier::steady && c.varies())
    throw word.error("cannot be steady, as a boundary or the acceleration depends on t; leave it out");
  return chosen;
}

void require_rest(const Case& c) {
  using enum Case::Boundary::Type;
  for (const Case::Boundary& b : c.boundaries) {
    if (!b.velocity && (b.type == wall || b.type == slip || b.type == periodic)) continue;
    throw particles::fault(b.place,
                           fmt::format(R"({} drives or drains a flow, and without [fluid] nothing flows; add one, or )"
                                       R"(make it "reflecting", "absorbing" or "periodic")",
                                       b.where));
  }
  for (const Solid& solid : c.solids) {
    if (solid.angular_velocity != Vec3{})
      throw particles::fault(
          solid.place,
          solid.name + " turns, and without [fluid] nothing flows; add one, or leave angular_velocity out");
  }
}

}  // namespace tailrace
