#include "tailrace/io/foam/writer.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <iterator>
#include <new>

#include "tailrace/io/file.hpp"

namespace tailrace::foam {
namespace {

Token word(std::string text) { return {Token::Kind::word, std::move(text), 0, {}, {}}; }

void write_gzipped(const std::filesystem::path& path, std::string& text) {
  io::OutputFile file(path);
  z_stream stream{};
  if (deflateInit2(&stream, 3, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> closer(&stream, deflateEnd);
  std::string block(1 << 20, 0);
  stream.next_in = reinterpret_cast<Bytef*>(text.data());
  for (int status = Z_OK; status != Z_STREAM_END;) {
    stream.avail_in = static_cast<uInt>(std::min<std::size_t>(text.size() - stream.total_in, 1 << 30));
    stream.next_out = reinterpret_cast<Bytef*>(block.data()), stream.avail_out = block.size();
    status = deflate(&stream, stream.total_in + stream.avail_in == text.size() ? Z_FINISH : Z_NO_FLUSH);
    file.write({block.data(), block.size() - stream.avail_out});
  }
  file.commit();
}

class Printer {
 public:
  explicit Printer(const Format& format) : format_(format) {}

  void print(std::span<const Entry> entries, std::size_t indent) {
    for (const Entry& entry : entries) {
      const std::string key = entry.pattern ? '"' + entry.key + '"' : entry.key;
      if (entry.is_dictionary) {
        append("{0:{1}}{2}\n{0:{1}}{{\n", "", indent, key);
        print(entry.entries, indent + 4);
        append("{:{}}}}\n", "", indent);
      } else {
        append("{:{}}{:15}", "", indent, key);
        for (const Token& token : entry.tokens) print(token);
        text += ";\n";
      }
      if (indent == 0) text += '\n';
    }
  }

  std::string text;

 private:
  template <class... Arguments>
  void append(fmt::format_string<Arguments...> pattern, Arguments&&... arguments) {
    fmt::format_to(std::back_inserter(text), pattern, std::forward<Arguments>(arguments)...);
  }

  /// A number that was read keeps its spelling.
  void print(const Token& token) {
    if (!token.is(')') && !token.is(']') && text.back() != '(' && text.back() != '[') text += ' ';
    if (token.kind == Token::Kind::list) return print(*token.list);
    if (token.text.empty() && token.kind == Token::Kind::number) return print(token.number);
    text += token.kind == Token::Kind::string ? '"' + token.text + '"' : token.text;
  }

  void print(double value, int digits = 0) {
    std::array<char, 40> figures{};
    const auto end = std::to_chars(figures.begin(), figures.end(), value, std::chars_format::general,
                                   digits > 0       ? digits
                                   : format_.binary ? 17
                                                    : format_.digits);
    text.append(figures.data(), end.ptr);
  }

  void print(const NumberList& list) {
    const bool labels = list.type == "label";
    append("List<{}>\n{}\n", list.type, list.values.size() / list.components);
    if (format_.binary && list.values.empty()) return;
    text += '(';
    if (format_.binary && labels) {
      const std::vector<std::int32_t> whole(list.values.begin(), list.values.end());
      text.append(reinterpret_cast<const char*>(whole.data()), whole.size() * sizeof(std::int32_t));
    } else if (format_.binary) {
      text.append(reinterpret_cast<const char*>(list.values.data()), list.values.size() * sizeof(double));
    } else {
      for (std::size_t i = 0; i < list.values.size(); ++i) {
        text += i % list.components > 0 ? " " : list.components > 1 ? "\n(" : "\n";
        print(list.values[i], labels ? 17 : 0);
        if (list.components > 1 && (i + 1) % list.components == 0) text += ')';
      }
      text += '\n';
    }
    text += ')';
  }

  Format format_;
};

}  // namespace

Entry text_entry(std::string key, std::string text) {
  return {.key = std::move(key), .place = {}, .tokens = {word(std::move(text))}, .entries = {}};
}

Entry dictionary_entry(std::string key, std::vector<Entry> entries) {
  Entry dictionary{.key = std::move(key), .place = {}, .is_dictionary = true, .tokens = {}, .entries = {}};
  for (Entry& entry : entries) dictionary.put(std::move(entry));
  return dictionary;
}

Entry values_entry(std::string key, std::span<const double> values, int components) {
  const bool uniform = !values.empty() && std::equal(values.begin() + components, values.end(), values.begin());
  Entry entry = text_entry(std::move(key), uniform ? "uniform" : "nonuniform");
  if (uniform) {
    if (components > 1) entry.tokens.push_back({Token::Kind::punctuation, "(", 0, {}, {}});
    for (const double value : values.first(components))
      entry.tokens.push_back({Token::Kind::number, "", value, {}, {}});
    if (components > 1) entry.tokens.push_back({Token::Kind::punctuation, ")", 0, {}, {}});
  } else {
    NumberList list{components == 1 ? "scalar" : "vector", components, {values.begin(), values.end()}};
    entry.tokens.push_back({Token::Kind::list, "", 0, std::make_shared<NumberList>(std::move(list)), {}});
  }
  return entry;
}

std::vector<Entry> field_entries(std::span<const mesh::Patch> of_mesh, Entry dimensions, std::span<const double> inner,
                                 std::span<const double> boundary, int components, bool on_faces,
                                 std::span<const Entry> patches) {
  std::vector<Entry> sides;
  for (const mesh::Patch& patch : of_mesh) {
    const bool plain = patch.kind == mesh::Patch::Kind::plain;
    std::vector<Entry> entries = plain && !patches.empty()
                                     ? patches[sides.size()].entries
                                     : std::vector{text_entry("type", plain ? "calculated" : patch.type)};
    std::erase_if(entries, [](const Entry& entry) { return entry.key == "value"; });
    const auto type = std::ranges::find(entries, "type", &Entry::key)->text();
    if (on_faces || (plain && type != "zeroGradient" && type != "noSlip" && type != "slip")) {
      const std::size_t first = patch.start - of_mesh.front().start;
      const std::size_t count = patch.kind == mesh::Patch::Kind::empty ? 0 : patch.size;
      entries.push_back(values_entry("value", boundary.subspan(first * components, count * components), components));
    }
    sides.push_back(dictionary_entry(patch.name, std::move(entries)));
  }
  std::vector<Entry> all{std::move(dimensions), values_entry("internalField", inner, components),
                         dictionary_entry("boundaryField", std::move(sides))};
  if (on_faces) all.insert(all.begin() + 1, text_entry("oriented", "oriented"));
  return all;
}

void write_object(const std::filesystem::path& path, std::string_view type, std::string_view location,
                  std::span<const Entry> entries, const Format& format) {
  const Entry header = dictionary_entry(
      "FoamFile", {text_entry("version", "2.0"), text_entry("format", format.binary ? "binary" : "ascii"),
                   text_entry("arch", R"("LSB;label=32;scalar=64")"), text_entry("class", std::string(type)),
                   text_entry("location", fmt::format(R"("{}")", location)), text_entry("object", path.filename())});
  Printer printer(format);
  printer.print({&header, 1}, 0);
  printer.print(entries, 0);
  format.compressed ? write_gzipped(path.string() + ".gz", printer.text) : io::write_file(path, printer.text);
}

}  // namespace tailrace::foam
