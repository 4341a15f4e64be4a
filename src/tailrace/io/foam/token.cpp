#include "tailrace/io/foam/token.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>
#include <span>

#include "tailrace/error.hpp"

namespace tailrace::foam {
namespace {

constexpr std::string_view truncated = "the file is cut short or damaged, so copy or write it again";
/// Of a list that states one value for all, as `N{…}` does.
constexpr std::size_t longest_repetition = std::size_t{1} << 29;

bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_punctuation(char c) { return std::string_view(";(){}[],").find(c) != std::string_view::npos; }

std::string read_whole(const std::filesystem::path& path) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rbe"), gzclose);
  if (!file)
    throw InputError(fmt::format("{}: cannot open it: {}", path.string(), std::generic_category().message(errno)));
  std::error_code unknown;
  const std::uintmax_t size = std::filesystem::file_size(path, unknown);
  std::string bytes(unknown ? 1 : size + 1, 0);
  std::size_t filled = 0;
  for (int count = 1; count > 0; filled += std::max(count, 0)) {
    if (filled == bytes.size()) bytes.resize(2 * filled);
    count = gzread(file.get(), bytes.data() + filled,
                   static_cast<unsigned>(std::min<std::size_t>(bytes.size() - filled, 1 << 30)));
  }
  int status = Z_OK;
  gzerror(file.get(), &status);
  if (status != Z_OK) throw InputError(fmt::format("{}: cannot read it to its end; {}", path.string(), truncated));
  bytes.resize(filled);
  if (bytes.starts_with("\xef\xbb\xbf")) bytes.erase(0, 3);
  return bytes;
}

/// Numbers too small for a double are 0, as for OpenFOAM. Returns where the number ends, or null.
const char* parse(const char* begin, const char* end, double& value) {
  if (begin != end && *begin == '+') ++begin;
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
  for (int depth = 0; at < text.size(); ++at) {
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
      at_ = std::min(text_.find('\n', at_), text_.size()) - 1;
    } else if (c == '/' && text_[at_ + 1] == '*') {
      const std::size_t end = text_.find("*/", at_ + 2);
      if (end == std::string::npos) place().fail("this comment never ends; close it with */");
      line_ += static_cast<int>(std::count(text_.data() + at_, text_.data() + end, '\n'));
      at_ = end + 1;
    } else if (c == 0) {
      place().fail(R"(there is binary data here, where text should be; check "format" and "arch" in the header)");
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

Token Lexer::next() {
  if (peek() == '"') return string();
  Token token = word();
  if (token.kind != Token::Kind::word || !token.text.starts_with("List<") || !token.text.ends_with('>')) return token;
  NumberList numbers{token.text.substr(5, token.text.size() - 6), 1, {}};
  numbers.components = components_of(numbers.type);
  if (numbers.components == 0) return next();  // a list of words, whose tokens follow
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
    if (text_[at_] == '"') return ++at_, token;
    const char following = text_[at_ + 1];
    if (text_[at_] == '\\' && following == '\n') {
      ++at_, ++line_;
    } else {
      token.text += text_[at_] == '\\' && following == '"' ? text_[++at_] : text_[at_];
    }
  }
  token.place.fail("this string never ends; close it with \"");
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
    line_ += static_cast<int>(std::count(text_.data() + begin, text_.data() + at_, '\n'));
    token.text = verbatim ? "#{" : text_.substr(begin, at_ - begin);
    return token;
  }
  const bool bare = is_digit(first) || first == '-' || first == '+' || first == '.' || first == '$' || first == '#';
  at_ = end_of_word(text_, at_, bare);
  token.text = text_.substr(begin, at_ - begin);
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
  if (static_cast<std::size_t>(count) > (peek() == '{' ? longest_repetition : text_.size() - at_))
    place().fail(fmt::format("the file cannot hold a list of {}; {}", count, truncated));
  return count;
}

template <class T>
void Lexer::list(std::vector<T>& to, int components) {
  const std::optional<std::size_t> count = length();
  const std::size_t before = to.size();
  if (count == 0U && encoding.binary && peek() != '(') return;
  if (count && peek() == '{') {
    ++at_, element(to, components), expect('}', "after a list's one value");
    to.resize(before + *count * components);
    for (std::size_t i = before + components; i < to.size(); ++i) to[i] = to[i - components];
    return;
  }
  const Place start = place();
  expect('(', "before a list");
  if (count && encoding.binary) return binary_values(to, *count * components);
  if (before == 0) to.reserve(count.value_or(0) * components);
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
