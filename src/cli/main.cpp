// Reads the command line. This is the only file that sees CLI11, which is slow to compile.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <cmath>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "tailrace/base/error.hpp"
#include "tailrace/base/units.hpp"
#include "tailrace/base/version.hpp"

namespace tailrace::cli {
namespace {

std::int64_t parse_count(const std::string& text, const std::string& option) {
  const std::optional<double> value = parse_number(text);
  if (value && *value == std::floor(*value) && std::abs(*value) < 1e18) return static_cast<std::int64_t>(*value);
  throw InputError(fmt::format("{}: \"{}\" is not a whole number; give one such as 100", option, text));
}

/// "0.05" or "5%".
double parse_share(std::string_view text, const std::string& option) {
  const bool percent = text.ends_with('%');
  const double value =
      parse_quantity(text.substr(0, text.size() - (percent ? 1 : 0)), {{}, "a share", "0.05 or 5%"}, option);
  if (!percent && value >= 1) {
    throw InputError(fmt::format("{0}: {1} is not a share below 1; for per cent write {1}%", option, text));
  }
  return percent ? value / 100 : value;
}

/// "10", "10deg" or "10°".
double parse_degrees(std::string_view text, const std::string& option) {
  for (const std::string_view unit : {"deg", "\u00b0"}) {
    if (text.ends_with(unit)) text.remove_suffix(unit.size());
  }
  return parse_quantity(text, {{}, "degrees", "10"}, option);
}

Vec2 parse_point(std::string_view text, const std::string& option) {
  if (std::ranges::count(text, ',') != 1) {
    throw InputError(fmt::format("{}: \"{}\" is not a point in the plane; give X,Y, such as 2,0.5", option, text));
  }
  const std::size_t comma = text.find(',');
  return {parse_quantity(text.substr(0, comma), quantity::length, option),
          parse_quantity(text.substr(comma + 1), quantity::length, option)};
}

Precision parse_precision(const std::string& text, const std::string& option) {
  for (const Precision precision : {Precision::float32, Precision::float64}) {
    if (text == name(precision)) return precision;
  }
  throw InputError(fmt::format("{}: \"{}\" is not offered; choose single or double", option, text));
}

int parse_threads(const std::string& text, const std::string& option) {
  const std::int64_t threads = parse_count(text, option);
  if (threads >= 1 && threads <= 1024) return static_cast<int>(threads);
  throw InputError(fmt::format("{}: {} is out of range; give a value from 1 to 1024", option, text));
}

std::string parse_word(const std::string& text, const std::string& option) {
  if (text.empty()) throw InputError(option + ": the value is empty; give one, or leave the option out");
  return text;
}

auto quantity_of(const QuantityKind& kind) {
  return [&kind](const std::string& text, const std::string& option) { return parse_quantity(text, kind, option); };
}

/// An option whose text `parse(text, option)` turns into `target`.
template <class Target, class Parse>
void add_value(CLI::App& app, const std::string& option, const char* placeholder, Target& target, Parse parse,
               const std::string& help) {
  const auto store = [&target, parse, option](const std::string& text) { target = parse(text, option); };
  app.add_option_function<std::string>(option, store, help)->type_name(placeholder);
}

void add_machine_options(CLI::App& app, Shared& s) {
  add_value(app, "--device", "NAME", s.device, parse_word, "auto (default), cpu, cuda or cuda:N");
  add_value(app, "--threads", "N", s.threads, parse_threads, "CPU threads (default: all)");
  add_value(app, "--precision", "NAME", s.precision, parse_precision, "single (default) or double");
  app.add_flag("--json", s.json, "Print the results as JSON");
  app.add_flag("--quiet", s.quiet, "Print no notes or progress");
}

void add_output_options(CLI::App& app, Shared& s) {
  add_value(app, "--out", "DIR", s.out, parse_word, "Folder for the results (default: <input name>.out)");
  app.add_flag("--overwrite", s.overwrite, "Replace earlier results in that folder");
  app.add_flag("--dry-run", s.dry_run, "Draw the geometry and state cells, memory and time");
}

void add_tunnel_options(CLI::App& app, jobs::TunnelOptions& o) {
  const auto number = quantity_of(quantity::number);
  add_value(app, "file", "FILE", o.input, parse_word, "A PNG or JPEG drawing, or an airfoil .dat");
  app.get_option("file")->required();
  add_value(app, "--reynolds", "RE", o.reynolds, number, "Reynolds number, on the body's longer side");
  add_value(app, "--length", "LENGTH", o.length, quantity_of(quantity::length), "That side, such as 4.2m or 5mm");
  add_value(app, "--speed", "SPEED", o.speed, quantity_of(quantity::speed), "Of the stream, such as 30m/s");
  add_value(app, "--fluid", "NAME", o.fluid, parse_word, "air (default) or water, in place of --reynolds");
  add_value(app, "--resolution", "CELLS", o.resolution, number, "Cells along that side (default: 20 to 144)");
  add_value(app, "--angle", "DEGREES", o.angle, parse_degrees, "Turn the body nose up");
  add_value(app, "--blockage", "SHARE", o.blockage, parse_share,
            "Body height over tunnel height (default: 5% or less)");
  add_value(app, "--threshold", "GREY", o.threshold, number,
            "Solid below this level, 0 to 255 (default: from the picture)");
  app.add_flag("--invert", o.invert, "Take light for solid");
  add_value(app, "--collision", "NAME", o.collision, parse_word,
            fmt::format("{} (default: regularized)", fmt::join(flow::collision_names(), ", ")));
  add_value(app, "--steps", "N", o.steps, parse_count, "Stop after N steps (default: once the averages settle)");
  add_value(app, "--time", "TIME", o.time, quantity_of(quantity::time), "Stop at this time, such as 50ms");
  add_value(app, "--frames", "N", o.frames, parse_count, "Frames in the movie; 0 for none (default: up to 200)");
  app.add_flag("--classic", o.classic, "One cell a pixel in a fixed, walled tunnel");
  const auto store_probes = [&o](const std::vector<std::string>& points) {
    for (const std::string& point : points) o.probes.push_back(parse_point(point, "--probe"));
  };
  app.add_option_function<std::vector<std::string>>("--probe", store_probes,
                                                    "Record the flow at a point; may be repeated")
      ->type_name("X,Y")
      ->allow_extra_args(false);
}

int dispatch(int argc, char** argv) {
  CLI::App app("Tailrace: from a drawing to its flow, drag and lift.", "tailrace");
  app.set_version_flag("--version", fmt::format("tailrace {}", version()));
  app.require_subcommand(0, 1);
  Shared shared;

  jobs::TunnelOptions tunnel_options;
  CLI::App* tunnel_command = app.add_subcommand("tunnel", "Put a drawing or an airfoil in a wind tunnel");
  add_tunnel_options(*tunnel_command, tunnel_options);
  add_output_options(*tunnel_command, shared);
  add_machine_options(*tunnel_command, shared);

  std::vector<std::string> bench_names;
  CLI::App* bench_command = app.add_subcommand("bench", "Measure the solvers' speed on this machine");
  bench_command->add_option("names", bench_names, "Which to measure: flow2d (default: all)")->type_name("NAME");
  add_machine_options(*bench_command, shared);

  const CLI::App* info_command = app.add_subcommand("info", "Show the version and the devices");

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    const std::vector<CLI::App*> given = app.get_subcommands();
    throw InputError(
        fmt::format("{}; see `tailrace {}--help`", error.what(), given.empty() ? "" : given[0]->get_name() + ' '));
  }
  if (tunnel_command->parsed()) return tunnel(tunnel_options, shared);
  if (bench_command->parsed()) return bench(bench_names, shared);
  if (info_command->parsed()) return info();
  throw InputError("name a command: tunnel, bench or info; see `tailrace --help`");
}

}  // namespace
}  // namespace tailrace::cli

int main(int argc, char** argv) {
  namespace cli = tailrace::cli;
  try {
    const int status = cli::dispatch(argc, argv);
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return status;
    cli::print_error("cannot write to standard output");
    return status == cli::exit_status::done ? cli::exit_status::failed : status;
  } catch (const tailrace::InputError& error) {
    cli::print_error(error.what());
    return cli::exit_status::bad_input;
  } catch (const std::bad_alloc&) {
    cli::print_error("there is not enough memory for this; use a smaller picture or a lower --resolution");
    return cli::exit_status::bad_input;
  } catch (const std::exception& error) {
    cli::print_error(error.what());
    return cli::exit_status::failed;
  }
}
