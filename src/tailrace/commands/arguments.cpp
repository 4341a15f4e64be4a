// This is the only file that sees CLI11, which is slow to compile.
#include "tailrace/commands/arguments.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "tailrace/base/units.hpp"
#include "tailrace/base/version.hpp"
#include "tailrace/commands/values.hpp"
#include "tailrace/io/picture_formats.hpp"

namespace tailrace::commands {
namespace {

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

/// The same for an option that may be repeated, and adds to a list.
template <class Target, class Parse>
CLI::Option* add_values(CLI::App& app, const std::string& option, const char* placeholder, std::vector<Target>& target,
                        Parse parse, const std::string& help) {
  const auto store = [&target, parse, option](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) target.push_back(parse(text, option));
  };
  return app.add_option_function<std::vector<std::string>>(option, store, help)->type_name(placeholder);
}

void add_machine_options(CLI::App& app, Shared& s, const char* precisions = "half, single (default) or double") {
  add_value(app, "--device", "NAME", s.device, parse_word, "auto (default), cpu, cuda or cuda:N");
  add_value(app, "--threads", "N", s.threads, parse_threads, "CPU threads (default: all)");
  add_value(app, "--precision", "NAME", s.precision, parse_precision, precisions);
  app.add_flag("--json", s.json, "Print the results as JSON");
  app.add_flag("--quiet", s.quiet, "Print no notes or progress");
}

void add_output_options(CLI::App& app, Shared& s) {
  add_value(app, "--out", "DIR", s.out, parse_word, "Folder for the results (default: <input name>.out)");
  app.add_flag("--overwrite", s.overwrite, "Replace earlier results in that folder");
  app.add_flag("--resume", s.resume, "Go on from the checkpoint in that folder");
  app.add_flag("--dry-run", s.dry_run, "Draw the geometry and state cells, memory and time");
}

void add_run_options(CLI::App& app, jobs::RunOptions& o) {
  const auto time = quantity_of(quantity::time);
  add_value(app, "--collision", "NAME", o.collision, parse_word,
            fmt::format("{}", fmt::join(flow::collision_names(), ", ")));
  add_value(app, "--steps", "N", o.steps, parse_count, "Stop at step N");
  add_value(app, "--time", "TIME", o.time, time, "Stop at this time, such as 50ms");
  add_value(app, "--frames", "N", o.frames, parse_count, "Frames in the movie; 0 for none");
  add_value(app, "--checkpoint-every", "TIME", o.checkpoint_every, time,
            "By the clock (default: 10min); 0 for no checkpoint");
}

void add_tunnel_options(CLI::App& app, jobs::TunnelOptions& o) {
  const auto number = quantity_of(quantity::number);
  add_value(app, "file", "FILE", o.input, parse_word,
            fmt::format("A drawing ({}), an .npy array, an airfoil .dat or an STL", io::picture_format_names()));
  app.get_option("file")->required();
  add_value(app, "--reynolds", "RE", o.reynolds, number, "Reynolds number, on the body's longer side");
  add_value(app, "--length", "LENGTH", o.length, quantity_of(quantity::length), "That side, such as 4.2m or 5mm");
  add_value(app, "--speed", "SPEED", o.speed, quantity_of(quantity::speed), "Of the stream, such as 30m/s");
  add_value(app, "--fluid", "NAME", o.fluid, parse_word, "air (default) or water, in place of --reynolds");
  add_value(app, "--resolution", "CELLS", o.resolution, number, "Cells along that side (default: 20 to 144)");
  add_value(app, "--angle", "DEGREES", o.angle, parse_degrees, "Turn the body nose up");
  add_value(app, "--rotate", "X,Y,Z", o.rotate, parse_turn,
            "First turn an STL by these degrees about x, then y, then z");
  add_value(app, "--blockage", "SHARE", o.blockage, parse_share,
            "Frontal area over tunnel section (default: at most 5%, or 1% in 3D)");
  add_value(app, "--threshold", "GREY", o.threshold, number,
            "Solid below this level, 0 to 255 (default: from the picture)");
  app.add_flag("--invert", o.invert, "Take light for solid");
  app.add_flag("--classic", o.classic, "One cell a pixel in a fixed, walled tunnel");
  add_values(app, "--probe", "X,Y[,Z]", o.probes, parse_lengths, "Record the flow at a point; may be repeated")
      ->allow_extra_args(false);
}

void add_poisson_options(CLI::App& app, PoissonCase& c) {
  const auto number = quantity_of(quantity::number);
  const auto input = [&c](const std::string& text, const std::string& option) {
    return parse_poisson_input(text, option, c.held);
  };
  add_value(app, "--source", "FILE|VALUE", c.source, input, "f: an .npy file, a picture or a number (default: 0)");
  add_value(app, "--conductivity", "FILE|VALUE", c.conductivity, input, "k, likewise; 0 masks a cell (default: 1)");
  add_value(app, "--fixed", "FILE|VALUE", c.fixed, input, "u where it is given, and NaN in the free cells");
  add_values(app, "--boundary", "SIDE=RULE", c.boundaries, parse_poisson_rule,
             "left, right, bottom, top, back, front or all = fixed:V, flux:V, robin:A,B,C or periodic; "
             "may be repeated (default: no flux)");
  add_value(app, "--spacing", "H|X,Y[,Z]", c.spacing, parse_spacing, "The size of a cell, such as 5um (default: 1)");
  add_value(app, "--shape", "XxY[xZ]", c.shape, parse_shape, "The cells, if no file gives them");
  add_value(app, "--smooth", "CELLS", c.smooth, number, "Blur the conductivity by a Gaussian of this deviation");
  add_value(app, "--threshold", "LEVEL", c.threshold, number, "Then make it 1 from this level up, and 0 below");
  add_value(app, "--method", "NAME", c.method, parse_word, "multigrid (default), jacobi or red-black");
  add_value(app, "--tolerance", "SHARE", c.tolerance, number, "Of the residual (default: 1e-8)");
  add_value(app, "--max-iterations", "N", c.max_iterations, parse_count,
            "Give up after N (default: 1000, or 1e7 for a relaxation)");
}

void add_pores_options(CLI::App& app, PoresCase& c, Shared& s) {
  const auto number = quantity_of(quantity::number);
  const auto words = [](const std::string& text, const std::string& option) {
    return parse_list(text, option, parse_word);
  };
  add_values(app, "scans", "SCAN", c.scans, parse_word,
             "A TIFF, a folder of slices, a raw, .npy or .npz file, or a picture; or several")
      ->required();
  add_value(app, "--voxel", "LENGTH", c.voxel, quantity_of(quantity::length), "The size of a voxel, such as 5.3um");
  add_value(app, "--pore", "VALUE[,VALUE]|LOW:HIGH", c.reading.pore, parse_value_set,
            "The stored values that are pore (default: the lighter of two, or the darker part of a grey scan)");
  add_values(app, "--phase", "VALUES=SHARE", c.phases, parse_phase,
             "Other values that conduct, with this share of the pore's diffusivity; may be repeated")
      ->allow_extra_args(false);
  add_value(app, "--shape", "XxYxZ", c.reading.shape, parse_shape, "Of a raw file, if its name does not give it");
  add_value(app, "--crop", "X0:X1,Y0:Y1,Z0:Z1", c.reading.crop, parse_crop,
            "Keep the voxels from each first number to before the second");
  add_value(app, "--smooth", "VOXELS", c.reading.smooth, number, "First blur by a Gaussian of this deviation");
  add_value(app, "--axes", "LETTERS", c.axes, parse_word, "Along which to measure (default: xyz)");
  add_value(app, "--measure", "NAME[,NAME]", c.measure, words,
            "tortuosity, permeability, dispersion (default: the first two)");
  app.add_flag("--periodic", c.periodic, "Repeat the sample along every axis, and give the full tensors");
  add_value(app, "--diffusivity", "VALUE", c.diffusivity, quantity_of(quantity::diffusivity),
            "In the pore (default: 1e-9m^2/s)");
  add_value(app, "--peclet", "PE[,PE]", c.peclet, parse_peclet_numbers, "Of the dispersion (default: 1,10,100)");
  add_value(app, "--particles", "N", c.particles, parse_count, "For each of those (default: 10000)");
  add_value(app, "--seed", "N", c.seed, parse_count, "Of their random numbers (default: 0)");
  add_value(app, "--tolerance", "SHARE", c.tolerance, parse_share,
            "Of the permeability; the tortuosity gets a tenth (default: 0.1%)");
  add_value(app, "--max-steps", "N", c.max_steps, parse_count, "Give up any solve after N steps or iterations");
  app.add_flag_callback("--no-fields", [&c] { c.fields = false; }, "Write no .vti files");
  add_output_options(app, s);
  app.get_option("--resume")->group("");
  add_machine_options(app, s, "double");
}

void add_mixer_options(CLI::App& app, MixerCase& c, Shared& s) {
  const auto length = quantity_of(quantity::length);
  const auto add_texts = [&](const char* option, const char* placeholder, std::vector<std::string>& texts,
                             const std::string& help) {
    add_values(app, option, placeholder, texts, parse_word, help + "; may be repeated")->allow_extra_args(false);
  };
  add_value(app, "file", "FILE", c.chip, parse_word,
            fmt::format("A mask ({}, or an .npy array) with the channel in light, or an STL of the channel",
                        io::picture_format_names()));
  app.get_option("file")->required();
  add_value(app, "--pixel", "LENGTH", c.pixel, length, "The size of a mask's pixel, such as 5um");
  add_value(app, "--depth", "LENGTH", c.depth, length, "Of a mask's channels, such as 50um");
  add_value(app, "--unit", "UNIT", c.unit, parse_length_unit, "Of an STL, such as mm (default: m)");
  add_texts("--inlet", "PORT:RATE[:SPECIES=VALUE]", c.inlets,
            "A flow rate or a pressure, such as left1:0.5uL/min:dye=1");
  add_texts("--outlet", "PORT", c.outlets, "A port at zero pressure (default: every other end)");
  add_texts("--diffusivity", "[SPECIES=]VALUE", c.diffusivities, "Such as 4e-10m^2/s (default: 1e-9m^2/s)");
  add_texts("--reaction", "EQUATION:RATE", c.reactions, "In the fluid, such as \"A + B -> C:1e3 1/(M s)\"");
  add_texts("--wall-reaction", "EQUATION:RATE", c.wall_reactions, "On all walls, such as \"A -> B:2um/s\"");
  add_value(app, "--fluid", "NAME", c.fluid, parse_word, "water (default) or air");
  add_value(app, "--viscosity", "VALUE", c.viscosity, quantity_of(quantity::dynamic_viscosity),
            "In place of that fluid's, such as 3.5cP");
  add_value(app, "--density", "VALUE", c.density, quantity_of(quantity::density), "Likewise, such as 1060kg/m^3");
  add_value(app, "--model", "NAME", c.model, parse_word,
            "averaged or 3d (default: by depth over width and Reynolds number)");
  add_value(app, "--cell", "LENGTH", c.cell, length, "The size of a cell (default: the pixel, or what suits the STL)");
  add_value(app, "--threshold", "GREY", c.threshold, quantity_of(quantity::number),
            "Solid below this level, 0 to 255 (default: from the picture)");
  app.add_flag("--invert", c.invert, "Take dark for the channel");
  add_value(app, "--particles", "N", c.particles, parse_count, "0 for none (default: 10000)");
  add_value(app, "--seed", "N", c.seed, parse_count, "Of their random numbers (default: 0)");
  add_value(app, "--time", "TIME", c.time, quantity_of(quantity::time),
            "Follow the species into a clean chip for so long (default: steady)");
  add_value(app, "--frames", "N", c.frames, parse_count, "Frames in the movie of that; 0 for none");
  add_value(app, "--max-steps", "N", c.max_steps, parse_count, "Give up the flow after N steps");
  app.add_flag_callback("--no-fields", [&c] { c.fields = false; }, "Write no .vti file");
  add_output_options(app, s);
  app.get_option("--resume")->group("");
  add_machine_options(app, s, "double");
}

void add_species_options(CLI::App& app, jobs::SpeciesOptions& o, Shared& s) {
  add_value(app, "case", "FOLDER", o.folder, parse_word, "An OpenFOAM case, into which the time folders are written");
  app.get_option("case")->required();
  app.add_flag("--terms", o.terms, "Also write the explicit terms and matrixSpecie's matrix, from the first step on");
  app.add_flag("--vtu", o.vtu, "Also write each time as a .vtu file, beside the report");
  add_output_options(app, s);
  app.get_option("--out")->description("Folder for the report (default: <case name>.out)");
  app.get_option("--overwrite")->description("Replace earlier time folders and the report");
  app.get_option("--resume")->description("Start from the latest time folder");
  add_machine_options(app, s, "double");
}

void add_random_options(CLI::App& app, RandomOptions& o, Shared& s) {
  app.require_subcommand(1);
  CLI::App* make = app.add_subcommand("make", "Search for parameter sets, and write them as a MersenneTwister.dat");
  CLI::App* check = app.add_subcommand("check", "Prove the period of each set in such a file, and rate its masks");
  for (CLI::App* command : {make, check}) {
    add_value(*command, "file", "FILE", o.table, parse_word, "The table");
    command->get_option("file")->required();
    add_value(*command, "--threads", "N", s.threads, parse_threads, "CPU threads (default: all)");
  }
  add_value(*make, "--streams", "N", o.streams, parse_count, "How many sets (default: 32768)");
  make->add_flag("--overwrite", s.overwrite, "Replace the file");

  CLI::App* words = app.add_subcommand("words", "Write raw 32-bit words to standard output, from each stream in turn");
  add_value(*words, "--generator", "NAME", o.generator, parse_word, "philox (default) or mt607");
  add_value(*words, "--streams", "N", o.streams, parse_count, "How many to interleave (default: 32768)");
  add_value(*words, "--seed", "N", o.seed, parse_count, "Default: 0");
  add_value(*words, "--count", "N", o.count, parse_count, "How many words (default: until the reader stops)");
}

/// The parser would take "-disc.png" for short options, of which there is only -h, and "[a]" for a list.
std::string shielded(const std::string& word) {
  const bool odd = word.starts_with('[') || (word.starts_with('-') && !word.starts_with("--") && word != "-h");
  std::error_code ignored;
  return odd && !parse_number(word) && std::filesystem::exists(word, ignored) ? "./" + word : word;
}

}  // namespace

