// system/fvSchemes and system/fvSolution.
#include <fmt/format.h>

#include <algorithm>

#include "tailrace/base/spelling.hpp"
#include "tailrace/case/foam/case.hpp"

namespace tailrace::foam {
namespace {

using species::Convection;

/// The words of a scheme, taken from the front.
class Scheme {
 public:
  explicit Scheme(const Entry& entry) : entry_(entry), rest_(entry.tokens) { entry.forbid_commas(); }

  bool take(std::string_view word) {
    const bool there = !rest_.empty() && rest_[0].is_word(word);
    if (there) next();
    return there;
  }

  std::string_view one_of(const std::vector<std::string_view>& choices) {
    for (const std::string_view choice : choices) {
      if (take(choice)) return choice;
    }
    const std::string found = next().text;
    entry_.fail(
        fmt::format(R"("{}" in the scheme "{}" is not supported; {})", found, entry_.text(), suggest(found, choices)));
  }

  double coefficient() {
    const Token& token = next();
    if (token.kind != Token::Kind::number || token.number < 0 || token.number > 1)
      entry_.fail(fmt::format(R"({} in the scheme "{}" is not supported; give a coefficient from 0 to 1 there)",
                              token.quoted(), entry_.text()));
    return token.number;
  }

  const Token& next() {
    if (rest_.empty())
      entry_.fail(fmt::format("the scheme \"{}\" is incomplete; add its next word or coefficient", entry_.text()));
    const Token& token = rest_[0];
    rest_ = rest_.subspan(1);
    return token;
  }

  void end() const {
    if (!rest_.empty())
      entry_.fail(fmt::format(R"({} in the scheme "{}" is not supported; remove it, or add a semicolon before it)",
                              rest_[0].quoted(), entry_.text()));
  }

