// Turns tokens into dictionaries, and carries out includes and macros. Nothing in a file is ever run as code.
#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <utility>

#include "tailrace/base/text.hpp"
#include "tailrace/error.hpp"
#include "tailrace/io/foam/dictionary.hpp"

namespace tailrace::foam {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t deepest = 64, most_includes = 10'000, most_words = 2'000'000, most_patterns = 1000;
/// What an entry, and so many characters of a long word, take in memory beside a short word.
constexpr std::size_t words_in_entry = 4, characters_in_word = 100;

/// What OpenFOAM's own file of this name comes to, for the patch types that can be run.
constexpr std::string_view constraint_types_name = "caseDicts/setConstraintTypes";
constexpr std::string_view constraint_types =
    "cyclic { type cyclic; } empty { type empty; } symmetry { type symmetry; } symmetryPlane { type symmetryPlane; } "
    "wedge { type wedge; }";

fs::path existing(const fs::path& path) {
  if (const std::optional<fs::path> found = find_file(path)) return *found;
  throw InputError(fmt::format("{}: no such file; the case needs it", path.string()));
}

void require_depth(std::size_t depth, const Place& place) {
  if (depth > deepest) place.fail(fmt::format("dictionaries are nested more than {} deep; flatten them", deepest));
}

class Parser {
 public:
  Parser(fs::path case_folder, std::string_view ignored) : case_folder_(std::move(case_folder)), ignored_(ignored) {}

  /// The entries up to the closing brace, or to the end of the file.
  void fill(Lexer& lexer, Entry& dictionary, bool braced) {
    require_depth(scopes_.size(), dictionary.place);
    dictionary.is_dictionary = true;
    scopes_.push_back(&dictionary);
    read_entries(lexer, braced);
    scopes_.pop_back();
  }

  /// What follows the word FoamFile. Sets the lexer's encoding.
  Entry read_header(Lexer& lexer) {
    Entry header{.key = "FoamFile", .place = lexer.place(), .tokens = {}, .entries = {}};
    lexer.expect('{', "after FoamFile");
    fill(lexer, header, true);
    lexer.encoding.binary = header.choice("format", {"ascii", "binary"}) == 1;
    if (const Entry* arch = header.find("arch")) {
      const std::string text = arch->text();
      lexer.encoding.big_endian = text.find("MSB") != std::string::npos;
      lexer.encoding.label_bytes = text.find("label=64") != std::string::npos ? 8 : 4;
      lexer.encoding.scalar_bytes = text.find("scalar=32") != std::string::npos ? 4 : 8;
      if (lexer.encoding.binary && text.find("scalar=128") != std::string::npos)
        arch->fail("scalar=128 is not supported; convert the case to ascii with foamFormatConvert");
    }
    return header;
  }

  /// An entry that is still empty.
  Entry named(const Token& key) {
    Entry entry{
        .key = key.text, .pattern = key.kind == Token::Kind::string, .place = key.place, .tokens = {}, .entries = {}};
    count_copy(entry, 0, key.place);
    if (!Pattern::is_needed(key)) return entry;
    if (++patterns_ > most_patterns)
      key.place.fail(fmt::format("more than {} keys are regular expressions; use fewer, or groups", most_patterns));
    entry.expression.emplace(key);
    return entry;
  }

 private:
  enum class Mode : std::uint8_t { merge, overwrite, protect };

  /// All that takes time or memory beyond a reading of the text is counted, in words.
  void count(std::size_t words, const Place& place) {
    words_ += words;
    if (words_ <= most_words) return;
    place.fail(
        fmt::format("entries and macros expand to more than {} words; use fewer, and put List<type> before a long list",
                    most_words));
  }

  void count(const Token& token, const Place& place) { count(1 + token.text.size() / characters_in_word, place); }

  void count_copy(const Entry& entry, std::size_t depth, const Place& place) {
    if (entry.is_dictionary) require_depth(depth, place);
    count(words_in_entry + entry.key.size() / characters_in_word, place);
    for (const Token& token : entry.tokens) count(token, place);
    for (const Entry& inner : entry.entries) count_copy(inner, depth + 1, place);
  }

