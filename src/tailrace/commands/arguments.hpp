// The words of a command, whether they were typed or came through Python or C++.
#pragma once

#include "tailrace/case/mixer_case.hpp"
#include "tailrace/case/poisson_case.hpp"
#include "tailrace/case/pores_case.hpp"
#include "tailrace/jobs/species_job.hpp"
#include "tailrace/jobs/tunnel.hpp"

namespace tailrace::commands {

enum class Command : std::uint8_t { help, tunnel, run, poisson, pores, mixer, species, random, bench, info };

/// The options that commands share.
struct Shared {
  std::optional<std::filesystem::path> out;
  std::string device = "auto";
  int threads = 0;
  std::optional<Precision> precision;
  bool json = false, quiet = false, dry_run = false, overwrite = false, resume = false;
};

struct RandomOptions {
  std::string action;  ///< "make", "check" or "words"
  std::filesystem::path table;
  std::optional<std::string> generator;
  std::optional<std::int64_t> streams, seed, count;
};

/// A command, and the options of each.
struct Request {
  Command command = Command::help;
  Shared shared;
  std::string help;
  jobs::TunnelOptions tunnel;
  std::filesystem::path case_file;
  jobs::RunOptions run;
  PoissonCase poisson;
  PoresCase pores;
  MixerCase mixer;
  jobs::SpeciesOptions species;
  RandomOptions random;
  std::vector<std::string> benchmarks;
};

/// From the command's name on. Throws InputError.
[[nodiscard]] Request parse_arguments(const std::vector<std::string>& arguments, io::Held held = {});

}  // namespace tailrace::commands
