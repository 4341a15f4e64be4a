#include "tailrace/case/toml_syntax.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tailrace/base/text.hpp"
#include "tailrace/base/words.hpp"
#include "tailrace/error.hpp"

namespace tailrace {
namespace {

/// The last character of the comment or the string that begins at `at`.
std::size_t end_of_passage(std::string_view text, std::size_t at) {
  const char mark = text[at];
  if (mark == '#') return std::min(text.find('\n', at), text.size()) - 1;
  const std::string quote(text.substr(at).starts_with(std::string(3, mark)) ? 3 : 1, mark);
  for (at += quote.size(); at < text.size(); ++at) {
    if (text.substr(at).starts_with(quote)) return std::min(text.find_first_not_of(mark, at), text.size()) - 1;
    if (mark == '"' && text[at] == '\\') ++at;
  }
  return text.size() - 1;
}

/// toml++ names the first character that it did not expect, and does not know what a unit is.
std::string_view remedy_for(std::string_view line) {
  const auto has = [&](char c) { return line.find(c) != std::string_view::npos; };
  if (has('\\')) return "write a path with /, or in single quotes";
  if (has(';')) return "a line ends without a semicolon, and a list has commas between its values";
  if (!has('=') && !line.empty() && is_letter(line[0])) return "write key = value, or put # before a title or a remark";
  if (has_decimal_comma(line)) return "decimals take a point, not a comma";
  return has('=') && !has('"') ? "words, formulas and numbers with a unit go in quotes" : "correct the TOML there";
}

}  // namespace

void require_case_size(std::uintmax_t bytes, const std::string& file) {
  if (bytes > 64'000'000)
    throw InputError(file + ": a case file may have up to 64 MB; keep large shapes in files of their own");
}

void require_shallow(std::string_view text, const std::string& file) {
  constexpr int deepest = 32;
  int brackets = 0, dots = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '#' || c == '"' || c == '\'') at = end_of_passage(text, at);
    if (c == '[' || c == '{') ++brackets;
    if (c == ']' || c == '}') brackets = std::max(brackets - 1, 0);
    if (c == '\n' || c == '=' || c == ',') dots = 0;
    if (c == '.') ++dots;
    if (brackets <= deepest && dots < deepest) continue;
    throw InputError(fmt::format("{}:{}: brackets or dotted keys are nested more than {} deep; flatten them", file,
                                 std::ranges::count(text.substr(0, at), '\n') + 1, deepest));
  }
}

std::string explain_syntax(std::string_view text, std::size_t line, std::string_view description) {
  if (description.find("utf-8") != std::string_view::npos)
    return "there is a character here that is not UTF-8; save the file as UTF-8";
  for (; line > 1 && !text.empty(); --line) text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
  text = trimmed(text.substr(0, text.find_first_of("\n#")));
  if (const std::optional<std::string> fault = typographic_fault(text)) return "this line " + *fault;
  return fmt::format("{}; {}", excerpt(description), remedy_for(text));
}

}  // namespace tailrace
