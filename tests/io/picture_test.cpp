#include <gmock/gmock.h>
#include <jpeglib.h>
#include <zlib.h>

#include <cstdlib>

#include "support/files.hpp"
#include "support/property.hpp"

namespace tailrace::test {
namespace {

using testing::HasSubstr;

io::Picture load_picture(const fs::path& path) { return io::decode_picture(io::read_file(path), path.string()); }

std::array<std::int64_t, 4> channel_sums(const io::Picture& picture) {
  std::array<std::int64_t, 4> sums{};
  for (const auto& pixel : picture.pixels) {
    for (int c = 0; c < 4; ++c) sums[c] += pixel[c];
  }
  return sums;
}

std::string refusal_of(const std::string& bytes) {
  return refusal([&] { static_cast<void>(io::decode_picture(bytes, "name")); });
}

/// 32 × 16 pixels of grey, dark in the top left quarter.
std::string grey_jpeg() {
  jpeg_error_mgr errors{};
  jpeg_compress_struct jpeg{};
  jpeg.err = jpeg_std_error(&errors);
  jpeg_create_compress(&jpeg);
  unsigned char* memory = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&jpeg, &memory, &size);
  jpeg.image_width = 32;
  jpeg.image_height = 16;
  jpeg.input_components = 1;
  jpeg.in_color_space = JCS_GRAYSCALE;
  jpeg_set_defaults(&jpeg);
  jpeg_start_compress(&jpeg, TRUE);
  for (int y = 0; y < 16; ++y) {
    std::vector<JSAMPLE> row(32, 240);
    if (y < 8) std::fill_n(row.begin(), 16, 20);
    JSAMPROW rows = row.data();
    jpeg_write_scanlines(&jpeg, &rows, 1);
  }
  jpeg_finish_compress(&jpeg);
  jpeg_destroy_compress(&jpeg);
  std::string bytes(reinterpret_cast<char*>(memory), size);
  std::free(memory);
  return bytes;
}

TEST(Pictures, PngSuiteDecodesToItsListedSums) {
  const fs::path folder = outside_path("inputs/pngsuite");
  if (!fs::exists(folder)) GTEST_SKIP() << "set TAILRACE_TEST_DATA to find " << folder;
  const std::vector<std::string> table = lines(io::read_file(folder / "expected.csv"));
  ASSERT_EQ(table.size(), 162);
  for (const std::string& line : std::span(table).subspan(1)) {
    const std::vector<std::string> row = split(line, ',');
    const io::Picture picture = load_picture(folder / row[0]);
    EXPECT_EQ(picture.size, (Extent{std::stoi(row[1]), std::stoi(row[2])})) << row[0];
    for (int c = 0; c < 4; ++c) EXPECT_EQ(channel_sums(picture)[c], std::stoll(row[6 + c])) << row[0];
  }
}

TEST(Pictures, AColorJpegHasItsKnownMeans) {
  const fs::path path = outside_path("inputs/pictures/testorig.jpg");
  if (!fs::exists(path)) GTEST_SKIP() << "set TAILRACE_TEST_DATA to find " << path;
  const std::array sums = channel_sums(load_picture(path));
  const std::array means{146.4, 90.5, 81.5, 255.0};
  for (int c = 0; c < 4; ++c) EXPECT_NEAR(static_cast<double>(sums[c]) / (227 * 149), means[c], 0.06);
}

TEST(Pictures, AGreyJpegIsReadTopDown) {
  const io::Picture picture = io::decode_picture(grey_jpeg(), "name");
  ASSERT_EQ(picture.size, (Extent{32, 16}));
  EXPECT_NEAR(picture.pixels.front()[1], 20, 2);
  EXPECT_NEAR(picture.pixels.back()[2], 240, 2);
}

TEST(Pictures, AJpegIsTurnedAsItsExifTagSays) {
  using namespace std::string_literals;
  // Where each orientation shows the stored top left corner, as (right, bottom).
  constexpr std::array<Cell, 8> corners{{{0, 0}, {1, 0}, {1, 1}, {0, 1}, {0, 0}, {1, 0}, {1, 1}, {0, 1}}};
  for (char tag = 1; tag <= 8; ++tag) {
    for (const std::string& tiff : {"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0"s + tag,
                                    "II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0"s + tag + '\0'}) {
      const std::string segment = "\xff\xe1\0\x1c"s + "Exif\0\0"s + tiff;
      const io::Picture picture = io::decode_picture(grey_jpeg().insert(2, segment), "name");
      const Extent n = picture.size;
      ASSERT_EQ(n, (tag < 5 ? Extent{32, 16} : Extent{16, 32}));
      EXPECT_NEAR(picture.pixels[n.index({corners[tag - 1].x * (n.x - 1), corners[tag - 1].y * (n.y - 1)})][0], 20, 2)
          << +tag;
    }
  }
}

TEST(Pictures, WhatIsWrittenReadsBack) {
  check_property(30, [] {
    io::Image image{{pick(1, 20), pick(1, 20)}, {}};
    const auto byte = [] { return static_cast<std::uint8_t>(pick(0, 255)); };
    for (std::int64_t i = 0; i < image.size.count(); ++i) image.pixels.push_back({byte(), byte(), byte()});
    const io::Picture picture = io::decode_picture(encode_png(image), "name");
    for (std::size_t i = 0; i < image.pixels.size(); ++i) {
      const io::Color c = image.pixels[i];
      RC_ASSERT(picture.pixels.at(i) == (std::array<std::uint16_t, 4>{c.red, c.green, c.blue, 255}));
    }
  });
}

TEST(Pictures, EveryTruncationIsRefused) {
  for (const std::string& whole : {io::read_file(source_path("examples/disc.png")), grey_jpeg()}) {
    for (std::size_t size = 4; size < whole.size(); ++size) {
      ASSERT_THAT(refusal_of(whole.substr(0, size)), HasSubstr("truncated or damaged")) << size;
    }
  }
  EXPECT_THAT(refusal_of("words"), HasSubstr("not a PNG, JPEG, TIFF or .npy picture"));
}

TEST(Pictures, AnEnormousHeaderIsRefused) {
  std::string bytes = io::read_file(source_path("examples/disc.png"));
  bytes[17] = bytes[21] = 0x0f;  // nearly a million pixels each way
  const uLong checksum = crc32(0, reinterpret_cast<const Bytef*>(&bytes[12]), 17);
  for (int i = 0; i < 4; ++i) bytes[29 + i] = static_cast<char>(checksum >> (24 - 8 * i));
  EXPECT_THAT(refusal_of(bytes), HasSubstr("too large"));
}

}  // namespace
}  // namespace tailrace::test
