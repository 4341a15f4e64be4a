#include "support/foam.hpp"

#include <gmock/gmock.h>

#include <bit>

#include "support/property.hpp"
#include "tailrace/io/foam/writer.hpp"
#include "tailrace/io/vtu.hpp"
#include "tailrace/mesh/box.hpp"

namespace tailrace::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class FoamFiles : public testing::Test {
 protected:
  foam::Entry parse(const std::string& text) {
    io::write_file(here / "file", text);
    return foam::File(here / "file", here).dictionary();
  }
  std::string fault(const std::string& text) {
    return refusal([&] { parse(text); });
  }

  io::ScratchFolder scratch;
  fs::path here = scratch.path();
};

TEST_F(FoamFiles, MacrosReachEveryScopeInBothLinesSyntax) {
  const foam::Entry root = parse(R"foam(
    a 1; outer { a 2; inner { a 3; own $a; up ${../a}; dots $..a; top $:a; slash $/a; bang $!a; } }
    deep $outer.inner.a; path $outer/inner/up; whole { $outer; a 4; } alias $outer; name key; $name { x 5; }
    "(U|k)" { tolerance 6; } UFinal { $U; })foam");
  std::string found;
  for (const foam::Entry& entry : root.at("outer").at("inner").entries) found += entry.text();
  EXPECT_EQ(found, "3322111");
  EXPECT_EQ(root.at("deep").text() + root.at("path").text() + root.at("whole").at("a").text() +
                root.at("alias").at("a").text(),
            "3242");
  EXPECT_EQ(root.at("key").at("x").number() + root.at("UFinal").at("tolerance").number(), 11);
}

TEST_F(FoamFiles, RepeatedEntriesFollowTheInputMode) {
  const std::string twice = "d { a 1; b 2; } d { a 3; }";
  EXPECT_EQ(parse(twice).at("d").at("a").number() + parse(twice).at("d").at("b").number(), 5);
  EXPECT_EQ(parse("#inputMode overwrite\n" + twice).at("d").find("b"), nullptr);
  EXPECT_EQ(parse("#inputMode protect\n" + twice).at("d").at("a").number(), 1);
  EXPECT_EQ(parse("a 1; b1 2; b2 3; c 4;\n#remove (a \"b.*\")\n").entries.size(), 1U);
  EXPECT_EQ(parse("\xef\xbb\xbf"
                  "FoamFile{note \"a; b\"; meta { x 1; }}\r\na\t1e-400;// c\r\n")
                .at("a")
                .number(),
            0);
}

TEST_F(FoamFiles, ListsComeInEveryForm) {
  for (const char* list : {"uniform 2", "nonuniform List<scalar> 3(2 2. +2e0)", "nonuniform List<scalar> 3{2}",
                           "nonuniform List<scalar> (2 /**/ 2 2)", "nonuniform 3(2 2 2)"})
    EXPECT_THAT(values_of(parse(fmt::format("v {};", list)).at("v"), 3), ElementsAre(2, 2, 2)) << list;
  for (const char* list : {"nonuniform 0()", "nonuniform 0", "nonuniform List<scalar> 0"})
    EXPECT_TRUE(values_of(parse(fmt::format("FoamFile {{ format binary; }} v {};", list)).at("v"), 0).empty()) << list;
  EXPECT_THAT(values_of(parse("v nonuniform List<vector> 2{(1 2 3)};").at("v"), 2, 3), ElementsAre(1, 2, 3, 1, 2, 3));
}

TEST_F(FoamFiles, ANameFindsItsOwnEntryOrElseTheLastPatternThatMatchesItWhole) {
  const foam::Entry root = parse(R"foam(gone 0; ".*" 1; "in|inlet" 2; "(?i)WALL[0-9]+" 3; wall1 4; "out.*" 5;
                                        #remove (gone "ou?t[.].")
                                        ".*" 6;)foam");
  std::string found;
  for (const char* name : {"inlet", "inlet2", "wall22", "wall1", "outlet", "gone"}) found += root.at(name).text();
  EXPECT_EQ(found, "263466");
}

TEST_F(FoamFiles, AnyDictionaryReadsBackAsItWasWritten) {
  check_property(60, [&] {
    std::vector<std::vector<double>> lists(pick(1, 6));
    std::vector<foam::Entry> entries;
    const int components = pick(0, 1) == 0 ? 1 : 3, depth = pick(0, 5);
    for (std::vector<double>& values : lists) {
      values.resize(static_cast<std::size_t>(components) * pick(0, 4));
      for (double& value : values) value = std::ldexp(pick(-999, 999), pick(-1000, 1000));
      entries.push_back(foam::values_entry(fmt::format("div(phi,Y{})", entries.size()), values, components));
    }
    for (int i = 0; i < depth; ++i) entries = {foam::dictionary_entry("inner", entries)};
    write_object(here / "any", "dictionary", "0", entries, {.binary = pick(0, 1) == 1, .digits = 17});
    const foam::Entry root = foam::File(here / "any", here).dictionary();
    const foam::Entry* read = &root;
    for (int i = 0; i < depth; ++i) read = &read->dictionary("inner");
    for (std::size_t i = 0; i < lists.size(); ++i) {
      const int count = static_cast<int>(lists[i].size()) / components;
      RC_ASSERT(values_of(read->at(fmt::format("div(phi,Y{})", i)), count, components) == lists[i]);
    }
  });
}

