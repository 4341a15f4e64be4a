// The TOML form of a MixerCase. Its keys are the options.
#include <fmt/ranges.h>

#include "tailrace/case/mixer_case.hpp"
#include "tailrace/case/table.hpp"
#include "tailrace/case/toml_writer.hpp"

namespace tailrace {
namespace {

template <class T>
struct Key {
  std::string_view name;
  T MixerCase::* member;
  QuantityKind kind = {};
};

using Quantity = Key<std::optional<double>>;
constexpr std::array quantities{Quantity{"pixel", &MixerCase::pixel, quantity::length},
                                Quantity{"depth", &MixerCase::depth, quantity::length},
                                Quantity{"cell", &MixerCase::cell, quantity::length},
                                Quantity{"threshold", &MixerCase::threshold, quantity::number},
                                Quantity{"viscosity", &MixerCase::viscosity, quantity::dynamic_viscosity},
                                Quantity{"density", &MixerCase::density, quantity::density},
                                Quantity{"time", &MixerCase::time, quantity::time}};

using Texts = Key<std::vector<std::string>>;
constexpr std::array lists{Texts{"inlet", &MixerCase::inlets}, Texts{"outlet", &MixerCase::outlets},
                           Texts{"diffusivity", &MixerCase::diffusivities}, Texts{"reaction", &MixerCase::reactions},
                           Texts{"wall_reaction", &MixerCase::wall_reactions}};

using Word = Key<std::optional<std::string>>;
constexpr std::array words{Word{"fluid", &MixerCase::fluid}, Word{"model", &MixerCase::model}};

using Count = Key<std::optional<std::int64_t>>;
constexpr std::array count_keys{Count{"particles", &MixerCase::particles}, Count{"seed", &MixerCase::seed},
                                Count{"frames", &MixerCase::frames}, Count{"max_steps", &MixerCase::max_steps}};

std::string read_text(const Value& value) {
  return value.is_text() || value.key() != "diffusivity" ? value.text()
                                                         : fmt::format("{}", value.positive(quantity::diffusivity));
}

}  // namespace

std::string MixerCase::place(std::string key) const { return setting_name(file, std::move(key)); }

MixerCase read_mixer_case(const Value& root, const std::filesystem::path& path) {
  root.allow({"format", "mixer"});
  const Value table = root.need("mixer", "[mixer]");
  Words known{"file", "unit", "invert", "fields"};
  const auto learn = [&](const auto& keys) {
    for (const auto& key : keys) known.push_back(key.name);
  };
  learn(quantities), learn(lists), learn(words), learn(count_keys);
  table.allow(known);

  MixerCase c;
  c.file = path, c.held = root.held(), c.chip = path.parent_path() / table.need("file", "\"chip.png\"").text();
  const auto read = [&](const auto& keys, auto convert) {
    for (const auto& key : keys) {
      if (const std::optional<Value> value = table.find(key.name)) c.*key.member = convert(*value, key.kind);
    }
  };
  read(quantities, [](const Value& value, const QuantityKind& kind) { return value.not_negative(kind); });
  read(words, [](const Value& value, const QuantityKind&) { return value.text(); });
  read(count_keys,
       [](const Value& value, const QuantityKind&) { return value.count(0, static_cast<std::int64_t>(most_seed)); });
  for (const Texts& key : lists) c.*key.member = each_of(table, key.name, read_text);
  if (const auto value = table.find("unit")) c.unit = value->unit();
  if (const auto value = table.find("invert")) c.invert = value->flag();
  if (const auto value = table.find("fields")) c.fields = value->flag();
  return c;
}

std::string to_toml(const MixerCase& c) {
  TomlWriter out(3, 0);
  out.text = fmt::format("# The chip as it was run. `tailrace run` repeats it.\nformat = {}\n", case_format);
  out.heading("[mixer]");
  out.put("file", c.chip.string());
  out.put("unit", c.unit);
  for (const Quantity& key : quantities) out.put(key.name, c.*key.member);
  for (const Word& key : words) out.put(key.name, c.*key.member);
  for (const Texts& key : lists) {
    std::vector<std::string> items = c.*key.member;
    std::ranges::transform(items, items.begin(), toml_string);
    if (!items.empty()) out.raw(key.name, fmt::format("[{}]", fmt::join(items, ", ")));
  }
  for (const Count& key : count_keys) {
    if (const std::optional<std::int64_t>& count = c.*key.member) out.raw(key.name, std::to_string(*count));
  }
  if (c.invert) out.raw("invert", "true");
  if (!c.fields) out.raw("fields", "false");
  return out.text;
}

}  // namespace tailrace
