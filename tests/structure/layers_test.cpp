#include <gtest/gtest.h>

#include <map>

#include "support/files.hpp"

namespace tailrace::test {
namespace {

/// As in docs/architecture.md.
const std::map<std::string, int> rows{
    {"base", 0}, {"compute", 1}, {"grid", 2},   {"linalg", 2},    {"geometry", 3},   {"poisson", 4},  {"stencil", 3},
    {"flow", 4}, {"io", 4},      {"case", 5},   {"report", 5},    {"simulation", 7}, {"jobs", 8},     {"channels", 6},
    {"mesh", 2}, {"species", 4}, {"random", 2}, {"particles", 4}, {"pores", 5},      {"commands", 9}, {"api", 10}};

template <class Visit>
void for_each_library_line(Visit visit) {
  const fs::path library = source_path("src/tailrace");
  int files = 0;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(library)) {
    if (!entry.is_regular_file()) continue;
    ++files;
    const fs::path file = fs::relative(entry.path(), library);
    for (const std::string& line : lines(io::read_file(entry.path()))) visit(file, line);
  }
  EXPECT_GT(files, 50);
}

TEST(Structure, AModuleIncludesOnlyLowerRows) {
  for_each_library_line([](const fs::path& file, const std::string& line) {
    if (!line.starts_with("#include \"")) return;
    const std::size_t start = line.find('"') + 1;
    const fs::path included = line.substr(start, line.find('"', start) - start);
    ASSERT_EQ(*included.begin(), "tailrace") << file << ": " << line;
    if (fs::exists(source_path("include") / included)) return;  // the public headers lie below all
    const std::string own = *file.begin(), other = *std::next(included.begin());
    EXPECT_TRUE(own == other || rows.at(other) < rows.at(own)) << file << ": " << line;
  });
}

TEST(Structure, TheLibraryNeverPrintsOrExits) {
  for_each_library_line([](const fs::path& file, const std::string& line) {
    if (line.find("std::vsnprintf(") != std::string::npos) return;  // fills a string, from a C library's message
    for (const char* word : {"std::cout", "std::cerr", "fmt::print", "printf(", "puts(", "exit(", "abort("}) {
      EXPECT_EQ(line.find(word), std::string::npos) << file << ": " << line;
    }
  });
}

}  // namespace
}  // namespace tailrace::test
