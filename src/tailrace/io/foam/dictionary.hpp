// An OpenFOAM dictionary, with its includes and macros expanded. Every fault is an InputError that names file and line.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string_view>

#include "tailrace/io/foam/pattern.hpp"

namespace tailrace::foam {

struct Entry {
  std::string key;
  bool pattern = false;  ///< a quoted key, which is a regular expression
  Place place;
  bool is_dictionary = false;
  std::vector<Token> tokens;
  std::vector<Entry> entries;
  std::optional<Pattern> expression = {};  ///< of a pattern that is more than a name
  /// Where among the entries each key stands, and each expression. `put` keeps it.
  struct Index {
    std::map<std::string, std::size_t, std::less<>> keys;
    std::set<std::size_t> expressions;
  } index = {};

  // Of a dictionary:

  /// In the place of the entry with the same key, or else at the end.
  void put(Entry entry);
  /// The entry of that name, or else the last pattern that matches it.
  [[nodiscard]] const Entry* find(std::string_view name) const;
  [[nodiscard]] const Entry* find_exactly(std::string_view name) const;
  [[nodiscard]] const Entry& at(std::string_view name) const;
  /// Like `at`, but it must be a dictionary.
  [[nodiscard]] const Entry& dictionary(std::string_view name) const;
  [[nodiscard]] double number_or(std::string_view name, double otherwise) const;
  [[nodiscard]] bool flag_or(std::string_view name, bool otherwise) const;
  /// The place of the entry's word among `choices`; without the entry, 0.
  [[nodiscard]] int choice(std::string_view name, std::initializer_list<std::string_view> choices) const;

  // Of a value:

  [[nodiscard]] double number() const;
  [[nodiscard]] double positive() const;
  [[nodiscard]] int whole(int least) const;
  [[nodiscard]] const std::string& word() const;
  [[nodiscard]] std::vector<std::string> words() const;
  [[nodiscard]] std::vector<double> numbers(std::size_t count) const;
  void forbid_commas() const;
  /// The tokens, with blanks between them.
  [[nodiscard]] std::string text() const;

  [[nodiscard]] bool matches(std::string_view name) const;
  /// Throws InputError, with the place and the key before `message`.
  [[noreturn]] void fail(const std::string& message) const;
};

/// An open file of a case, whose header has been read.
class File {
 public:
  /// `path` may lack ".gz".
  File(const std::filesystem::path& path, std::filesystem::path case_folder);

  /// The rest of the file. What the entry called `ignored` holds is passed over, and it gets one token if it holds
  /// anything.
  [[nodiscard]] Entry dictionary(std::string_view ignored = {});
  /// The rest of the file, where that is a list of dictionaries with different names, as the entries of one.
  [[nodiscard]] Entry dictionaries();

  Lexer lexer;
  std::string type;  ///< the header's class
  Place header;

 private:
  std::filesystem::path case_folder_;
};

}  // namespace tailrace::foam
