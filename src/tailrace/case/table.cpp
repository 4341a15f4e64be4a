#include "tailrace/case/table.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <utility>

#include "tailrace/base/spelling.hpp"
#include "tailrace/base/text.hpp"
#include "tailrace/base/words.hpp"
#include "tailrace/case/toml_syntax.hpp"

namespace tailrace {
namespace {

const toml::node& as_node(const void* node) { return *static_cast<const toml::node*>(node); }

/// A number, perhaps with spaces among its digits, that a word follows, as in no formula.
bool has_unit(std::string_view text) {
  const std::size_t end = text.find_first_not_of("0123456789.+-eE ");
  std::string number(text.substr(0, end));
  if (number.find_first_of("+-", 1) == std::string::npos) std::erase(number, ' ');
  if (end == std::string_view::npos || !parse_number(trimmed(number))) return false;
  return (is_letter(text[end]) || !is_ascii(text[end])) &&
         std::string_view("xyzt").find(text[end]) == std::string_view::npos;
}

/// Whether commas without a space, as in [2,5, 1], stand beside commas with one.
bool mixes_commas(const toml::array& list) {
  bool tight = false, spaced = false;
  for (std::size_t i = 1; i < list.size(); ++i) {
    const toml::source_position end = list[i - 1].source().end, begin = list[i].source().begin;
    if (end.line != begin.line) continue;
    spaced = spaced || begin.column > end.column + 1;
    tight = tight || (begin.column == end.column + 1 && list[i - 1].is_integer() && list[i].is_number());
  }
  return tight && spaced;
}

}  // namespace

struct Value::Document {
  std::string file;
  toml::table root;
  io::Held held;
  bool is_generated;
};

Value::Value(std::shared_ptr<const Document> document, const void* node, std::string key, std::string path)
    : document_(std::move(document)), node_(node), key_(std::move(key)), path_(std::move(path)) {}

Value Value::parse(std::string_view bytes, const std::string& file, io::Held held) {
  require_case_size(bytes.size(), file);
  const std::string text = with_plain_line_ends(as_utf8(std::string(bytes), file));
  if (text.find('\0') != std::string::npos) {
    throw InputError(file +
                     ": this is not UTF-8 text; save a case file as UTF-8, or use `tailrace tunnel` for a shape");
  }
  require_shallow(text, file);
  const bool is_generated = text.starts_with(generated);
  try {
    const auto document = std::make_shared<const Document>(Document{file, toml::parse(text), held, is_generated});
    return {document, static_cast<const toml::node*>(&document->root), "", ""};
  } catch (const toml::parse_error& error) {
    const std::size_t line = error.source().begin.line;
    throw InputError(fmt::format("{}: {}", is_generated ? file : fmt::format("{}:{}", file, line),
                                 explain_syntax(text, line, error.description())));
  }
}

io::Held Value::held() const { return document_->held; }

std::string Value::place() const {
  if (node_ == static_cast<const toml::node*>(&document_->root)) return document_->file;
  return document_->is_generated ? path_ : fmt::format("{}:{}", document_->file, as_node(node_).source().begin.line);
}

std::string Value::name() const {
  return path_.empty() ? fmt::format("{}: {}", place(), key_.empty() ? "the case" : excerpt(key_)) : path_;
}

InputError Value::error(std::string_view complaint) const {
  InputError made(fmt::format("{} {}", name(), complaint));
  return made;
}

bool Value::is_text() const { return as_node(node_).is_string(); }
bool Value::is_flag() const { return as_node(node_).is_boolean(); }
bool Value::is_list() const { return as_node(node_).is_array(); }
bool Value::is_table() const { return as_node(node_).is_table(); }

void Value::require_table() const {
  if (!is_table()) throw error(fmt::format("must be a table; write [{0}], or {0} = {{ key = value }}", excerpt(key_)));
}

Value Value::child(std::string_view key, const void* node) const {
  return {document_, node, std::string(key),
          document_->is_generated ? fmt::format("{}{}{}", path_, path_.empty() ? "" : ".", excerpt(key)) : ""};
}

std::vector<Value> Value::entries() const {
  require_table();
  std::vector<Value> all;
  for (const auto& [key, node] : *as_node(node_).as_table()) all.push_back(child(key.str(), &node));
  std::ranges::sort(all, {}, [](const Value& value) {
    const toml::source_position start = as_node(value.node_).source().begin;
    return std::pair(start.line, start.column);
  });
  return all;
}

void Value::allow(const Words& keys) const {
  for (const Value& entry : entries()) {
    if (std::ranges::count(keys, entry.key_) > 0) continue;
    throw InputError(fmt::format("{}: unknown key \"{}\"{}; {}", entry.place(), excerpt(entry.key_),
                                 key_.empty() ? "" : " in " + key_, suggest(entry.key_, keys)));
  }
}

void Value::forbid(const Words& keys, std::string_view reason) const {
  for (const std::string_view key : keys) {
    if (const std::optional<Value> entry = find(key)) throw entry->error(fmt::format("{}; leave it out", reason));
  }
}

std::optional<Value> Value::find(std::string_view key) const {
  require_table();
  const toml::node* node = as_node(node_).as_table()->get(key);
  return node != nullptr ? std::optional(child(key, node)) : std::nullopt;
}

Value Value::need(std::string_view key, std::string_view example) const {
  if (std::optional<Value> entry = find(key)) return std::move(*entry);
  throw error(fmt::format("lacks {0}; add it, as in {0} = {1}", key, example));
}

std::vector<Value> Value::items() const {
  if (!is_list()) throw error("must be a list; put its values in [ ]");
  const toml::array& list = *as_node(node_).as_array();
  if (mixes_commas(list))
    throw error("may have a decimal comma; decimals take a point, and values a comma and a space");
  std::vector<Value> all;
  for (const toml::node& node : list)
    all.push_back({document_, &node, key_, path_.empty() ? "" : fmt::format("{}[{}]", path_, all.size())});
  return all;
}

std::vector<Value> Value::tables() const { return is_table() ? std::vector{*this} : items(); }

std::string Value::text() const {
  if (!is_text()) throw error("must be text; put it in quotes");
  return as_node(node_).as_string()->get();
}

bool Value::flag() const {
  if (!is_flag()) throw error("must be true or false, without quotes");
  return as_node(node_).as_boolean()->get();
}

std::size_t Value::choice(const Words& choices) const {
  const std::string word = text();
  const auto found = std::ranges::find(choices, word);
  if (found == choices.end()) throw error(fmt::format("cannot be \"{}\"; {}", excerpt(word), suggest(word, choices)));
  return found - choices.begin();
}

std::int64_t Value::count(std::int64_t least, std::int64_t most) const {
  const double number = quantity(quantity::number);
  if (number != std::floor(number) || number < static_cast<double>(least) || number > static_cast<double>(most)) {
    throw error(fmt::format("cannot be {:g}; give a whole number from {} to {}", number, least, most));
  }
  return static_cast<std::int64_t>(number);
}

Expression Value::expression(const QuantityKind& kind) const {
  if (is_text()) {
    const std::string plain = plain_spelling(text());
    return dimension_of(plain) || has_unit(plain) ? Expression(parse_quantity(plain, kind, name()))
                                                  : Expression(plain, name());
  }
  const toml::node& node = as_node(node_);
  const double number = node.is_integer() ? static_cast<double>(node.as_integer()->get()) : node.value_or<double>(NAN);
  if (!node.is_number() || !std::isfinite(number)) {
    throw error(fmt::format("must be {}; give one such as {}", kind.name, kind.example));
  }
  return number;
}

double Value::quantity(const QuantityKind& kind) const {
  const Expression value = expression(kind);
  if (!value.is_constant()) throw error("cannot depend on x, y, z or t; give a fixed value");
  return value({}, 0);
}

double Value::positive(const QuantityKind& kind) const {
  const double value = quantity(kind);
  if (value < 1e-30 || value > 1e30) throw error(fmt::format("cannot be {:g}; give {} above zero", value, kind.name));
  return value;
}

double Value::not_negative(const QuantityKind& kind) const { return quantity(kind) == 0 ? 0 : positive(kind); }

double Value::unit() const {
  return !is_text() || dimension_of(text()) ? positive(quantity::length) : parse_length_unit(text(), name());
}

std::vector<Value> Value::components(int dimensions) const {
  if (is_list() && std::ssize(items()) == dimensions) return items();
  throw error(fmt::format("needs {0} values, as the case is {0}D; give [x, y{1}]{2}", dimensions,
                          dimensions == 3 ? ", z" : "",
                          is_list() && std::ssize(items()) > dimensions ? ", with a point before any decimals" : ""));
}

VectorExpression Value::vector_expression(const QuantityKind& kind, int dimensions) const {
  VectorExpression vector;
  std::ranges::transform(components(dimensions), vector.components.begin(),
                         [&](const Value& v) { return v.expression(kind); });
  return vector;
}

Vec3 Value::vector(const QuantityKind& kind, int dimensions) const {
  Vec3 vector;
  for (int axis = 0; const Value& component : components(dimensions)) vector[axis++] = component.quantity(kind);
  return vector;
}

}  // namespace tailrace
