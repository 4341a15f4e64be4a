// The TOML form of a PoissonCase.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "tailrace/case/case_file.hpp"
#include "tailrace/case/poisson_case.hpp"
#include "tailrace/case/table.hpp"

namespace tailrace {
namespace {

void read_input(const Value& table, std::string_view key, const std::filesystem::path& folder,
                PoissonCase::Input& input) {
  input.place = fmt::format("{}: {}", table.place(), key);
  const std::optional<Value> value = table.find(key);
  if (!value) return;
  input = value->is_text() ? parse_poisson_input(value->text(), value->name(), table.held(), folder)
                           : PoissonCase::Input{value->quantity(quantity::number), value->name()};
}

std::string rule_text(const poisson::Side& side) {
  if (side.kind == poisson::Side::Kind::periodic) return "periodic";
  if (side.kind == poisson::Side::Kind::flux) return fmt::format("flux:{}", side.c);
  return side == poisson::Side::fixed(side.c) ? fmt::format("fixed:{}", side.c)
                                              : fmt::format("robin:{},{},{}", side.a, side.b, side.c);
}

}  // namespace

std::optional<PoissonCase> read_poisson_case(const Value& root, const std::filesystem::path& path) {
  const std::optional<Value> table = root.find("poisson");
  if (!table) return std::nullopt;
  root.allow({"format", "poisson"});
  table->allow({"source", "conductivity", "fixed", "shape", "spacing", "boundary", "smooth", "threshold", "method",
                "tolerance", "max_iterations", "precision"});
  PoissonCase c;
  c.file = path, c.held = root.held();
  read_input(*table, "source", path.parent_path(), c.source);
  read_input(*table, "conductivity", path.parent_path(), c.conductivity);
  read_input(*table, "fixed", path.parent_path(), c.fixed);
  if (const auto shape = table->find("shape")) {
    for (const Value& size : shape->items()) c.shape.push_back(size.count(1, 1'000'000'000));
  }
  if (const auto spacing = table->find("spacing")) {
    c.spacing.clear();
    for (const Value& each : spacing->is_list() ? spacing->items() : std::vector{*spacing})
      c.spacing.push_back(each.positive(quantity::length));
  }
  if (const auto boundary = table->find("boundary")) {
    for (const Value& rule : boundary->entries())
      c.boundaries.push_back(parse_poisson_rule(rule.key() + '=' + rule.text(), rule.place()));
  }
  for (const auto& [key, target] :
       {std::pair{"smooth", &c.smooth}, {"threshold", &c.threshold}, {"tolerance", &c.tolerance}}) {
    if (const auto value = table->find(key)) *target = value->quantity(quantity::number);
  }
  if (const auto method = table->find("method")) c.method = method->text();
  if (const auto most = table->find("max_iterations")) c.max_iterations = most->count(1, 1'000'000'000'000);
  if (const auto precision = table->find("precision"))
    c.precision = precision->choice({"single", "double"}) == 0 ? Precision::float32 : Precision::float64;
  return c;
}

std::string to_toml(const PoissonCase& c) {
  std::string text = fmt::format(
      "# The problem as it was solved. `tailrace run` repeats it.\nformat = {}\n\n[poisson]\n", case_format);
  const auto put = [&](std::string_view key, const auto& value) { text += fmt::format("{} = {}\n", key, value); };
  for (const auto& [key, input] :
       {std::pair{"source", &c.source}, {"conductivity", &c.conductivity}, {"fixed", &c.fixed}}) {
    if (input->file) {
      put(key, toml_string(c.held.lasting_name(*input->file)));
    } else if (!std::isnan(input->number)) {
      put(key, input->number);
    }
  }
  if (!c.shape.empty()) put("shape", fmt::format("[{}]", fmt::join(c.shape, ", ")));
  put("spacing", fmt::format("[{}]", fmt::join(c.spacing, ", ")));
  for (const auto& [key, value] :
       {std::pair{"smooth", c.smooth}, {"threshold", c.threshold}, {"tolerance", c.tolerance}}) {
    if (value) put(key, *value);
  }
  if (c.method) put("method", toml_string(*c.method));
  if (c.max_iterations) put("max_iterations", *c.max_iterations);
  put("precision", toml_string(name(c.precision)));
  for (const PoissonCase::Rule& rule : c.boundaries) put("boundary." + rule.side, toml_string(rule_text(rule.value)));
  return text;
}

}  // namespace tailrace