 private:
  const Entry& entry_;
  std::span<const Token> rest_;
};

/// The entry for a term, or else the section's default.
const Entry* find_scheme(const Entry& section, const std::string& term) {
  if (const Entry* entry = section.find(term)) return entry;
  const Entry* fallback = section.find_exactly("default");
  return fallback != nullptr && fallback->text() != "none" ? fallback : nullptr;
}

const Entry& scheme_for(const Entry& section, const std::string& term) {
  const Entry* entry = find_scheme(section, term);
  return entry != nullptr ? *entry : section.at(term);
}

void require_same(const Entry& entry, const Entry& first) {
  if (entry.text() != first.text())
    entry.fail(fmt::format(
        R"(the scheme "{}" differs from "{}" on line {}, but all species are solved together; give them the same)",
        entry.text(), first.text(), first.place.line));
}

/// The one scheme that `pattern` names for all solved species.
const Entry& common_scheme(const Case& c, const Entry& section, const char* pattern) {
  const auto of = [&](int lane) -> const Entry& {
    return scheme_for(section, fmt::format(fmt::runtime(pattern), c.names[c.settings.species_in(lane)]));
  };
  for (int lane = 1; lane < c.settings.solved(); ++lane) require_same(of(lane), of(0));
  return of(0);
}

void require_gauss_linear(const Entry& schemes, const std::string& term) {
  Scheme words(scheme_for(schemes.dictionary("gradSchemes"), term));
  words.one_of({"Gauss"}), words.one_of({"linear"}), words.end();
}

struct NamedLimiter {
  std::string name;
  bool has_coefficient;
  species::Limiter limiter;
};

/// Each of the list, and its form for values from 0 to 1.
template <class... Each>
std::vector<NamedLimiter> named_limiters(List<Each...> /*list*/) {
  std::vector<NamedLimiter> all;
  const auto add = [&](const std::string& name, bool has_coefficient) {
    const int kind = static_cast<int>(all.size()) / 2;
    all.push_back({name, has_coefficient, {.kind = kind}});
    all.push_back({name + "01", has_coefficient, {.kind = kind, .unit_range = true}});
  };
  (add(std::string(Each::name), Each::has_coefficient), ...);
  return all;
}

Convection read_convection(const Entry& entry, const Entry& schemes) {
  Scheme words(entry);
  Convection result{.bounded = words.take("bounded")};
  words.one_of({"Gauss"});
  const std::vector<NamedLimiter> limiters = named_limiters(species::Limiters{});
  std::vector<std::string_view> names{"upwind", "linear", "linearUpwind"};
  for (const NamedLimiter& each : limiters) names.emplace_back(each.name);
  const std::string_view name = words.one_of(names);
  result.kind = name == "upwind"         ? Convection::Kind::upwind
                : name == "linear"       ? Convection::Kind::linear
                : name == "linearUpwind" ? Convection::Kind::linear_upwind
                                         : Convection::Kind::limited;
  if (name == "linearUpwind") require_gauss_linear(schemes, words.next().text);
  for (const NamedLimiter& each : limiters) {
    if (each.name != name) continue;
    result.limiter = each.limiter;
    if (each.has_coefficient) result.limiter.slope = 2 / std::max(words.coefficient(), 1e-15);
  }
  words.end();
  return result;
}

species::Diffusion read_diffusion(const Entry& entry) {
  Scheme words(entry);
  words.one_of({"Gauss"}), words.one_of({"linear"});
  const std::string_view name = words.one_of({"uncorrected", "corrected", "limited", "orthogonal"});
  species::Diffusion result{.orthogonal = name == "orthogonal", .correction = name == "corrected" ? 1.0 : 0.0};
  if (name == "limited") words.take("corrected"), result.correction = words.coefficient();
  words.end();
  return result;
}

/// A species' own entry, or else the one for all, "Yi".
const Entry* for_species(const Case& c, const Entry& dictionary, const std::string& name) {
  if (const Entry* own = dictionary.find_exactly(name)) return own;
  const Entry* shared = c.settings.mixture() ? dictionary.find("Yi") : nullptr;
  return shared != nullptr ? shared : dictionary.find(name);
}

species::Tolerance read_tolerance(const Entry& entry) {
  if (!entry.is_dictionary) entry.fail("expected a dictionary in { }");
  species::Tolerance result;
  result.absolute = entry.number_or("tolerance", result.absolute), result.relative = entry.number_or("relTol", 0);
  if (result.absolute < 0 || result.relative < 0)
    entry.at(result.absolute < 0 ? "tolerance" : "relTol").fail("it is negative; give a value from 0 on");
  if (const Entry* most = entry.find("maxIter")) result.most_iterations = std::min(most->whole(0), 1 << 29);
  // A multigrid cycle does the work of many of these iterations.
  if (const Entry* solver = entry.find("solver"); solver != nullptr && solver->text() == "GAMG")
    result.most_iterations = 16 * std::min(result.most_iterations, 1 << 25);
  if (const Entry* least = entry.find("minIter")) result.least_iterations = std::min(least->whole(0), 1 << 29);
  result.scaled = entry.choice("norm", {"default", "L1_scaled", "none"}) < 2;
  result.most_iterations = std::max(result.most_iterations, result.least_iterations);
  return result;
}

double read_relaxation(const Case& c, const Entry& solution, const std::string& name) {
  if (solution.find("relaxationFactors") == nullptr) return 0;
  const Entry& all = solution.dictionary("relaxationFactors");
  if (all.find_exactly("fields") != nullptr && all.find_exactly("equations") == nullptr) return 0;
  const Entry& factors = all.find_exactly("equations") != nullptr ? all.dictionary("equations") : all;
  const Entry* entry = for_species(c, factors, name);
  if (entry == nullptr) entry = factors.find_exactly("default");
  return entry != nullptr ? std::max(entry->number(), 0.0) : 0;
}

void read_residual_control(Case& c, const Entry& control) {
  for (const std::string& name : c.names) {
    const Entry* entry = for_species(c, control, name);
    c.residual_goals.push_back(entry == nullptr       ? infinity
                               : entry->is_dictionary ? entry->at("tolerance").number()
                                                      : entry->number());
  }
  if (c.settings.mixture()) c.residual_goals[c.settings.inert] = infinity;
  if (std::ranges::min(c.residual_goals) == infinity) c.residual_goals.clear();
}

}  // namespace

void read_schemes(Case& c) {
  const Entry schemes = c.dictionary("system/fvSchemes");
  species::Settings& s = c.settings;
  const Entry& derivative = common_scheme(c, schemes.dictionary("ddtSchemes"), s.mixture() ? "ddt(rho,{})" : "ddt({})");
  Scheme time(derivative);
  const std::string_view name = time.one_of({"Euler", "backward", "steadyState"});
  time.end();
  if (!s.reactions.empty() && name != "Euler")
    derivative.fail(fmt::format(
        "\"{}\" is not supported with reactions; use Euler, and for a steady state run until nothing changes", name));
  s.time = name == "Euler"      ? species::TimeScheme::euler
           : name == "backward" ? species::TimeScheme::backward
                                : species::TimeScheme::steady;
  s.convection = read_convection(
      scheme_for(schemes.dictionary("divSchemes"), s.mixture() ? "div(phi,Yi_h)" : "div(phi,T)"), schemes);

  const Entry& laplacians = schemes.dictionary("laplacianSchemes");
  const Entry& diffusion = common_scheme(c, laplacians, s.mixture() ? "laplacian(DEff,{})" : "laplacian(DT,{})");
  s.diffusion = read_diffusion(diffusion);
  for (const std::string& each : c.names) {
    if (s.mixture() || s.diffusion.correction > 0 || s.convection.kind == Convection::Kind::limited)
      require_gauss_linear(schemes, fmt::format("grad({})", each));
    const Entry* heat =
        s.enthalpies ? find_scheme(laplacians, fmt::format("laplacian((alpha*ha_{0}),{0})", each)) : nullptr;
    if (heat != nullptr) require_same(*heat, diffusion);
  }
}

void read_solution(Case& c) {
  const Entry solution = c.dictionary("system/fvSolution");
  const Entry& solvers = solution.dictionary("solvers");
  c.settings.tolerances.assign(c.names.size(), {}), c.settings.relaxation.assign(c.names.size(), 0);
  for (int lane = 0; lane < c.settings.solved(); ++lane) {
    const int i = c.settings.species_in(lane);
    const Entry* entry = for_species(c, solvers, c.names[i]);
    c.settings.tolerances[i] =
        read_tolerance(entry != nullptr ? *entry : solvers.at(c.settings.mixture() ? "Yi" : "T"));
    c.settings.relaxation[i] = read_relaxation(c, solution, c.names[i]);
  }
  if (solution.find("SIMPLE") == nullptr) return;
  const Entry& simple = solution.dictionary("SIMPLE");
  // In a mixture's case these belong to the pressure.
  if (const Entry* entry = simple.find("nNonOrthogonalCorrectors"); entry != nullptr && !c.settings.mixture())
    c.correctors = entry->whole(0);
  if (simple.find("residualControl") != nullptr) read_residual_control(c, simple.dictionary("residualControl"));
}

}  // namespace tailrace::foam
