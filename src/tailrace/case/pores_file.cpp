// The text forms of a PoresCase.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tailrace/case/case_file.hpp"
#include "tailrace/case/pores_case.hpp"
#include "tailrace/case/table.hpp"

namespace tailrace {
namespace {

ScanOptions read_scan_options(const Value& table) {
  ScanOptions o;
  o.shape = each_of(table, "shape", [](const Value& size) {
    if (size.is_text()) throw size.error("must be a list of numbers, x first, such as [200, 200, 100]");
    return size.count(1, 1'000'000'000);
  });
  if (const auto pore = table.find("pore")) {
    const std::vector<std::string> parts = each_of(table, "pore", [](const Value& part) {
      return part.is_text() ? part.text() : fmt::format("{}", part.quantity(quantity::number));
    });
    o.pore = parse_value_set(fmt::format("{}", fmt::join(parts, ",")), pore->name());
  }
  if (const auto crop = table.find("crop")) o.crop = parse_crop(crop->text(), crop->name());
  if (const auto smooth = table.find("smooth")) o.smooth = smooth->not_negative(quantity::number);
  return o;
}

}  // namespace

std::string PoresCase::place(std::string key) const { return setting_name(file, std::move(key)); }

PoresCase::Phase parse_phase(std::string_view text, const std::string& place) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos)
    throw InputError(fmt::format(R"({}: "{}" is not VALUES=SHARE; give one such as 85=0.1)", place, text));
  return {parse_value_set(text.substr(0, equals), place),
          parse_quantity(text.substr(equals + 1), {{}, "a share of the pore's diffusivity", "0.1"}, place)};
}

PoresCase read_pores_case(const Value& root, const std::filesystem::path& path) {
  root.allow({"format", "pores"});
  const Value table = root.need("pores", "[pores]");
  table.allow({"scans", "voxel", "pore", "phase", "shape", "crop", "smooth", "axes", "measure", "periodic",
               "diffusivity", "peclet", "particles", "seed", "tolerance", "max_steps", "fields"});
  PoresCase c;
  c.file = path;
  static_cast<void>(table.need("scans", R"(["rock.tif"])"));
  c.scans = each_of(table, "scans", [&](const Value& name) { return path.parent_path() / name.text(); });
  c.reading = read_scan_options(table), c.reading.held = root.held();
  c.phases = each_of(table, "phase", [](const Value& phase) { return parse_phase(phase.text(), phase.name()); });
  c.measure = each_of(table, "measure", [](const Value& name) { return name.text(); });
  c.peclet = each_of(table, "peclet", [](const Value& number) { return number.not_negative(quantity::number); });
  if (const auto value = table.find("voxel")) c.voxel = value->positive(quantity::length);
  if (const auto value = table.find("diffusivity")) c.diffusivity = value->positive(quantity::diffusivity);
  if (const auto value = table.find("tolerance"))
    c.tolerance = value->is_text() ? parse_share(value->text(), value->name()) : value->positive(quantity::number);
  if (const auto value = table.find("axes")) c.axes = value->text();
  if (const auto value = table.find("periodic")) c.periodic = value->flag();
  if (const auto value = table.find("fields")) c.fields = value->flag();
  for (const auto& [key, target] :
       {std::pair{"max_steps", &c.max_steps}, {"particles", &c.particles}, {"seed", &c.seed}}) {
    if (const auto value = table.find(key)) *target = value->count(0, static_cast<std::int64_t>(most_seed));
  }
  return c;
}

std::string to_toml(const PoresCase& c) {
  std::string text = fmt::format(
      "# The scans as they were measured. `tailrace run` repeats it.\nformat = {}\n\n[pores]\n", case_format);
  const auto put = [&](std::string_view key, const auto& value) { text += fmt::format("{} = {}\n", key, value); };
  const auto put_all = [&](std::string_view key, const auto& values, auto spell) {
    std::vector<std::string> items;
    items.reserve(values.size());
    for (const auto& value : values) items.push_back(fmt::format("{}", spell(value)));
    if (!items.empty()) put(key, fmt::format("[{}]", fmt::join(items, ", ")));
  };
  put_all("scans", c.scans, [&](const auto& scan) { return toml_string(c.reading.held.lasting_name(scan)); });
  put_all("shape", c.reading.shape, std::identity{});
  if (c.reading.pore) put("pore", toml_string(to_text(*c.reading.pore)));
  put_all("phase", c.phases,
          [](const auto& p) { return toml_string(fmt::format("{}={}", to_text(p.values), p.diffusivity)); });
  if (c.reading.crop) put("crop", toml_string(to_text(*c.reading.crop)));
  for (const auto& [key, value] : {std::pair{"smooth", c.reading.smooth},
                                   {"voxel", c.voxel},
                                   {"diffusivity", c.diffusivity},
                                   {"tolerance", c.tolerance}}) {
    if (value) put(key, *value);
  }
  if (c.axes) put("axes", toml_string(*c.axes));
  put_all("measure", c.measure, toml_string);
  put("periodic", c.periodic);
  put_all("peclet", c.peclet, std::identity{});
  for (const auto& [key, value] : {std::pair{"max_steps", c.max_steps}, {"particles", c.particles}, {"seed", c.seed}}) {
    if (value) put(key, *value);
  }
  put("fields", c.fields);
  return text;
}

}  // namespace tailrace
