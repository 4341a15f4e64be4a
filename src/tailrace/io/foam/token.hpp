// The words, numbers and lists of an OpenFOAM file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace tailrace::foam {

inline constexpr std::string_view stray_comma = "a comma; decimals take a point, and values only spaces between them";

/// A line of a file.
struct Place {
  std::shared_ptr<const std::string> file;
  std::int64_t line = 0;  ///< 0 for the file as a whole

  /// "0/T:12".
  [[nodiscard]] std::string text() const;
  /// Throws InputError.
  [[noreturn]] void fail(const std::string& message) const;
};

/// A `List<type>`, with the components of each element side by side.
struct NumberList {
  std::string type;
  int components = 1;
  std::vector<double> values;
};

struct Token {
  enum class Kind : std::uint8_t { end, word, string, number, punctuation, list };

  Kind kind = Kind::end;
  std::string text;  ///< as written, without a string's quotes
  double number = 0;
  std::shared_ptr<const NumberList> list;
  Place place;

  [[nodiscard]] bool is(char punctuation) const { return kind == Kind::punctuation && text[0] == punctuation; }
  [[nodiscard]] bool is_word(std::string_view word) const { return kind == Kind::word && text == word; }
  [[nodiscard]] bool is_name() const { return kind == Kind::word || kind == Kind::string; }
  /// For messages.
  [[nodiscard]] std::string quoted() const;
};

/// How a file stores its lists.
struct Encoding {
  bool binary = false, big_endian = false;
  int label_bytes = 4, scalar_bytes = 8;
};

/// `path`, or else `path`.gz, if there is such a file.
[[nodiscard]] std::optional<std::filesystem::path> find_file(const std::filesystem::path& path);

/// Reads one file, which may be gzipped. Every fault is an InputError that names the line.
class Lexer {
 public:
  explicit Lexer(const std::filesystem::path& path);
  /// Text that stands in for a file.
  Lexer(std::string text, const Place& place);

  Token next();
  /// The next character that is not blank or in a comment; 0 at the end.
  [[nodiscard]] char peek();
  void expect(char punctuation, std::string_view where);
  /// Reads past `word` if the text goes on with it.
  [[nodiscard]] bool take(std::string_view word);
  [[nodiscard]] Place place() const { return {file_, line_}; }

  /// Lists as `N(…)`, `N{…}` or `(…)`. An element of several components has brackets of its own.
  [[nodiscard]] std::vector<double> scalars(int components);
  /// Appends to `to`. No label is beyond 2³¹ − 1.
  void labels(std::vector<int>& to);
  /// A list's length if it states one, checked against what the file can hold. Its opening bracket is not read.
  [[nodiscard]] std::optional<std::size_t> length();

  /// Of its text.
  [[nodiscard]] std::size_t size() const { return text_.size(); }

  Encoding encoding;
  /// How many values the lists of the form `N{…}` have stood for. An included file goes on counting.
  std::size_t repeated = 0;

 private:
  template <class T>
  void list(std::vector<T>& to, int components);
  template <class T>
  void binary_values(std::vector<T>& to, std::size_t count);
  template <class T>
  void element(std::vector<T>& to, int components);
  template <class T>
  T value();
  [[nodiscard]] Token string();
  [[nodiscard]] Token word();
  [[nodiscard]] Token word_or_string();

  std::shared_ptr<const std::string> file_;
  std::string text_;
  std::size_t at_ = 0;
  std::int64_t line_ = 1;
};

}  // namespace tailrace::foam