  void read_entries(Lexer& lexer, bool braced) {
    for (Token key = lexer.next();; key = lexer.next()) {
      if (key.kind == Token::Kind::end && braced)
        key.place.fail(
            fmt::format("the file ends inside \"{}\", which opens on line {}; add its }}, or copy the file again",
                        scopes_.back()->key, scopes_.back()->place.line));
      if (key.kind == Token::Kind::end || (braced && key.is('}'))) return;
      if (key.is(';')) continue;
      if (key.kind == Token::Kind::punctuation || key.kind == Token::Kind::list)
        key.place.fail(
            fmt::format("expected a keyword, but found {}; check the brackets and semicolons before it", key.quoted()));
      if (key.is_word("FoamFile")) {
        read_header(lexer);
      } else if (key.kind == Token::Kind::word && key.text[0] == '#') {
        obey(lexer, key);
      } else if (key.kind == Token::Kind::word && key.text[0] == '$' && lexer.peek() != '{') {
        copy_entries(key);
      } else {
        add(*scopes_.back(), read_entry(lexer, key));
      }
    }
  }

  Entry read_entry(Lexer& lexer, const Token& key) {
    Entry entry = named(key);
    if (is_macro(key)) entry.key = look_up(key).word();
    const bool ignored = scopes_.size() == 1 && key.text == ignored_;
    if (lexer.peek() == '{') {
      lexer.next();
      ignored ? skip(lexer, entry) : fill(lexer, entry, true);
      return entry;
    }
    for (std::int64_t depth = 0;;) {
      Token token = lexer.next();
      if (depth == 0 && token.is(';')) return entry;
      if (token.is('(') || token.is('{') || token.is('[')) ++depth;
      if (token.is(')') || token.is('}') || token.is(']')) --depth;
      if (token.kind == Token::Kind::end || depth < 0)
        entry.fail(
            fmt::format("found {} before the entry's semicolon; add it and check the brackets, or copy the file again",
                        token.quoted()));
      if (token.is_word("FoamFile") && lexer.peek() == '{')
        key.place.fail("there is text before the FoamFile header; make it a comment with //");
      if (ignored) {
        if (token.kind != Token::Kind::punctuation) entry.tokens = {token};
      } else if (is_macro(token)) {
        substitute(token, entry);
      } else if (token.kind == Token::Kind::word && token.text[0] == '#') {
        refuse(token);
      } else {
        count(token, token.place);
        entry.tokens.push_back(std::move(token));
      }
    }
  }

  static void skip(Lexer& lexer, Entry& entry) {
    for (std::int64_t depth = 1; depth > 0;) {
      const Token token = lexer.next();
      if (token.kind == Token::Kind::end) entry.fail("the file ends before its }; add it");
      depth += token.is('{') ? 1 : token.is('}') ? -1 : 0;
      if (depth > 0 && entry.tokens.empty()) entry.tokens = {token};
    }
  }

  /// A dictionary that is given again is merged into the first; any other entry replaces it.
  void add(Entry& to, Entry entry) const {
    const auto found = to.index.keys.find(entry.key);
    Entry* same = found != to.index.keys.end() ? &to.entries[found->second] : nullptr;
    if (same != nullptr && mode_ == Mode::merge && same->is_dictionary && entry.is_dictionary) {
      for (Entry& inner : entry.entries) add(*same, std::move(inner));
    } else if (same == nullptr || mode_ != Mode::protect) {
      to.put(std::move(entry));
    }
  }

  void remove(const Entry& filter) {
    Entry& from = *scopes_.back();
    count(words_in_entry * from.entries.size(), filter.place);
    from.index = {};
    for (Entry& entry : std::exchange(from.entries, {})) {
      if (!filter.matches(entry.key)) from.put(std::move(entry));
    }
  }

  [[noreturn]] static void refuse(const Token& directive) {
    const bool code = directive.text == "#codeStream" || directive.text == "#calc" || directive.text == "#{";
    if (code)
      directive.place.fail(directive.text + " is code, which is never run; write out the values that it would give");
    directive.place.fail(
        fmt::format("the directive {} is not supported; write out what it stands for, or use foamDictionary -expand",
                    excerpt(directive.text)));
  }

  void obey(Lexer& lexer, const Token& directive) {
    const std::string& name = directive.text;
    if (name == "#include" || name == "#includeIfPresent" || name == "#sinclude" || name == "#includeEtc" ||
        name == "#sincludeEtc") {
      include(lexer, directive);
    } else if (name == "#inputMode") {
      Entry holder;
      holder.put({.key = name, .place = directive.place, .tokens = {lexer.next()}, .entries = {}});
      mode_ = static_cast<Mode>(holder.choice(name, {"merge", "overwrite", "protect", "default"}) % 3);
    } else if (name == "#remove") {
      const bool several = lexer.peek() == '(';
      if (several) lexer.next();
      for (Token which = lexer.next(); which.is_name(); which = several ? lexer.next() : Token{}) remove(named(which));
    } else {
      refuse(directive);
    }
  }

