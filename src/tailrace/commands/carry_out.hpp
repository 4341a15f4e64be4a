// From a request to its result: what the command line, Python and C++ have in common.
#pragma once

#include "tailrace/commands/arguments.hpp"
#include "tailrace/inputs.hpp"

namespace tailrace::commands {

/// What to say of a std::bad_alloc.
inline constexpr const char* out_of_memory =
    "there is not enough memory for this; use a smaller input or a coarser grid";

struct Caller {
  Monitor monitor;
  /// Whether fields, histories and pictures come back in the result. If so, files are written only where --out says.
  bool keeps = true;
  /// Is called once a run is planned, and from then on can be stopped in good order.
  std::function<void()> starting = [] {};
  /// All of them carry out the same request. Only the first one's monitor is told anything, but any may stop the run.
  const Communicator* ranks = &single_rank();
};

/// For the commands that solve something. Throws InputError.
[[nodiscard]] Result carry_out(Request request, const Caller& caller);

/// Passes on what it is told, with the progress put into words.
[[nodiscard]] simulation::Observer observer_for(const Monitor& monitor);

/// Fills in the status, the summary and the table.
template <class Summary>
void summarize(const Summary& summary, Result& result) {
  result.status = summary.status, result.failure = summary.failure, result.summary = to_json(summary);
  for (const std::vector<report::Row>& rows : {headline_rows(summary), detail_rows(summary)}) {
    for (const report::Row& row : rows) result.table.emplace_back(row.label, row.value);
  }
}

}  // namespace tailrace::commands
