#include "tailrace/io/foam/token.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>
#include <span>

#include "tailrace/base/text.hpp"
#include "tailrace/error.hpp"
#include "tailrace/io/foam/whole_file.hpp"

namespace tailrace::foam {
namespace {

constexpr std::string_view truncated = "the file is cut short or damaged, so copy or write it again";
constexpr std::size_t longest_word = 10'000, most_repeated = 20'000'000;

bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
bool is_punctuation(char c) { return std::string_view(";(){}[],").find(c) != std::string_view::npos; }

/// Numbers too small for a double are 0, as for OpenFOAM. Returns where the number ends, or null.
const char* parse(const char* begin, const char* end, double& value) {
  if (end - begin > 1 && *begin == '+' && begin[1] != '-') ++begin;
  const auto [stop, error] = std::from_chars(begin, end, value);
  if (error == std::errc::result_out_of_range && std::string_view(begin + 1, stop).find('-') != std::string_view::npos)
    return value = 0, stop;
  return error == std::errc() && std::isfinite(value) ? stop : nullptr;
}

const char* parse(const char* begin, const char* end, int& value) {
  const auto [stop, error] = std::from_chars(begin, end, value);
  return error == std::errc() ? stop : nullptr;
}

/// Returns whether every value is finite and fits.
template <class Stored, class T>
bool decode(const char* bytes, bool swapped, std::span<T> to) {
  bool fits = true;
  for (T& value : to) {
    std::array<char, sizeof(Stored)> raw{};
    std::memcpy(raw.data(), bytes, raw.size());
    bytes += raw.size();
    if (swapped) std::ranges::reverse(raw);
    const auto stored = std::bit_cast<Stored>(raw);
    fits = fits && stored >= std::numeric_limits<T>::lowest() && stored <= std::numeric_limits<T>::max();
    value = static_cast<T>(stored);
  }
  return fits;
}

/// A word may hold brackets, as div(phi,T) does, unless it is `bare`, as a number is.
std::size_t end_of_word(const std::string& text, std::size_t at, bool bare) {
  const std::size_t end = std::min(text.size(), at + longest_word + 1);
  for (int depth = 0; at < end; ++at) {
    const char c = text[at];
    if (is_blank(c) || c == '"' || c == 0 || (c == '/' && (text[at + 1] == '/' || text[at + 1] == '*'))) break;
    const bool inside = !bare && (c == '(' || (depth > 0 && (c == ')' || c == ',')));
    if (is_punctuation(c) && !inside) break;
    depth += c == '(' ? 1 : c == ')' ? -1 : 0;
  }
  return at;
}

int components_of(std::string_view type) {
  if (type == "scalar" || type == "label" || type == "sphericalTensor") return 1;
  return type == "vector" ? 3 : type == "symmTensor" ? 6 : type == "tensor" ? 9 : 0;
}

}  // namespace

std::string Place::text() const { return line > 0 ? fmt::format("{}:{}", *file, line) : *file; }

void Place::fail(const std::string& message) const { throw InputError(fmt::format("{}: {}", text(), message)); }

std::string Token::quoted() const {
  if (kind == Kind::end || kind == Kind::list) return kind == Kind::end ? "the end of the file" : "a list";
  std::string shown = text.substr(0, 60);
  std::ranges::replace_if(shown, [](char c) { return c < ' ' || c > '~'; }, '?');
  return '"' + shown + '"';
}

std::optional<std::filesystem::path> find_file(const std::filesystem::path& path) {
  std::error_code ignored;
  for (const std::filesystem::path& name : {path, std::filesystem::path(path.string() + ".gz")}) {
    if (std::filesystem::is_regular_file(name, ignored)) return name;
  }
  return {};
}

Lexer::Lexer(const std::filesystem::path& path)
    : file_(std::make_shared<std::string>(path.string())), text_(read_whole(path)) {}

Lexer::Lexer(std::string text, const Place& place) : file_(place.file), text_(std::move(text)), line_(place.line) {}

char Lexer::peek() {
  for (; at_ < text_.size(); ++at_) {
    const char c = text_[at_];
    if (c == '\n') ++line_;
    if (c == '/' && text_[at_ + 1] == '/') {
      at_ = std::min(text_.find_first_of("\r\n", at_), text_.size()) - 1;
    } else if (c == '/' && text_[at_ + 1] == '*') {
      const std::size_t end = text_.find("*/", at_ + 2);
      if (end == std::string::npos) place().fail("this comment never ends; close it with */");
      line_ += std::count(text_.data() + at_, text_.data() + end, '\n');
      at_ = end + 1;
    } else if (c == 0) {
      place().fail(
          "there is binary data here, where text should be; "
          R"(save it as UTF-8, or check "format" and "arch" in the header)");
    } else if (!is_blank(c)) {
      return c;
    }
  }
  return 0;
}

void Lexer::expect(char punctuation, std::string_view where) {
  if (peek() == punctuation) return void(++at_);
  const Token found = word();
  found.place.fail(fmt::format("expected \"{}\" {}, but found {}; {}", punctuation, where, found.quoted(), truncated));
}

bool Lexer::take(std::string_view word) {
  const bool there = peek() != 0 && std::string_view(text_).substr(at_).starts_with(word);
  if (there) at_ += word.size();
  return there;
}

Token Lexer::word_or_string() {
  Token token = peek() == '"' ? string() : word();
  if (token.text.size() > longest_word)
    token.place.fail(fmt::format("{} goes on for more than {} characters; shorten it", token.quoted(), longest_word));
  return token;
}

Token Lexer::next() {
  Token token;
  NumberList numbers;
  do {
    token = word_or_string();
    if (token.kind != Token::Kind::word || !token.text.starts_with("List<") || !token.text.ends_with('>')) return token;
    numbers.type = token.text.substr(5, token.text.size() - 6);
    numbers.components = components_of(numbers.type);
  } while (numbers.components == 0);  // a list of words, whose tokens follow
  if (numbers.type == "label") {
    std::vector<int> whole;
    labels(whole);
    numbers.values.assign(whole.begin(), whole.end());
  } else {
    numbers.values = scalars(numbers.components);
  }
  token.kind = Token::Kind::list, token.list = std::make_shared<NumberList>(std::move(numbers));
  return token;
}

Token Lexer::string() {
  Token token{Token::Kind::string, "", 0, {}, place()};
  for (++at_; at_ < text_.size() && text_[at_] != '\n'; ++at_) {
    if (text_[at_] == '"' || token.text.size() > longest_word) return ++at_, token;
    const char following = text_[at_ + 1];
    if (text_[at_] == '\\' && (following == '\n' || (following == '\r' && text_[at_ + 2] == '\n'))) {
      at_ = text_.find('\n', at_), ++line_;
    } else {
      token.text += text_[at_] == '\\' && following == '"' ? text_[++at_] : text_[at_];
    }
  }
  token.place.fail("this string " + typographic_fault(token.text).value_or("never ends; close it with \""));
}

Token Lexer::word() {
  const char first = peek();
  Token token{Token::Kind::word, "", 0, {}, place()};
  const std::size_t begin = at_;
  if (first == 0) return token.kind = Token::Kind::end, token;
  if (is_punctuation(first) || first == '"')
    return ++at_, token.kind = Token::Kind::punctuation, token.text = first, token;
  const bool verbatim = first == '#' && text_[at_ + 1] == '{', braced = first == '$' && text_[at_ + 1] == '{';
  if (verbatim || braced) {
    const std::size_t end = text_.find(verbatim ? "#}" : "}", at_ + 2);
    if (end == std::string::npos) token.place.fail(fmt::format("this {}{{ is never closed", first));
    at_ = end + (verbatim ? 2 : 1);
    line_ += std::count(text_.data() + begin, text_.data() + at_, '\n');
    token.text = verbatim ? "#{" : text_.substr(begin, at_ - begin);
    return token;
  }
  const bool bare = is_digit(first) || first == '-' || first == '+' || first == '.' || first == '$' || first == '#';
  at_ = end_of_word(text_, at_, bare);
  token.text = text_.substr(begin, at_ - begin);
  if (const std::optional<std::string> fault = typographic_fault(token.text)) token.place.fail("this line " + *fault);
  if (bare && parse(text_.data() + begin, text_.data() + at_, token.number) == text_.data() + at_)
    token.kind = Token::Kind::number;
  return token;
}

template <class T>
T Lexer::value() {
  T number{};
  const char* end = peek() == 0 ? nullptr : parse(text_.data() + at_, text_.data() + text_.size(), number);
  if (end != nullptr &&
      (is_blank(*end) || *end == ')' || *end == '(' || *end == '{' || *end == '}' || *end == ';' || *end == '/')) {
    at_ = end - text_.data();
    return number;
  }
  const Token found = word();
  if (peek() == 0) found.place.fail(fmt::format("the file ends inside a list; {}", truncated));
  if (found.is(',') || peek() == ',') found.place.fail(fmt::format("this list has {}", stray_comma));
  found.place.fail(fmt::format("expected {} in this list, but found {}; correct it, or the list's length",
                               std::is_same_v<T, int> ? "a whole number below 2^31" : "a finite number",
                               found.quoted()));
}

template <class T>
void Lexer::element(std::vector<T>& to, int components) {
  if (components == 1) return to.push_back(value<T>());
  expect('(', "before a vector");
  for (int i = 0; i < components; ++i) to.push_back(value<T>());
  expect(')', "after a vector");
}

template <class T>
void Lexer::binary_values(std::vector<T>& to, std::size_t count) {
  constexpr bool whole = std::is_same_v<T, int>;
  const std::size_t bytes = whole ? encoding.label_bytes : encoding.scalar_bytes;
  if (count > (text_.size() - at_) / bytes)
    place().fail(fmt::format("the file ends inside a list of {} numbers; {}", count, truncated));
  to.resize(to.size() + count);
  const auto decoder = bytes == 8 ? decode<std::conditional_t<whole, std::int64_t, double>, T>
                                  : decode<std::conditional_t<whole, std::int32_t, float>, T>;
  if (!decoder(text_.data() + at_, encoding.big_endian, std::span(to).last(count))) {
    place().fail(fmt::format("this list holds {}; check the values, and \"arch\" in the header",
                             whole ? "a label beyond 2^31" : "a number that is not finite"));
  }
  at_ += count * bytes;
  if (text_[at_++] != ')')
    place().fail(R"(this binary list does not end where its length says; check "format" and "arch" in the header)");
}

std::optional<std::size_t> Lexer::length() {
  if (peek() == '(') return {};
  const int count = value<int>();
  if (count < 0) place().fail(fmt::format("a list cannot have the length {}", count));
  if (peek() != '{' && static_cast<std::size_t>(count) > text_.size() - at_)
    place().fail(fmt::format("the file cannot hold a list of {}; {}", count, truncated));
  return count;
}

template <class T>
void Lexer::list(std::vector<T>& to, int components) {
  const std::optional<std::size_t> count = length();
  const std::size_t before = to.size();
  if (count == 0U && encoding.binary && peek() != '(') return;
  if (count && peek() == '{') {
    if (repeated += * count* components; repeated > most_repeated) {
      place().fail(
          fmt::format(R"(lists such as {}{{...}} stand for more than {} numbers; use "uniform", or write them out)",
                      *count, most_repeated));
    }
    ++at_, element(to, components), expect('}', "after a list's one value");
    to.resize(before + *count * components);
    for (std::size_t i = before + components; i < to.size(); ++i) to[i] = to[i - components];
    return;
  }
  const Place start = place();
  expect('(', "before a list");
  if (count && encoding.binary) return binary_values(to, *count * components);
  if (before == 0) to.reserve(std::min(count.value_or(0) * components, (text_.size() - at_) / 2));
  while (peek() != ')') element(to, components);
  ++at_;
  const std::size_t found = (to.size() - before) / components;
  if (count && found != *count)
    start.fail(fmt::format("this list holds {} elements, but its length says {}; correct one of them", found, *count));
}

std::vector<double> Lexer::scalars(int components) {
  std::vector<double> values;
  list(values, components);
  return values;
}

void Lexer::labels(std::vector<int>& to) { list(to, 1); }

}  // namespace tailrace::foam
