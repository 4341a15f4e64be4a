#include <gif_lib.h>
#include <gmock/gmock.h>

#include <numeric>

#include "support/backends.hpp"
#include "support/files.hpp"
#include "tailrace/compute/buffer.hpp"
#include "tailrace/io/movie.hpp"
#include "tailrace/io/output.hpp"
#include "tailrace/io/result_folder.hpp"
#include "tailrace/io/vtk.hpp"

namespace tailrace::test {
namespace {

using testing::HasSubstr;

TEST(Output, LeavesOutAFieldThatIsTooLargeAndSaysSo) {
  const Grid vast{{100'000, 100'000, 1000}, 1, {}, 3};
  const std::array fields{io::FieldSource{"pressure", 1, {}}};
  Result result;
  std::string warning;
  io::Output({.folder = {}, .kept = &result, .warn = [&](const std::string& text) { warning = text; }})
      .write("fields.vti", 1, vast, fields);
  EXPECT_TRUE(result.fields.empty());
  EXPECT_THAT(warning, HasSubstr("the field pressure is too large"));
  EXPECT_THROW(io::Output({.folder = {}, .kept = &result}).write("fields.vti", 1, vast, fields), std::bad_alloc);
}

TEST(OutputFile, LeavesTheOldFileUntilItIsCommitted) {
  const io::ScratchFolder scratch;
  io::write_file(scratch.path() / "a", "old");
  io::OutputFile(scratch.path() / "a").write("new");
  EXPECT_EQ(io::read_file(scratch.path() / "a"), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(scratch.path()), {}), 1);
}

TEST(ResultFolder, RemovesOnlyWhatItsListNames) {
  const io::ScratchFolder scratch;
  const fs::path out = scratch.path() / "out";
  fs::create_directories(out / "frames");
  const std::string list = io::read_file(source_path("tests/formats/file-list-1.txt"));
  io::write_file(out / ".tailrace-files", list + "../outside\n");
  for (const char* name : {"summary.json", "frames/00000.png", "frames/mine.png", "notes.txt", "../outside"}) {
    io::write_file(out / name, "x");
  }
  EXPECT_THAT(refusal([&] { io::ResultFolder::check(out, false); }), HasSubstr("--overwrite"));

  io::ResultFolder folder(out);
  folder.remove_earlier_results();
  EXPECT_FALSE(fs::exists(out / "summary.json") || fs::exists(out / "frames/00000.png"));
  EXPECT_TRUE(fs::exists(out / "frames/mine.png") && fs::exists(out / "notes.txt") && fs::exists(out / "../outside"));
  EXPECT_THAT(refusal([&] { static_cast<void>(folder.claim("notes.txt")); }), HasSubstr("not written by Tailrace"));
  EXPECT_THAT(refusal([&] { const io::ResultFolder second(out); }), HasSubstr("another run"));
}

TEST(Gif, HoldsEachFrameInTheNearestColors) {
  const io::ScratchFolder scratch;
  const fs::path path = scratch.path() / "movie.gif";
  const std::array<io::Color, 3> palette{{{0, 0, 0}, {255, 0, 0}, {255, 255, 255}}};
  const auto movie = io::open_gif(path, {2, 1}, palette);
  movie->add({{2, 1}, {{250, 9, 9}, {3, 3, 3}}});
  movie->add({{2, 1}, {{240, 240, 240}, {200, 0, 0}}});
  ASSERT_TRUE(movie->finish());

  GifFileType* gif = DGifOpenFileName(path.c_str(), nullptr);
  ASSERT_NE(gif, nullptr);
  ASSERT_EQ(DGifSlurp(gif), GIF_OK);
  ASSERT_EQ(gif->ImageCount, 2);
  EXPECT_THAT(std::span(gif->SavedImages[0].RasterBits, 2), testing::ElementsAre(1, 0));
  EXPECT_THAT(std::span(gif->SavedImages[1].RasterBits, 2), testing::ElementsAre(2, 1));
  DGifCloseFile(gif, nullptr);
}

using Vti = OnBackend;

TEST_P(Vti, HoldsScalarsAndVectorsOfAnyLength) {
  const io::ScratchFolder scratch;
  const fs::path path = scratch.path() / "fields.vti";
  for (const Extent n : {Extent{3, 2}, Extent{256, 256}, Extent{701, 433}}) {
    std::vector<float> values(2 * n.count());
    std::iota(values.begin(), values.end(), 0.5F);
    const Buffer<float> buffer(device, values);
    const View<const float> a{buffer.data(), n}, b{buffer.data() + n.count(), n};
    io::write_vti(path, device, {n, 0.5, {1, 2}}, std::array{Field{"flow", {a, b}}, Field{"level", {b}}});

    EXPECT_THAT(io::read_file(path).substr(0, 400), HasSubstr(R"(Origin="1.25 2.25 0" Spacing="0.5 0.5 0.5")"));
    EXPECT_EQ(read_vti_array(path, "level"), std::vector(values.begin() + n.count(), values.end()));
    std::vector<float> interleaved;
    for (std::int64_t i = 0; i < n.count(); ++i)
      interleaved.insert(interleaved.end(), {values[i], values[n.count() + i], 0});
    EXPECT_EQ(read_vti_array(path, "flow"), interleaved);
  }
}

INSTANTIATE_TEST_SUITE_P(, Vti, each_device, backend_name);

}  // namespace
}  // namespace tailrace::test