TEST_F(FoamFiles, FaultsNameTheirLine) {
  io::write_file(here / "other", "#include \"file\"\n");
  std::string doubling = "a0 x;";
  for (int i = 1; i < 40; ++i) doubling += fmt::format("a{0} $a{1} $a{1};", i, i - 1);
  std::string nested;
  for (int i = 0; i < 100; ++i) nested += "a { ";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"a 1;\nb #codeStream { code #{ x; #}; };", "file:2: #codeStream is code"},
      {"\n\nb #calc \"1+2\";", "file:3: #calc is code"},
      {"b #eval{ 1 };", "file:1: the directive #eval"},
      {"#if true\n", "file:1: the directive #if"},
      {"b ${{ 1 + 2 }};", "file:1: the expression"},
      {"\n#include \"other\"", "other:1: #include \"file\" makes a loop"},
      {"#include \"absent\"", "file:1: #include \"absent\": there is no file"},
      {"a 1;\nb $c;", "file:2: the macro \"$c\" is not defined"},
      {"d\n{\n a 1;\n", "ends inside \"d\", which opens on line 1"},
      {"d { a 1 }", "a: found \"}\" before the entry's semicolon"},
      {"a 1; /* b", "comment never ends"},
      {"v List<scalar> 3(1\n2\nnan);", "file:3: expected a finite number"},
      {"v List<scalar> 3(1 2,5 3);", "this list has a comma"},
      {"v List<scalar> 3(1 2);", "holds 2 elements, but its length says 3"},
      {"v List<scalar> 3(1 2", "ends inside a list"},
      {"v List<vector> 2000000000((1 2 3));", "cannot hold a list of 2000000000"},
      {doubling, "macros expand to more than"},
      {nested, "nested more than 64 deep"}};
  for (const auto& [text, message] : cases) EXPECT_THAT(fault(text), HasSubstr(message));
}

template <class Stored, class Values>
std::string binary_list(const Values& values, bool swapped, std::size_t components = 1) {
  std::string text = fmt::format("\n{}\n(", values.size() / components);
  for (const auto value : values) {
    auto bytes = std::bit_cast<std::array<char, sizeof(Stored)>>(static_cast<Stored>(value));
    if (swapped) std::ranges::reverse(bytes);
    text.append(bytes.data(), bytes.size());
  }
  return text + ')';
}

template <class Label, class Scalar>
void write_binary_mesh(const fs::path& folder, const mesh::Mesh& mesh, bool swapped, bool compact) {
  fs::create_directories(folder);
  const auto write = [&](const char* name, const char* type, const std::string& body) {
    io::write_file(folder / name,
                   fmt::format(R"(FoamFile {{ format binary; arch "{};label={};scalar={}"; class {}; }}{})",
                               swapped ? "MSB" : "LSB", 8 * sizeof(Label), 8 * sizeof(Scalar), type, body));
  };
  write("points", "vectorField", binary_list<Scalar>(std::span(&mesh.points[0].x, 3 * mesh.points.size()), swapped, 3));
  std::string faces = fmt::format("{}(", mesh.faces()), patches;
  for (int face = 0; face < mesh.faces(); ++face) faces += binary_list<Label>(mesh.points_of(face), swapped);
  compact ? write("faces", "faceCompactList",
                  binary_list<Label>(mesh.face_starts, swapped) + binary_list<Label>(mesh.face_points, swapped))
          : write("faces", "faceList", faces + ')');
  write("owner", "labelList", binary_list<Label>(mesh.owner, swapped)),
      write("neighbour", "labelList", binary_list<Label>(mesh.neighbor, swapped));
  for (const mesh::Patch& patch : mesh.patches)
    patches += fmt::format("{} {{ type wall; inGroups List<word> 1(all); startFace {}; nFaces {}; }}", patch.name,
                           patch.start, patch.size);
  write("boundary", "polyBoundaryMesh", "6(" + patches + ')');
}

TEST_F(FoamFiles, BinaryMeshesOfEveryWidthAndByteOrder) {
  const mesh::Mesh box = mesh::make_box({4, 2, 2}, {{0, 0, 0}, {1, 1, 1}});
  for (int form = 0; form < 16; ++form) {
    const std::array writers{write_binary_mesh<std::int32_t, double>, write_binary_mesh<std::int64_t, double>,
                             write_binary_mesh<std::int32_t, float>, write_binary_mesh<std::int64_t, float>};
    writers[form % 4](here / "constant/polyMesh", box, form / 4 % 2 == 1, form / 8 == 1);
    const mesh::Mesh read = mesh_of(here);
    EXPECT_TRUE(read.points == box.points && read.face_starts == box.face_starts && read.face_points == box.face_points)
        << form;
    EXPECT_TRUE(read.owner == box.owner && read.neighbor == box.neighbor && read.cells == 16) << form;
    EXPECT_THAT(read.patches[5].groups, ElementsAre("all", "wall"));
  }
}

