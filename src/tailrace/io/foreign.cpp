#include "tailrace/io/foreign.hpp"

#include <fmt/format.h>

#include <array>

#include "tailrace/error.hpp"
#include "tailrace/io/stl.hpp"

namespace tailrace::io {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t anywhere = std::string_view::npos;

struct Mark {
  std::size_t at = 0;
  std::string_view text;

  [[nodiscard]] bool is_in(std::string_view start) const {
    if (at == anywhere) return start.find(text) != std::string_view::npos;
    return at <= start.size() && start.substr(at).starts_with(text);
  }
};

struct Foreign {
  std::string_view what, remedy;
  Mark mark, second_mark = {};
};

constexpr std::string_view as_png = "save it as a PNG", drawn = "export it as a PNG", as_stl = "export it as an STL",
                           as_stack = "save it as a TIFF stack or an .npy file", unpack = "unpack it first",
                           fetch = "download the file itself";

constexpr std::array foreign_formats{
    Foreign{"an AVIF picture", as_png, {4, "ftypavi"}},
    Foreign{"a HEIC picture", as_png, {4, "ftyphe"}},
    Foreign{"a HEIC picture", as_png, {4, "ftypmif1"}},
    Foreign{"a WebP picture", as_png, {0, "RIFF"}, {8, "WEBP"}},
    Foreign{"a GIF picture", as_png, {0, "GIF8"}, {5, "a"}},
    Foreign{"a BMP picture", as_png, {0, "BM"}, {6, "\0\0\0\0"sv}},
    Foreign{"a JPEG 2000 picture", as_png, {4, "jP  \r\n"}},
    Foreign{"a JPEG XL picture", as_png, {4, "JXL \r\n"}},
    Foreign{"a JPEG XL picture", as_png, {0, "\xff\x0a"}},
    Foreign{"a PGM picture", as_png, {0, "P5\n"}, {anywhere, "\n255\n"}},
    Foreign{"a PPM picture", as_png, {0, "P6\n"}, {anywhere, "\n255\n"}},
    Foreign{"a Photoshop file", drawn, {0, "8BPS"}},
    Foreign{"a GIMP file", drawn, {0, "gimp xcf"}},
    Foreign{"a PDF document", drawn, {0, "%PDF-"}},
    Foreign{"a PostScript drawing", drawn, {0, "%!PS"}},
    Foreign{"a web page", fetch, {anywhere, "<html"}},
    Foreign{"a Git LFS pointer", fetch, {0, "version https://git-lfs"}},
    Foreign{"an SVG drawing", drawn, {anywhere, "<svg"}},
    Foreign{"a DXF drawing", drawn, {anywhere, "SECTION"}, {anywhere, "$ACADVER"}},
    Foreign{"a DWG drawing", drawn, {0, "AC10"}, {6, "\0"sv}},
    Foreign{"a GDSII layout", drawn, {0, "\0\6\0\2"sv}, {6, "\0\x1c\1\2"sv}},
    Foreign{"a STEP model", as_stl, {0, "ISO-10303-21"}},
    Foreign{"an IGES model", as_stl, {72, "S      1"}},
    Foreign{"an IGES model", as_stl, {72, "S0000001"}},
    Foreign{"a PLY model", as_stl, {0, "ply"}, {anywhere, "element vertex"}},
    Foreign{"a glTF model", as_stl, {0, "glTF"}},
    Foreign{"an OBJ model", as_stl, {anywhere, "\nv "}},
    Foreign{"a DICOM file", as_stack, {128, "DICM"}},
    Foreign{"a NIfTI volume", as_stack, {344, "n+1\0"sv}},
    Foreign{"an NRRD volume", as_stack, {0, "NRRD000"}},
    Foreign{"an MRC volume", as_stack, {208, "MAP "}},
    Foreign{"a MetaImage file", as_stack, {anywhere, "NDims = "}},
    Foreign{"an Amira or Avizo file", as_stack, {0, "# A"}, {anywhere, "define Lattice"}},
    Foreign{"a MATLAB file", as_stack, {0, "MATLAB "}, {anywhere, "MAT-file"}},
    Foreign{"an HDF5 file", as_stack, {0, "\x89HDF"}},
    Foreign{"a 3MF model", as_stl, {0, "PK\3\4"}, {anywhere, "3dmodel.model"}},
    Foreign{"an .npz archive", "save one array of it with numpy.save", {0, "PK\3\4"}, {anywhere, ".npy"}},
    Foreign{"a zip archive", unpack, {0, "PK\3\4"}},
    Foreign{"a tar archive", unpack, {257, "ustar"}},
    Foreign{"gzipped", "unpack it with gunzip", {0, "\x1f\x8b\x08"}}};

}  // namespace

void refuse_foreign(std::string_view bytes, const std::string& name) {
  if (is_stl(bytes, "")) return;  // whose heading may say anything
  const std::string_view start = bytes.substr(0, telling_bytes);
  for (const Foreign& format : foreign_formats) {
    if (format.mark.is_in(start) && format.second_mark.is_in(start))
      throw InputError(fmt::format("{}: this is {}, which is not read here; {}", name, format.what, format.remedy));
  }
}

}  // namespace tailrace::io
