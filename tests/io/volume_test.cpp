#include <cstdio>  // jpeglib.h needs FILE

#include <gmock/gmock.h>
#include <jpeglib.h>
#include <png.h>

#include "support/volumes.hpp"

namespace tailrace::test {
namespace {

using namespace std::string_literals;
using testing::AllOf;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const ByteVolume sample = make_volume({5, 4, 12}, [](Cell c) { return c.x + 5 * c.y + 20 * c.z; });
const std::vector<double> sample_values(sample.values.begin(), sample.values.end());

/// Of one packed row.
void save_grey_png(const fs::path& path, int width, int bits, const std::string& row) {
  std::FILE* file = std::fopen(path.c_str(), "wb");
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(png);
  png_init_io(png, file);
  png_set_IHDR(png, info, width, 1, bits, PNG_COLOR_TYPE_GRAY, PNG_INTERLACE_NONE, 0, 0);
  png_write_info(png, info);
  png_write_row(png, reinterpret_cast<png_const_bytep>(row.data()));
  png_write_end(png, nullptr);
  png_destroy_write_struct(&png, &info);
  std::fclose(file);
}

/// 8 × 16 and white in its first 8 rows, with a note to show it upside down.
void save_turned_jpeg(const fs::path& path) {
  std::FILE* file = std::fopen(path.c_str(), "wb");
  jpeg_error_mgr errors{};
  jpeg_compress_struct jpeg{};
  jpeg.err = jpeg_std_error(&errors);
  jpeg_create_compress(&jpeg);
  jpeg_stdio_dest(&jpeg, file);
  jpeg.image_width = 8, jpeg.image_height = 16, jpeg.input_components = 1, jpeg.in_color_space = JCS_GRAYSCALE;
  jpeg_set_defaults(&jpeg);
  jpeg_start_compress(&jpeg, TRUE);
  const std::string exif = "Exif\0\0II*\0\x08\0\0\0\1\0\x12\1\3\0\1\0\0\0\3\0\0\0\0\0\0\0"s;
  jpeg_write_marker(&jpeg, JPEG_APP0 + 1, reinterpret_cast<const JOCTET*>(exif.data()), exif.size());
  for (int y = 0; y < 16; ++y) {
    std::vector<JSAMPLE> row(8, y < 8 ? 255 : 0);
    JSAMPROW rows = row.data();
    jpeg_write_scanlines(&jpeg, &rows, 1);
  }
  jpeg_finish_compress(&jpeg);
  jpeg_destroy_compress(&jpeg);
  std::fclose(file);
}

TEST_F(Volumes, APictureIsReadAsStored) {
  for (const auto& [bits, row, second] :
       {std::tuple{1, "\x7f"s, 1}, {2, "\x1f"s, 1}, {4, "\x09"s, 9}, {8, "\0\x80"s, 128}, {16, "\0\0\1\2"s, 258}}) {
    save_grey_png(at("named_wrongly.tif"), 2, bits, row);
    EXPECT_THAT(values_of(io::read_volume(at("named_wrongly.tif"))), ElementsAre(0, second));
  }
  EXPECT_THAT(values_of(io::read_volume(file("a.png", io::encode_png({{1, 2}, {{1, 2, 3}, {4, 5, 6}}})))),
              ElementsAre(1, 4));
  save_turned_jpeg(at("a.jpg"));
  EXPECT_THAT(values_of(io::read_volume(at("a.jpg"))).front(), DoubleNear(255, 2));
}

TEST_F(Volumes, SlicesComeInNaturalOrder) {
  for (const std::string extension : {".png", ".TIFF"}) {
    const fs::path folder = at("as" + extension);
    save_slices(folder, sample, extension);
    for (const char* stray : {"._s1.png", "notes.txt", "Thumbs.db"}) io::write_file(folder / stray, "other");
    fs::create_directory(folder / "more.tif");
    const io::Volume volume = io::read_volume(folder);
    EXPECT_EQ(volume.size, sample.size);
    EXPECT_EQ(values_of(volume), sample_values);
    EXPECT_THAT(volume.warnings, IsEmpty());
  }
  save_slices(at("bare"), sample, "");
  EXPECT_EQ(values_of(io::read_volume(at("bare"))), sample_values);
}

TEST_F(Volumes, DoubtfulSlicesAreNamed) {
  const fs::path folder = at("s");
  fs::create_directory(folder);
  EXPECT_THAT(refuse(folder), HasSubstr("no PNG, JPEG, TIFF or .npy slices"));
  save_slices(folder, sample);
  fs::remove(folder / "s9.tif");
  EXPECT_THAT(io::read_volume(folder).warnings, ElementsAre(HasSubstr("gap between s8.tif and s10.tif")));
  fs::copy(folder / "s0.tif", folder / "preview.tif");
  EXPECT_THAT(io::read_volume(folder).warnings, testing::Contains(HasSubstr("without preview.tif")));
  fs::copy(folder / "s0.tif", folder / "s00.tif");
  EXPECT_THAT(io::read_volume(folder).warnings, testing::Contains(HasSubstr("s0.tif and s00.tif")));

  const auto with_slice = [&](Extent size, int bits) {
    save_tiff(folder / "s9.tif", size, {.bits = bits}, [](Cell) { return 0; });
    return refuse(folder);
  };
  EXPECT_THAT(with_slice({4, 5}, 8), AllOf(HasSubstr("s9.tif: this slice has 4x5 pixels"), HasSubstr("5x4")));
  EXPECT_THAT(with_slice({5, 4}, 16), HasSubstr("s9.tif: this slice has 16-bit"));
  EXPECT_THAT(with_slice({5, 4, 2}, 8), HasSubstr("s9.tif: a slice must be one page"));
}

TEST_F(Volumes, ARawFileHasItsShapeFromTheRequestOrItsName) {
  for (const char* name : {"rock2_10x10_5x4x12_2x.raw", "5X4X12.RAW", "rock_5x4x12.raw.gz", "rock_5x4x12.bin"}) {
    save_raw(at(name), sample);
    EXPECT_EQ(io::read_volume(at(name)).size, sample.size) << name;
    const io::Volume volume = io::read_volume(at(name), {{20, 12}});
    EXPECT_EQ(volume.size, (Extent{20, 12}));
    EXPECT_EQ(values_of(volume), sample_values);
  }
  for (const std::string& start : {"II*\0"s, "\xff\xd8\xff\xe0"s, "\x1f\x8b\x08\0"s})
    EXPECT_EQ(values_of(io::read_volume(file("a_2x2.raw", start)))[0], static_cast<std::uint8_t>(start[0]));
  EXPECT_THAT(values_of(io::read_volume(file("a_uint16_2x1.raw.gz", "\1\2\3\0"s))), ElementsAre(513, 3));
  EXPECT_THAT(values_of(io::read_volume(file("a_1x1_uint32.raw", "\0\0\1\0"s))), ElementsAre(65536));
  EXPECT_THAT(values_of(io::read_volume(file("a_1x1_float32.raw", bytes_of<float>({0.25})))), ElementsAre(0.25));
}

TEST_F(Volumes, ARawFileOfTheWrongLengthIsRefusedWithBothSizes) {
  for (const char* name : {"a.raw", "a.raw.gz"}) {
    save_raw(at(name), sample);
    EXPECT_THAT(refuse(at(name)), HasSubstr("give its size with --shape"));
    EXPECT_THAT(refuse(at(name), {5, 4, 13}), AllOf(HasSubstr("240 bytes"), HasSubstr("260 bytes")));
    EXPECT_THAT(refuse(at(name), {5, 4, 11}), AllOf(HasSubstr("240 bytes"), HasSubstr("220 bytes")));
    EXPECT_THAT(refuse(at(name), {9000, 9000, 9000}), AllOf(HasSubstr("240 bytes"), HasSubstr("729000000000 bytes")));
    for (const int layers : {3, 6})
      EXPECT_THAT(refuse(at(name), {5, 4, layers}), HasSubstr("uint16, uint32 or float32"));
    EXPECT_THAT(refuse(at(name), {5, 0, 1}), HasSubstr("is not a size"));
  }
  fs::resize_file(at("a.raw.gz"), fs::file_size(at("a.raw.gz")) - 6);
  EXPECT_THAT(refuse(at("a.raw.gz"), {5, 4, 12}), HasSubstr("truncated or damaged"));
}

TEST_F(Volumes, AnArrayKeepsItsType) {
  const auto read = [&](const std::string& type, const std::string& data) {
    return io::read_volume(file("a.npy.gz", npy_bytes(type, "(1, 2)", data)));
  };
  EXPECT_THAT(std::get<std::vector<std::uint8_t>>(read("|b1", "\1\0"s).values), ElementsAre(1, 0));
  EXPECT_THAT(std::get<std::vector<std::int16_t>>(read(">i2", "\xff\xfe\1\0"s).values), ElementsAre(-2, 256));
  EXPECT_THAT(std::get<std::vector<float>>(read(">f2", "\xbe\0\0\1"s).values), ElementsAre(-1.5, 0x1p-24));
  EXPECT_THAT(values_of(read("<i8", bytes_of<std::int64_t>({-3, 1}))), ElementsAre(-3, 1));
  EXPECT_THAT(values_of(read("<f8", bytes_of<double>({0.1, 2}))), ElementsAre(0.1, 2));
}

TEST_F(Volumes, AnArrayInFortranOrderHasTheSameAxes) {
  const auto value = [](Cell c) { return (7 * c.x + 3 * c.y + c.z) % 251; };
  const ByteVolume turned = make_volume({2, 3, 67}, [&](Cell c) { return value({c.z, c.y, c.x}); });
  const io::Volume volume =
      io::read_volume(file("a.npy", npy_bytes("|u1", "(2, 3, 67)", bytes_of(turned.values), true)));
  EXPECT_EQ(std::get<std::vector<std::uint8_t>>(volume.values), make_volume({67, 3, 2}, value).values);
  EXPECT_THAT(values_of(io::read_volume(file("a.npy", npy_bytes("|u1", "(2, 3)", "\1\4\2\5\3\6", true)))),
              ElementsAre(1, 2, 3, 4, 5, 6));
}

TEST_F(Volumes, AnArchiveGivesItsOnlyScan) {
  const std::string scan = npy_bytes("|u1", "(1, 2)", "\1\2"), number = npy_bytes("|u1", "()", "\7");
  save_zip(at("a.npz"), {{"im.npy", scan}, {"a.npy", number}, {"title.npy", npy_bytes("<U1", "()", "abcd")}});
  EXPECT_THAT(values_of(io::read_volume(at("a.npz"))), ElementsAre(1, 2));
  save_zip(at("a.npz"), {{"im.npy", scan}, {"mask.npy", scan}, {"size.npy", number}});
  EXPECT_THAT(refuse(at("a.npz")), HasSubstr("im.npy (1, 2), mask.npy (1, 2), size.npy ()"));
  save_zip(at("a.npz"), {{"size.npy", number}});
  EXPECT_THAT(refuse(at("a.npz")), HasSubstr("no 2D or 3D array"));
  save_zip(at("a.npz"), {{"im.npy", npy_bytes("|u1", "(9000, 9000, 9000)", "\1")}});
  EXPECT_THAT(refuse(at("a.npz")), HasSubstr("a.npz (im.npy): the file ends before"));
  fs::resize_file(at("a.npz"), 50);
  EXPECT_THAT(refuse(at("a.npz")), HasSubstr("truncated or damaged"));
}

TEST_F(Volumes, NameWhatElseIsWrong) {
  EXPECT_THAT(refuse(at("absent.tif")), HasSubstr("absent.tif: no such file"));
  EXPECT_THAT(refuse(file("a.tif", "")), HasSubstr("empty"));
  EXPECT_THAT(refuse(file("a.npy", npy_bytes("|u1", "(2,)", "ab"))), HasSubstr("not 2D or 3D"));
  EXPECT_THAT(refuse(file("a.npy", npy_bytes("|u1", "(0, 2)", ""))), HasSubstr("empty"));
  EXPECT_THAT(refuse(file("a.npy", npy_bytes("|u1", "(3, 2)", "abcd"))), HasSubstr("ends before"));
  save_tiff(at("a.tif"), sample);
  EXPECT_THAT(refuse(file("a.tif.gz", io::read_file(at("a.tif")))), HasSubstr("gunzip"));
  EXPECT_EQ(refuse(at("a.tif"), {5, 4, 12}), "accepted");
  EXPECT_THAT(refuse(at("a.tif"), {12, 4, 5}), AllOf(HasSubstr("--shape: 12x4x5 disagrees"), HasSubstr("5x4x12")));
}

}  // namespace
}  // namespace tailrace::test