Request parse_arguments(const std::vector<std::string>& arguments, io::Held held) {
  CLI::App app("Tailrace: from a shape to its flow.", "tailrace");
  app.set_version_flag("--version", fmt::format("tailrace {}", version()));
  app.require_subcommand(0, 1);
  Request r;
  r.tunnel.held = r.run.held = r.poisson.held = r.pores.reading.held = r.mixer.held = held;
  Shared& shared = r.shared;
  std::vector<std::pair<Command, CLI::App*>> parsers;
  const auto add_command = [&](const char* name, const char* help, Command command) -> CLI::App& {
    return *parsers.emplace_back(command, app.add_subcommand(name, help)).second;
  };

  CLI::App& tunnel = add_command("tunnel", "Put a drawing, an airfoil or an STL in a wind tunnel", Command::tunnel);
  add_tunnel_options(tunnel, r.tunnel);
  add_run_options(tunnel, r.tunnel);

  CLI::App& run = add_command("run", "Run a case file", Command::run);
  add_value(run, "file", "FILE", r.case_file, parse_word, "A TOML case; the options replace what it says");
  run.get_option("file")->required();
  add_run_options(run, r.run);
  add_value(run, "--seed", "N", r.run.seed, parse_count, "Of the molecules' random numbers (default: 0)");
  for (CLI::App* command : {&tunnel, &run}) {
    add_output_options(*command, shared);
    add_machine_options(*command, shared);
  }

  CLI::App& poisson = add_command("poisson", "Solve -div(k grad u) = f on arrays or pictures", Command::poisson);
  add_poisson_options(poisson, r.poisson);
  add_output_options(poisson, shared);
  poisson.get_option("--resume")->group("");
  add_machine_options(poisson, shared, "Of solution.npy: double (default) or single");

  add_pores_options(
      add_command("pores", "Measure the porosity, tortuosity, permeability and dispersion of scans", Command::pores),
      r.pores, shared);
  add_mixer_options(
      add_command("mixer", "Find the pressure drop, mixing and residence times of a chip", Command::mixer), r.mixer,
      shared);
  add_species_options(
      add_command("species", "Transport the species or the scalar of an OpenFOAM case", Command::species), r.species,
      shared);

  CLI::App& random =
      add_command("random", "Make or check tables for MT607, or write out random words", Command::random);
  add_random_options(random, r.random, shared);

  CLI::App& bench = add_command("bench", "Measure the solvers' speed on this machine", Command::bench);
  bench
      .add_option(
          "names", r.benchmarks,
          "Which to measure: flow2d, flow3d, stencil, poisson, species, random, particles, pores, mixer (default: all)")
      ->type_name("NAME");
  add_machine_options(bench, shared, "For flow2d, flow3d and stencil: half, single (default) or double");

  add_command("info", "Show the version and the devices", Command::info);

  try {
    std::vector<std::string> words = as_meant(arguments);
    std::ranges::transform(words, words.begin(), shielded);
    app.parse(std::vector(words.rbegin(), words.rend()));
  } catch (const CLI::CallForHelp&) {
    r.command = Command::help, r.help = app.help();
    return r;
  } catch (const CLI::CallForVersion& request) {
    r.command = Command::help, r.help = std::string(request.what()) + '\n';
    return r;
  } catch (const CLI::ParseError& error) {
    const std::vector<CLI::App*> given = app.get_subcommands();
    throw InputError(
        fmt::format("{}; see `tailrace {}--help`", error.what(), given.empty() ? "" : given[0]->get_name() + ' '));
  }
  if (app.get_subcommands().empty()) {
    throw InputError(
        "name a command: tunnel, mixer, pores, poisson, species, run, random, bench or info; see `tailrace --help`");
  }
  for (const auto& [command, parser] : parsers) {
    if (parser->parsed()) r.command = command;
  }
  if (random.parsed()) r.random.action = random.get_subcommands()[0]->get_name();
  r.tunnel.precision = r.run.precision = shared.precision;
  return r;
}

}  // namespace tailrace::commands
