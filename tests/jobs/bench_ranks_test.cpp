#include <gmock/gmock.h>

#include "support/thread_ranks.hpp"
#include "tailrace/jobs/bench.hpp"

namespace tailrace::test {
namespace {

using testing::HasSubstr;

TEST(BenchmarksOnRanks, ReportTheWholeGrids) {
  const std::vector<report::Measurement> all = on_ranks(2, cpu_device(1), [](const Device& device) {
    std::vector<report::Measurement> results;
    const auto deliver = [&](const report::Measurement& m) { results.push_back(m); };
    jobs::bench_stencil({.device = device, .deliver = deliver, .shrink = 16});
    jobs::bench_flow3d({.device = device, .deliver = deliver, .shrink = 4});
    jobs::bench_flow2d({.device = device, .deliver = deliver, .shrink = 6});
    return results;
  });
  ASSERT_GE(all.size(), 14);
  for (const report::Measurement& m : all)
    EXPECT_TRUE(m.rate > 0 && m.case_name.find("2 ranks") != std::string::npos) << m.case_name;
  EXPECT_THAT(all[0].case_name, HasSubstr("256x256 5 points"));
  EXPECT_THAT(all[4].case_name, HasSubstr("64x48x48 D3Q19 trt"));
  EXPECT_GT(all[4].bytes_per_cell.value_or(0), 19 * sizeof(float));
  EXPECT_THAT(all.back().case_name, HasSubstr("whole run"));
}

}  // namespace
}  // namespace tailrace::test
