#include "tailrace/io/foam/dictionary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>

#include "tailrace/base/spelling.hpp"
#include "tailrace/base/text.hpp"

namespace tailrace::foam {
namespace {

/// What stands between the brackets of `(…)` or `N(…)`.
std::span<const Token> elements(const Entry& entry, std::string_view example) {
  entry.forbid_commas();
  std::span<const Token> tokens = entry.tokens;
  const Token* count = !tokens.empty() && tokens[0].kind == Token::Kind::number ? tokens.data() : nullptr;
  if (count != nullptr) tokens = tokens.subspan(1);
  if (count != nullptr && count->number == 0 && tokens.empty()) return {};
  if (tokens.size() < 2 || !tokens.front().is('(') || !tokens.back().is(')'))
    entry.fail(fmt::format("expected a list such as {}", example));
  tokens = tokens.subspan(1, tokens.size() - 2);
  if (count != nullptr && count->number != static_cast<double>(tokens.size()))
    entry.fail(fmt::format("the list holds {} elements, but its length says {}; correct one of them", tokens.size(),
                           count->text));
  return tokens;
}

}  // namespace

void Entry::fail(const std::string& message) const {
  place.fail(key.empty() ? message : fmt::format("{}: {}", excerpt(key), message));
}

void Entry::forbid_commas() const {
  if (std::ranges::any_of(tokens, [](const Token& token) { return token.is(','); }))
    fail(fmt::format("it has {}", stray_comma));
}

void Entry::put(Entry entry) {
  const std::size_t at = index.keys.try_emplace(entry.key, entries.size()).first->second;
  if (entry.expression) index.expressions.insert(at);
  (at < entries.size() ? entries[at] : entries.emplace_back()) = std::move(entry);
}

bool Entry::matches(std::string_view name) const { return key == name || (expression && expression->matches(name)); }

const Entry* Entry::find_exactly(std::string_view name) const {
  const auto found = index.keys.find(name);
  return found == index.keys.end() ? nullptr : &entries[found->second];
}

const Entry* Entry::find(std::string_view name) const {
  if (const Entry* exact = find_exactly(name)) return exact;
  for (const std::size_t at : std::views::reverse(index.expressions)) {
    if (entries[at].matches(name)) return &entries[at];
  }
  return nullptr;
}

const Entry& Entry::at(std::string_view name) const {
  if (const Entry* entry = find(name)) return *entry;
  fail(fmt::format("the entry \"{}\" is missing; add it", name));
}

const Entry& Entry::dictionary(std::string_view name) const {
  const Entry& entry = at(name);
  if (!entry.is_dictionary) entry.fail("expected a dictionary in { }");
  return entry;
}

double Entry::number_or(std::string_view name, double otherwise) const {
  const Entry* entry = find(name);
  return entry != nullptr ? entry->number() : otherwise;
}

bool Entry::flag_or(std::string_view name, bool otherwise) const {
  const Entry* entry = find(name);
  if (entry == nullptr) return otherwise;
  const std::string given = entry->text();
  for (const char* yes : {"true", "yes", "on", "y", "t", "1"}) {
    if (given == yes) return true;
  }
  for (const char* no : {"false", "no", "off", "n", "f", "none", "0"}) {
    if (given == no) return false;
  }
  entry->fail(fmt::format("\"{}\" is not a switch; give true or false", given));
}

int Entry::choice(std::string_view name, std::initializer_list<std::string_view> choices) const {
  const Entry* entry = find(name);
  if (entry == nullptr) return 0;
  const auto* found = std::ranges::find(choices, entry->word());
  if (found == choices.end())
    entry->fail(fmt::format("\"{}\" is not supported; {}", entry->word(), suggest(entry->word(), choices)));
  return static_cast<int>(found - choices.begin());
}

double Entry::number() const {
  if (tokens.size() == 1 && tokens[0].kind == Token::Kind::number) return tokens[0].number;
  forbid_commas();
  fail(fmt::format("expected one number and a semicolon, but found \"{}\"", text()));
}

double Entry::positive() const {
  if (number() <= 0) fail(fmt::format("{} is out of range; give a value above 0", text()));
  return number();
}

int Entry::whole(int least) const {
  if (number() < least || number() > std::numeric_limits<int>::max() || number() != std::floor(number()))
    fail(fmt::format("{} is out of range; give a whole number from {} on, below 2^31", text(), least));
  return static_cast<int>(number());
}

const std::string& Entry::word() const {
  if (tokens.size() == 1 && tokens[0].is_name()) return tokens[0].text;
  fail(fmt::format("expected one word and a semicolon, but found \"{}\"", text()));
}

std::vector<std::string> Entry::words() const {
  std::vector<std::string> found;
  for (const Token& token : elements(*this, "(a b c)")) {
    if (!token.is_name()) fail(fmt::format("expected a name, but found {}", token.quoted()));
    found.push_back(token.text);
  }
  return found;
}

std::vector<double> Entry::numbers(std::size_t count) const {
  std::vector<double> found;
  for (const Token& token : elements(*this, "(0 0 1)")) {
    if (token.kind != Token::Kind::number) fail(fmt::format("expected a number, but found {}", token.quoted()));
    found.push_back(token.number);
  }
  if (found.size() != count) fail(fmt::format("expected {} numbers, but found {}", count, found.size()));
  return found;
}

std::string Entry::text() const {
  std::string all = is_dictionary ? "{ }" : "";
  for (const Token& token : tokens) {
    if (all.size() > 200) return all + " ...";
    all += (all.empty() ? "" : " ") + token.text;
  }
  return all;
}

}  // namespace tailrace::foam