  void include(Lexer& lexer, const Token& directive) {
    const Token name = lexer.next();
    if (!name.is_name()) directive.place.fail(directive.text + " needs a file name in quotes");
    if (including_.size() > deepest || ++includes_ > most_includes)
      directive.place.fail(
          fmt::format("includes go more than {} deep, or number more than {}; use fewer", deepest, most_includes));
    const bool from_installation = directive.text.ends_with("Etc"),
               optional = directive.text.starts_with("#s") || directive.text.ends_with("Present");
    if (from_installation && name.text == constraint_types_name) {
      Lexer built_in(std::string(constraint_types), directive.place);
      return read_entries(built_in, false);
    }
    const char* installation = std::getenv("FOAM_ETC");
    const fs::path base = !from_installation        ? fs::path(*directive.place.file).parent_path()
                          : installation != nullptr ? installation
                                                    : "$FOAM_ETC";
    const fs::path wanted = base / expand(name);
    const std::optional<fs::path> path = find_file(wanted);
    if (!path && optional) return;
    if (!path)
      directive.place.fail(fmt::format("{} {}: there is no file {}; copy it into the case, and #include it from there",
                                       directive.text, name.quoted(), wanted.string()));

    const fs::path identity = fs::canonical(*path);
    if (including_.empty()) including_.push_back(fs::canonical(*directive.place.file));
    if (std::ranges::count(including_, identity) > 0)
      directive.place.fail(
          fmt::format("{} {} makes a loop, as that file is already being read; remove one of the includes",
                      directive.text, name.quoted()));
    including_.push_back(identity);
    Lexer inner(path->lexically_normal());
    if (!included_.insert(identity).second) count(inner.size() / characters_in_word, directive.place);
    inner.repeated = lexer.repeated;
    read_entries(inner, false);
    lexer.repeated = inner.repeated;
    including_.pop_back();
  }

  /// Of <case>, <system>, <constant>, $FOAM_CASE, the dictionary's own words and the environment.
  [[nodiscard]] fs::path expand(const Token& name) const {
    std::string text = name.text;
    const std::string folder = fs::absolute(case_folder_).string();
    for (const std::string tag : {"case", "system", "constant"}) {
      if (text.starts_with('<' + tag + '>'))
        return fmt::format("{}/{}{}", folder, tag == "case" ? "." : tag, text.substr(tag.size() + 2));
    }
    for (std::size_t at = text.find('$'); at != std::string::npos; at = text.find('$', at)) {
      const bool braced = text[at + 1] == '{';
      const std::size_t begin = at + (braced ? 2 : 1);
      std::size_t end = begin;
      while (is_letter(text[end]) || is_digit(text[end]) || text[end] == '_') ++end;
      const std::string variable = text.substr(begin, end - begin);
      const Entry* entry = find_upwards(variable);
      const char* outside = std::getenv(variable.c_str());
      const std::string value = variable == "FOAM_CASE" ? folder
                                : entry != nullptr      ? entry->text()
                                : outside != nullptr    ? outside
                                                        : "";
      if (value.empty())
        name.place.fail(fmt::format("${} in {} is not defined; write the path out", variable, name.quoted()));
      text.replace(at, end - at + (braced ? 1 : 0), value);
      at += value.size();
      if (text.size() > PATH_MAX) name.place.fail(fmt::format("the path {} is too long; shorten it", name.quoted()));
    }
    return text;
  }

  static bool is_macro(const Token& token) { return token.kind == Token::Kind::word && token.text[0] == '$'; }

  [[nodiscard]] const Entry* find_upwards(std::string_view name) const {
    for (std::size_t i = scopes_.size(); i-- > 0;) {
      if (const Entry* entry = scopes_[i]->find_exactly(name)) return entry;
    }
    return nullptr;
  }

  /// A dictionary that is still open is not yet among its parent's entries.
  [[nodiscard]] const Entry* child(const Entry& parent, std::string_view name) const {
    const auto open = std::ranges::find(scopes_, &parent);
    if (open != scopes_.end() && open + 1 != scopes_.end() && open[1]->key == name) return open[1];
    return parent.find_exactly(name);
  }

