#include "tailrace/case/equation.hpp"

#include <gmock/gmock.h>

#include "support/files.hpp"
#include "support/property.hpp"

namespace tailrace::test {
namespace {

const std::vector<std::string>& names() {
  static const std::vector<std::string> all{"A", "E2", "big_one"};
  return all;
}

std::string tidy(const std::string& text) { return to_text(parse_equation(text, names(), "here"), names()); }

TEST(Equations, AreReadInTheirUsualSpellings) {
  EXPECT_EQ(tidy("2A+E2->big_one"), "A + A + E2 -> big_one");
  EXPECT_EQ(tidy(" 2 E2\t<=> A "), "E2 + E2 <-> A");
  EXPECT_EQ(tidy("2E2 \u21cc \u2205"), "E2 + E2 <-> 0");
  EXPECT_EQ(tidy("-->\u00a0A"), "0 -> A");
  for (const char* bad : {"", "A", "->", "A -> A", "A + -> E2", "A -> E2 -> A", "1.5 A -> E2", "0 A -> E2", "a -> E2"})
    EXPECT_THAT(refusal([&] { tidy(bad); }), testing::StartsWith("here: ")) << bad;
}

TEST(Equations, SurviveBeingWritten) {
  check_property(100, [] {
    const auto side = [] {
      std::vector<int> molecules(pick(0, 4));
      for (int& species : molecules) species = pick(0, 2);
      return molecules;
    };
    const Equation written{side(), side(), pick(0, 1) == 1};
    RC_PRE(!std::ranges::is_permutation(written.left, written.right));
    const Equation read = parse_equation(to_text(written, names()), names(), "");
    RC_ASSERT(read.left == written.left && read.right == written.right && read.reversible == written.reversible);
  });
}

}  // namespace
}  // namespace tailrace::test
