#include "tailrace/case/expression.hpp"

#include <fmt/format.h>
#include <muParser.h>
#include <omp.h>

#include <algorithm>
#include <mutex>
#include <numbers>
#include <vector>

#include "tailrace/base/text.hpp"
#include "tailrace/compute/device.hpp"
#include "tailrace/error.hpp"

namespace tailrace {
namespace {

constexpr std::size_t longest_formula = 10'000;

/// All parsers share a locale.
std::mutex parsing;

/// muparser would take a single = for an assignment.
bool assigns(std::string_view text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '=' && text.substr(at, 2) != "==") return true;
    if (text.substr(at + 1, 1) == "=" && std::string_view("<>!=").find(text[at]) != std::string_view::npos) ++at;
  }
  return false;
}

/// A comma between digits is beyond doubt only where a function of several arguments has no other: max(0,5*y).
bool has_doubtful_comma(std::string_view text) {
  struct Bracket {
    bool needs_comma = false, has_decimal = false;
  };
  std::vector<Bracket> open(1);
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '(') {
      const auto is_called = [&](std::string_view name) { return text.substr(0, at).ends_with(name); };
      open.push_back({std::ranges::any_of(std::array{"min", "max", "sum", "avg", "atan2"}, is_called)});
    } else if (text[at] == ')' && open.size() > 1) {
      open.pop_back();
    } else if (text[at] == ',') {
      Bracket& inner = open.back();
      inner.has_decimal = inner.has_decimal || is_decimal_comma(text, at);
      if (inner.has_decimal && !inner.needs_comma) return true;
      inner.needs_comma = false;
    }
  }
  return false;
}

}  // namespace

/// A parser holds its variables, so each thread makes its own when it first needs it.
struct Expression::Formula {
  struct Evaluator {
    Vec3 point;
    double time = 0;
    mu::Parser parser;

    explicit Evaluator(const std::string& text) {
      parser.DefineVar("x", &point.x);
      parser.DefineVar("y", &point.y);
      parser.DefineVar("z", &point.z);
      parser.DefineVar("t", &time);
      parser.DefineConst("pi", std::numbers::pi);
      parser.SetExpr(text);
    }
  };

  std::string text;
  std::vector<std::unique_ptr<Evaluator>> evaluators;
};

Expression::Expression(const std::string& text, const std::string& place) {
  const auto refuse = [&](std::string_view why, std::string_view remedy) {
    return InputError(fmt::format("{}: \"{}\" {}; {}", place, excerpt(text), why, remedy));
  };
  if (text.size() > longest_formula)
    throw refuse(fmt::format("is longer than {} characters", longest_formula), "shorten the formula");
  if (has_doubtful_comma(text))
    throw refuse("may have a decimal comma", "decimals take a point, and arguments a comma and a space");
  if (assigns(text)) throw refuse("has a single =", "give the value alone, and compare with ==");
  if (text.find("**") != std::string::npos) throw refuse("has **", "write a power with ^");
  try {
    const std::scoped_lock lock(parsing);
    Formula::Evaluator evaluator(text);
    value_ = evaluator.parser.Eval();
    if (evaluator.parser.GetNumResults() != 1) throw refuse("has a comma", "decimals take a point");
    for (const auto& [name, address] : evaluator.parser.GetUsedVar())
      (name == "t" ? uses_time_ : uses_position_) = true;
  } catch (const mu::Parser::exception_type& error) {
    std::string why = excerpt(error.GetMsg());
    if (why.ends_with('.')) why.pop_back();
    throw refuse(fmt::format("is neither a quantity nor a formula ({})", why),
                 "give a number with a unit, or a formula in x, y, z and t without units");
  }
  if (uses_position_ || uses_time_) {
    formula_ = std::make_shared<Formula>(Formula{text, {}});
    formula_->evaluators.resize(std::max(Device::most_threads, omp_get_max_threads()));
  } else if (!std::isfinite(value_)) {
    throw refuse("is not a finite number", "give one");
  }
}

const std::string& Expression::text() const { return formula_->text; }

double Expression::evaluate(Vec3 point, double time) const {
  std::unique_ptr<Formula::Evaluator>& own = formula_->evaluators[omp_get_thread_num()];
  if (!own) {
    const std::scoped_lock lock(parsing);
    own = std::make_unique<Formula::Evaluator>(formula_->text);
    own->parser.Eval();
  }
  own->point = point;
  own->time = time;
  return own->parser.Eval();
}

}  // namespace tailrace
