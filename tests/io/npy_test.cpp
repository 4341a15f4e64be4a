#include "tailrace/io/npy.hpp"

#include <gmock/gmock.h>

#include "support/files.hpp"
#include "support/property.hpp"
#include "tailrace/io/volume/volume.hpp"

namespace tailrace::test {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;

class Npy : public testing::Test {
 protected:
  [[nodiscard]] io::NpyArray read(const std::string& type, const std::string& rest, const std::string& data) const {
    const std::string header = "{'descr': " + type + ", 'fortran_order': " + rest + ", }\n";
    io::write_file(path, "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header + data);
    return io::read_npy(path);
  }

  io::ScratchFolder scratch;
  fs::path path = scratch.path() / "a.npy";
};

TEST_F(Npy, ReadsEachTypeAndOrder) {
  EXPECT_THAT(read("'|b1'", "False, 'shape': (2,)", "\1\0"s).values, ElementsAre(1, 0));
  EXPECT_THAT(read("'>i2'", "False, 'shape': (1, 2)", "\xff\xfe\1\0"s).values, ElementsAre(-2, 256));
  EXPECT_THAT(read("'<f2'", "False, 'shape': (2,)", "\0\xbe\1\0"s).values, ElementsAre(-1.5, 0x1p-24));
  EXPECT_THAT(read("'>f4'", "False, 'shape': ()", "\x3f\xc0\0\0"s).values, ElementsAre(1.5));
  const io::NpyArray turned = read("'|u1'", "True, 'shape': (2, 1, 3)", "\1\4\2\5\3\6");
  EXPECT_THAT(turned.shape, ElementsAre(2, 1, 3));
  EXPECT_THAT(turned.values, ElementsAre(1, 2, 3, 4, 5, 6));
}

TEST_F(Npy, ReadsWhatItWrote) {
  const io::NpyArray array{{3, 1}, {0.1, -2, 1e30}};
  io::write_npy(path, array.shape, array.values);
  EXPECT_EQ(io::read_npy(path).values, array.values);
  EXPECT_EQ(fs::file_size(path), 128 + 24);
  io::write_npy(path, array.shape, array.values, Precision::float32);
  EXPECT_THAT(io::read_npy(path).values, ElementsAre(0.1F, -2, 1e30F));
}

TEST_F(Npy, BothReadersAgreeInEveryOrder) {
  check_property(40, [&] {
    const Extent n{pick(1, 40), pick(1, 4), pick(1, 4)};
    const bool big_endian = pick(0, 1) == 1, fortran = pick(0, 1) == 1;
    std::vector<double> values;
    std::string data(2 * n.count(), 0);
    for (std::int64_t i = 0; i < n.count(); ++i) {
      const Cell c = n.cell(i);
      const int value = pick(-32768, 32767);
      const std::int64_t at = 2 * (fortran ? Extent{n.z, n.y, n.x}.index({c.z, c.y, c.x}) : i);
      data[at + (big_endian ? 1 : 0)] = static_cast<char>(value);
      data[at + (big_endian ? 0 : 1)] = static_cast<char>(value >> 8);
      values.push_back(value);
    }
    const std::string shape = io::format_shape(std::vector<std::int64_t>{n.z, n.y, n.x});
    RC_ASSERT(
        read(big_endian ? "'>i2'" : "'<i2'", (fortran ? "True"s : "False"s) + ", 'shape': " + shape, data).values ==
        values);
    const io::Volume volume = io::read_volume(path);
    RC_ASSERT(std::ranges::equal(std::get<std::vector<std::int16_t>>(volume.values), values));
  });
}

TEST_F(Npy, NamesWhatIsWrong) {
  const auto attempt = [&](const std::string& type, const std::string& shape) {
    return refusal([&] { static_cast<void>(read(type, "False, 'shape': " + shape, "12345678")); });
  };
  EXPECT_THAT(attempt("'<f8'", "(2,)"), HasSubstr("ends before its shape (2,)"));
  EXPECT_THAT(attempt("'<f8'", "(4000000000, 4000000000)"), HasSubstr("ends before"));
  for (const char* type : {"'<c16'", "'|O'", "'<f16'", "[('a', '<f8')]"})
    EXPECT_THAT(attempt(type, "(1,)"), HasSubstr("astype"));
  for (const char* shape : {"(-1,)", "(a)", "3", "(1"}) EXPECT_THAT(attempt("'<f8'", shape), HasSubstr("damaged"));
}

}  // namespace
}  // namespace tailrace::test
