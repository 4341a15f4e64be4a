#include "cli/program.hpp"

#include <atomic>
#include <csignal>
#include <cstdio>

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

/// From here on SIGINT, SIGTERM and SIGHUP end the run in good order, however often they come: `timeout` and `make`
/// pass on a signal that their child has already had.
void catch_interruptions() {
  struct sigaction action{};
  action.sa_handler = [](int) { stop_requested = true; };
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
  struct sigaction hangup{};
  sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) sigaction(SIGHUP, &action, nullptr);  // under nohup the run goes on
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));  // as it does when whoever read its progress has gone
}

int solve(const commands::Request& request) {
  Console console(request.shared.quiet);
  const Monitor monitor{.note = [&](const std::string& text) { console.note(text); },
                        .warn = [&](const std::string& text) { console.warn(text); },
                        .progress = [&](const std::string& figures, auto done) { console.show(figures, done); },
                        .should_stop = [] { return stop_requested.load(); }};
  const Result result = carry_out(request, {.monitor = monitor, .keeps = false, .starting = catch_interruptions});
  console.clear_bar();
  request.shared.json ? static_cast<void>(std::fputs(result.summary.c_str(), stdout)) : print_table(result.table);
  static_cast<void>(std::fflush(stdout));
  if (!result.failure.empty()) print_error(result.failure);
  if (result.status == Status::ok) return exit_status::done;
  if (result.status == Status::refused) return exit_status::bad_input;
  return result.status == Status::interrupted ? exit_status::interrupted : exit_status::not_converged;
}

int dispatch(const commands::Request& request) {
  switch (request.command) {
    case Command::help: static_cast<void>(std::fputs(request.help.c_str(), stdout)); break;
    case Command::random: random_command(request.random, request.shared); break;
    case Command::bench: bench(request.benchmarks, request.shared); break;
    case Command::info: info(); break;
    default: return solve(request);
  }
  return exit_status::done;
}

}  // namespace

int run_program(const std::vector<std::string>& arguments) {
  try {
    const int status = dispatch(commands::parse_arguments(arguments));
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return status;
    print_error("cannot write to standard output");
    return status == exit_status::done ? exit_status::failed : status;
  } catch (const InputError& error) {
    print_error(error.what());
    return exit_status::bad_input;
  } catch (const std::bad_alloc&) {
    print_error(commands::out_of_memory);
    return exit_status::bad_input;
  } catch (const std::exception& error) {
    print_error(error.what());
    return exit_status::failed;
  }
}

}  // namespace tailrace::cli
