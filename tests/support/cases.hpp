#pragma once

#include <gmock/gmock.h>

#include <cmath>

#include "support/backends.hpp"
#include "support/files.hpp"
#include "tailrace/case/table.hpp"
#include "tailrace/jobs/job.hpp"

namespace tailrace::test {

/// `text`, with the first `from` in it replaced.
inline std::string replaced(std::string text, const std::string& from, const std::string& to) {
  const std::size_t at = text.find(from);
  EXPECT_NE(at, std::string::npos) << from;
  return at == std::string::npos ? text : text.replace(at, from.size(), to);
}

inline double value(const std::optional<report::Estimate>& estimate) { return estimate ? estimate->value : NAN; }

/// Runs case files on each device. The examples' shapes lie beside them.
class CaseRunner : public OnBackend {
 protected:
  CaseRunner() {
    fs::create_directory_symlink(source_path("examples/shapes"), scratch.path() / "shapes");
    options.frames = 0;
  }

  static std::string example(const std::string& name) {
    return io::read_file(source_path("examples/" + name + ".toml"));
  }

  [[nodiscard]] jobs::Job plan(const std::string& text) const {
    const fs::path file = scratch.path() / "case.toml";
    io::write_file(file, text);
    return plan_case(open_case_file(file), file, options);
  }

  report::Summary run(const std::string& text) {
    report::Summary summary = run_job(plan(text), device, {out, true});
    EXPECT_EQ(summary.status, report::Status::ok) << summary.failure;
    return summary;
  }

  io::ScratchFolder scratch;
  fs::path out = scratch.path() / "out";
  jobs::RunOptions options;
};

}  // namespace tailrace::test
