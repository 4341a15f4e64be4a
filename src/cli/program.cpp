#include "cli/program.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <filesystem>

#include "cli/console.hpp"
#include "cli/machine_commands.hpp"
#include "cli/random_commands.hpp"
#include "tailrace/commands/carry_out.hpp"

namespace tailrace::cli {
namespace {

using commands::Command;
using report::Status;

namespace exit_status {
constexpr int done = 0, failed = 1, bad_input = 2, not_converged = 3, interrupted = 130;
}

std::atomic<bool> stop_requested{false};

/// Left until the input has been read, so that Ctrl-C ends a long reading at once.
void catch_interruptions() {
  stop_on(SIGINT), stop_on(SIGTERM);
  struct sigaction hangup{};
  sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) stop_on(SIGHUP);  // under nohup the run goes on
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));   // as it does when whoever read its progress has gone
}

/// Writing must fail with a message, and not end the process or go astray: the first file to be opened would take the
/// place of a closed standard stream, and get what is printed there.
void guard_writing() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) static_cast<void>(open("/dev/null", O_RDONLY));
  }
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
}

int solve(const commands::Request& request, const Communicator& all) {
  Console console(request.shared.quiet);
  const Monitor monitor{.note = [&](const std::string& text) { console.note(text); },
                        .warn = [&](const std::string& text) { console.warn(text); },
                        .progress = [&](const std::string& figures, auto done) { console.show(figures, done); },
                        .should_stop = [] { return stop_requested.load(); }};
  const Result result =
      carry_out(request, {.monitor = monitor, .keeps = false, .starting = catch_interruptions, .ranks = &all});
  console.clear_bar();
  if (all.first()) {
    request.shared.json ? static_cast<void>(std::fputs(result.summary.c_str(), stdout)) : print_table(result.table);
    static_cast<void>(std::fflush(stdout));
    if (!result.failure.empty()) print_error(result.failure);
  }
  if (result.status == Status::ok) return exit_status::done;
  if (result.status == Status::refused) return exit_status::bad_input;
  return result.status == Status::interrupted ? exit_status::interrupted : exit_status::not_converged;
}

int dispatch(const commands::Request& request, const World* world) {
  const Communicator& all = world != nullptr ? *world : single_rank();
  switch (request.command) {
    case Command::help:
      if (all.first()) static_cast<void>(std::fputs(request.help.c_str(), stdout));
      break;
    case Command::random:
      if (all.first()) random_command(request.random, request.shared);
      break;
    case Command::bench: bench(request.benchmarks, request.shared, all); break;
    case Command::info: info(world); break;
    default: return solve(request, all);
  }
  return exit_status::done;
}

/// Tasks that a scheduler has started side by side, each with a job of its own, would be taken for one run.
void require_same(const std::vector<std::string>& arguments, const Communicator& all) {
  std::size_t hash = 0;
  for (const std::string& word : arguments) hash = 31 * hash + std::hash<std::string>{}(word);
  if (!all.any(all.each(hash).front() != hash)) return;
  throw InputError(
      "the ranks were given different arguments; give all the same, or start separate runs without MPI (srun "
      "--mpi=none)");
}

/// Of a pipe, each rank would get another part, or wait for ever.
void refuse_pipes(const std::vector<std::string>& arguments) {
  for (const std::string& word : arguments) {
    const std::string path = word.starts_with("--") ? word.substr(word.find('=') + 1) : word;
    if (std::error_code absent; std::filesystem::is_other(path, absent))
      throw InputError(path + ": this is a pipe or a device, which several ranks cannot share; save it to a file");
  }
}

World::Ending attempt(const std::vector<std::string>& arguments, const World* world) {
  guard_writing();
  try {
    if (world != nullptr) require_same(arguments, *world);
    if (world != nullptr && world->several()) refuse_pipes(arguments);
    const int status = dispatch(commands::parse_arguments(arguments), world);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
      return {status == exit_status::done ? exit_status::failed : status, "cannot write to standard output"};
    if (world != nullptr) world->meet();
    return {status};
  } catch (const Halted&) {
    return {exit_status::failed};
  } catch (const InputError& error) {
    return {exit_status::bad_input, error.what()};
  } catch (const std::bad_alloc&) {
    return {exit_status::bad_input, commands::out_of_memory};
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::resource_unavailable_try_again) return {exit_status::failed, error.what()};
    return {exit_status::bad_input,
            "there is no memory or no allowance for another thread; lower --threads, or raise the limits"};
  } catch (const std::exception& error) {
    return {exit_status::failed, error.what()};
  }
}

}  // namespace

void stop_on(int signal) {
  struct sigaction action{};
  action.sa_handler = [](int) { stop_requested = true; };
  action.sa_flags = SA_RESTART;
  sigaction(signal, &action, nullptr);
}

int run_program(const std::vector<std::string>& arguments) {
  if (const std::optional<int> rank = launched_rank()) {
    // mpirun ends all ranks as soon as one has failed, so the others leave that to the one that says why.
    if (*rank > 0) return exit_status::done;
    print_error("this tailrace was built without MPI; run it on one rank, or build it with Open MPI (docs/scaling.md)");
    return exit_status::bad_input;
  }
  const World::Ending ending = attempt(arguments, nullptr);
  if (!ending.error.empty()) print_error(ending.error);
  return ending.status;
}

int run_on_ranks(const std::vector<std::string>& arguments, const World& world) {
  const World::Ending own = attempt(arguments, &world);
  if (!own.error.empty()) world.halt();
  const World::Ending ending = world.agree(own);
  if (world.first() && !ending.error.empty()) print_error(ending.error);
  return ending.status;
}

}  // namespace tailrace::cli