TEST_F(FoamFiles, BadLabelsAreNamed) {
  const auto fault_of = [&](std::vector<int> mesh::Mesh::* labels, int value) {
    mesh::Mesh box = mesh::make_box({4, 2, 2}, {{0, 0, 0}, {1, 1, 1}});
    (box.*labels)[3] = value;
    write_binary_mesh<std::int32_t, double>(here / "constant/polyMesh", box, false, true);
    return refusal([&] { mesh_of(here); });
  };
  EXPECT_THAT(fault_of(&mesh::Mesh::face_points, 45),
              HasSubstr("faces: the label 45 (number 3 in the file) is out of range for 45 points"));
  EXPECT_THAT(fault_of(&mesh::Mesh::owner, -2), HasSubstr("owner: the label -2"));
  EXPECT_THAT(fault_of(&mesh::Mesh::neighbor, 16), HasSubstr("neighbour: the label 16"));
  EXPECT_THAT(fault_of(&mesh::Mesh::neighbor, 2000000000), HasSubstr("neighbour: the label 2000000000"));
  EXPECT_THAT(fault_of(&mesh::Mesh::neighbor, 1), HasSubstr("cell 1 on both sides"));
  EXPECT_THAT(fault_of(&mesh::Mesh::face_starts, 9), HasSubstr("face 2 has fewer than 3 points"));
}

TEST_F(FoamFiles, AFileThatIsCutShortIsRefusedByName) {
  for (const char* name : {"e_ascii", "e_binary", "e_gzip"}) {
    const fs::path folder = unpack(name, here);
    check_property(40, [&] {
      const std::array files{"constant/polyMesh/points",    "constant/polyMesh/faces",    "constant/polyMesh/owner",
                             "constant/polyMesh/neighbour", "constant/polyMesh/boundary", "0/H2"};
      const fs::path path = foam::find_file(folder / files[pick(0, 5)]).value_or("");
      const std::string whole = io::read_file(path);
      io::write_file(path, whole.substr(0, pick(0, static_cast<int>(whole.size()) - 120)));
      const std::string message = refusal([&] { stored_values(folder / "0/H2", mesh_of(folder)); });
      io::write_file(path, whole);
      RC_ASSERT(message.starts_with(path.string()));
    });
  }
}

TEST_F(FoamFiles, WhatIsWrittenReadsBack) {
  const mesh::Mesh box = mesh::make_box({3, 2, 1}, {{0, 0, 0}, {1, 1, 1}});
  std::vector<double> values(3 * static_cast<std::size_t>(box.cells + box.boundary_faces()));
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = std::pow(-1.7, i) / 3e9;
  const std::vector<foam::Entry> entries =
      field_entries(box.patches, foam::text_entry("dimensions", "[0 1 -1 0 0 0 0]"), std::span(values).first(18),
                    std::span(values).subspan(18), 3, false);
  for (const foam::Format format : {foam::Format{.binary = true}, {.digits = 17}, {.compressed = true, .digits = 17}}) {
    const fs::path path = here / (format.compressed ? "zipped" : "plain");
    write_object(path, "volVectorField", "0", entries, format);
    EXPECT_EQ(stored_values(path, box), values);
    EXPECT_EQ(fs::exists(path), !format.compressed);
  }
  write_object(here / "short", "volVectorField", "0", entries, {.digits = 3});
  EXPECT_EQ(stored_values(here / "short", box)[0], 3.33e-10);
}

TEST_F(FoamFiles, AVtuHoldsEachCellsFacesFacingOut) {
  const mesh::Mesh box = shuffled(mesh::make_box({2, 2, 1}, {{0, 0, 0}, {2, 4, 3}}), 1);
  io::write_vtu(here / "box.vtu", box, std::array{io::CellArray{"a<b", {1, 2, 3, 4}}});
  const std::string text = io::read_file(here / "box.vtu");
  EXPECT_THAT(text, HasSubstr("a&#60;b"));
  const std::size_t offset = std::stoul(text.substr(text.find("offset=\"", text.find("Name=\"faces\"")) + 8));
  std::vector<std::int32_t> stream(std::size_t{4} * 31);
  std::memcpy(stream.data(), text.data() + text.find("\n_") + 2 + offset + 8, stream.size() * 4);
  for (std::size_t cell = 0; cell < 4; ++cell) {
    ASSERT_EQ(stream[31 * cell], 6);
    double volume = 0;
    for (std::size_t face = 0; face < 6; ++face) {
      const auto corner = [&](int i) { return box.points[stream[31 * cell + 5 * face + 2 + i]]; };
      volume += dot(corner(0), cross(corner(1) - corner(0), corner(3) - corner(0))) / 3;
    }
    EXPECT_NEAR(volume, 6, 1e-12);
  }
}

}  // namespace
}  // namespace tailrace::test
