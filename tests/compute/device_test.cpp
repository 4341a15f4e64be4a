#include <gmock/gmock.h>

#include <numeric>

#include "support/backends.hpp"
#include "support/files.hpp"
#include "tailrace/compute/buffer.hpp"
#include "tailrace/grid/field.hpp"

namespace tailrace::test {
namespace {

using Compute = OnBackend;

TEST_P(Compute, BuffersStartAtZeroAndKeepWhatIsUploaded) {
  const std::size_t before = buffer_bytes();
  {
    std::vector<int> values(1'500'001);
    EXPECT_EQ(Buffer<int>(device, values.size()).download(), values);
    std::iota(values.begin(), values.end(), 7);
    const Buffer<int> buffer(device, values);
    EXPECT_EQ(buffer.download(), values);
    EXPECT_EQ(buffer_bytes() - before, 4 * values.size());
  }
  EXPECT_EQ(buffer_bytes(), before);
}

TEST_P(Compute, ResamplingKeepsALinearField) {
  const Grid source{{301, 203}, 0.1, {-3, 2}};
  const auto plane = [](Vec3 p) { return static_cast<float>(0.3 * p.x - 0.2 * p.y); };
  std::vector<float> values(source.cells.count());
  for (std::int64_t i = 0; i < std::ssize(values); ++i) values[i] = plane(source.center(source.cells.cell(i)));
  const Buffer<float> buffer(device, values);
  for (const Grid& target : {Grid{{40, 30}, 0.37, {-1, 3}}, Grid{{300, 200}, 0.03, {0, 5}}}) {
    const std::vector<float> out = resample(device, View<const float>{buffer.data(), source.cells}, source, target);
    for (std::int64_t i = 0; i < target.cells.count(); ++i) {
      ASSERT_NEAR(out[i], plane(target.center(target.cells.cell(i))), 1e-5);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, Compute, each_device, backend_name);

TEST(Devices, AreOpenedByName) {
  EXPECT_EQ(name(open_device("cpu", 3)), "cpu");
  EXPECT_EQ(open_device("cpu", 3).threads, 3);
  EXPECT_EQ(open_device("auto").is_gpu(), !survey_gpus().devices.empty());
  for (const char* request : {"gpu", "cuda:", "cuda:-1", "cuda:99"}) {
    EXPECT_THAT(refusal([&] { static_cast<void>(open_device(request)); }), testing::HasSubstr(request));
  }
}

}  // namespace
}  // namespace tailrace::test