  /// Paths are a/b, /a/b, !a/b and ../a, or with dots a.b, :a.b and ..a.
  [[nodiscard]] const Entry* find_path(std::string_view path) const {
    if (const Entry* plain = path.find_first_of("./:!") == std::string_view::npos ? find_upwards(path)
                                                                                  : scopes_.back()->find_exactly(path))
      return plain;
    const char separator = path.find('/') != std::string_view::npos ? '/' : '.';
    const Entry* at = nullptr;
    if (path.starts_with('/') || path.starts_with(':') || path.starts_with('!')) {
      at = scopes_.front(), path.remove_prefix(1);
    } else if (path.starts_with('.')) {
      std::size_t up = 0;
      if (path.starts_with("./")) path.remove_prefix(2);
      for (; path.starts_with("../"); ++up) path.remove_prefix(3);
      for (; separator == '.' && path.starts_with(".."); ++up) path.remove_prefix(1);
      if (path.starts_with('.')) path.remove_prefix(1);
      if (up >= scopes_.size()) return nullptr;
      at = scopes_[scopes_.size() - 1 - up];
    }
    do {
      const std::size_t end = at != nullptr && at->find_exactly(path) != nullptr
                                  ? path.size()
                                  : std::min(path.find(separator), path.size());
      at = at != nullptr ? child(*at, path.substr(0, end)) : find_upwards(path.substr(0, end));
      path.remove_prefix(std::min(end + 1, path.size()));
    } while (at != nullptr && !path.empty());
    return at;
  }

  /// Only a macro that stands alone, to copy a dictionary, may be matched by a pattern.
  const Entry& look_up(const Token& macro, bool alone = false) {
    if (macro.text.starts_with("${{")) macro.place.fail("the expression ${{ }} is not supported; write out its value");
    const std::string path =
        macro.text.starts_with("${") ? macro.text.substr(2, macro.text.size() - 3) : macro.text.substr(1);
    const Entry* entry = path.empty() ? nullptr : find_path(path);
    for (std::size_t i = scopes_.size(); alone && entry == nullptr && i-- > 0;) {
      count(scopes_[i]->index.expressions.size(), macro.place);
      entry = scopes_[i]->find(path);
    }
    if (entry == nullptr)
      macro.place.fail(fmt::format("the macro {} is not defined; define it before this line", macro.quoted()));
    count_copy(*entry, scopes_.size(), macro.place);
    return *entry;
  }

  void substitute(const Token& macro, Entry& into) {
    const Entry& source = look_up(macro);
    if (source.is_dictionary) into.is_dictionary = true, into.entries = source.entries, into.index = source.index;
    into.tokens.insert(into.tokens.end(), source.tokens.begin(), source.tokens.end());
  }

  void copy_entries(const Token& macro) {
    Entry source = look_up(macro, true);
    if (!source.is_dictionary)
      macro.place.fail(fmt::format("{} stands alone, but is no dictionary; put a keyword before it", macro.quoted()));
    for (Entry& entry : source.entries) add(*scopes_.back(), std::move(entry));
  }

  fs::path case_folder_;
  std::string ignored_;
  std::vector<Entry*> scopes_;
  std::vector<fs::path> including_;
  std::set<fs::path> included_;
  Mode mode_ = Mode::merge;
  std::size_t includes_ = 0, words_ = 0, patterns_ = 0;
};

}  // namespace

File::File(const fs::path& path, fs::path case_folder)
    : lexer(existing(path)), header(lexer.place()), case_folder_(std::move(case_folder)) {
  if (lexer.peek() == 0) Place{header.file}.fail("the file is empty; copy or write it again");
  if (!lexer.take("FoamFile")) return;
  const Entry entries = Parser(case_folder_, {}).read_header(lexer);
  if (const Entry* entry = entries.find("class")) type = entry->text(), header = entry->place;
}

Entry File::dictionary(std::string_view ignored) {
  Entry root{.key = "", .place = {header.file}, .tokens = {}, .entries = {}};
  Parser(case_folder_, ignored).fill(lexer, root, false);
  return root;
}

Entry File::dictionaries() {
  const std::optional<std::size_t> count = lexer.length();
  const Place start = lexer.place();
  lexer.expect('(', "before the list");
  Entry all;
  Parser parser(case_folder_, {});
  for (Token name = lexer.next(); !name.is(')'); name = lexer.next()) {
    if (!name.is_name())
      name.place.fail(
          fmt::format("expected a name, but found {}; check the brackets, or copy the file again", name.quoted()));
    lexer.expect('{', "after a name");
    Entry entry = parser.named({Token::Kind::word, name.text, 0, {}, name.place});
    if (all.find_exactly(entry.key) != nullptr) entry.fail("two entries have this name; rename one");
    parser.fill(lexer, entry, true);
    all.put(std::move(entry));
  }
  if (count && all.entries.size() != *count)
    start.fail(fmt::format("this list holds {} entries, but its length says {}; correct one of them",
                           all.entries.size(), *count));
  return all;
}

}  // namespace tailrace::foam
