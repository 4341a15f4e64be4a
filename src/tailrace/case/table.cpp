#include "tailrace/case/table.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "tailrace/base/spelling.hpp"

namespace tailrace {
namespace {

const toml::node& as_node(const void* node) { return *static_cast<const toml::node*>(node); }

/// A number that a word follows, as in no formula.
bool has_unit(std::string_view text) {
  const std::size_t end = text.find_first_not_of("0123456789.+-eE "), digit = text.substr(0, end).find_last_not_of(' ');
  if (end == std::string_view::npos || digit == std::string_view::npos || !parse_number(text.substr(0, digit + 1)))
    return false;
  const auto letter = static_cast<unsigned char>(text[end]);
  return (std::isalpha(letter) != 0 || letter >= 0x80) &&
         std::string_view("xyzt").find(text[end]) == std::string_view::npos;
}

/// toml++ does not know what a unit is, and names the first character that it did not expect.
std::string_view syntax_remedy(std::string_view text, std::size_t line) {
  for (; line > 1; --line) text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
  text = text.substr(0, text.find_first_of("\n#"));
  const bool unquoted = text.find('=') != std::string_view::npos && text.find('"') == std::string_view::npos;
  return unquoted ? "words, formulas and numbers with a unit go in quotes" : "correct the TOML there";
}

}  // namespace

struct Value::Document {
  std::string file;
  toml::table root;
  io::Held held;
};

Value::Value(std::shared_ptr<const Document> document, const void* node, std::string key)
    : document_(std::move(document)), node_(node), key_(std::move(key)) {}

Value Value::parse(std::string_view text, const std::string& file, io::Held held) {
  if (text.substr(0, 256).find('\0') != std::string_view::npos) {
    throw InputError(file + ": this is not UTF-8 text; give a TOML case file, or use `tailrace tunnel` for a shape");
  }
  try {
    const auto document = std::make_shared<const Document>(Document{file, toml::parse(text), held});
    return {document, static_cast<const toml::node*>(&document->root), ""};
  } catch (const toml::parse_error& error) {
    const std::size_t line = error.source().begin.line;
    throw InputError(fmt::format("{}:{}: {}; {}", file, line, error.description(), syntax_remedy(text, line)));
  }
}

io::Held Value::held() const { return document_->held; }

std::string Value::place() const {
  return key_.empty() ? document_->file : fmt::format("{}:{}", document_->file, as_node(node_).source().begin.line);
}

InputError Value::error(std::string_view complaint) const {
  InputError made(fmt::format("{}: {} {}", place(), key_.empty() ? "the case" : key_, complaint));
  return made;
}

bool Value::is_text() const { return as_node(node_).is_string(); }
bool Value::is_flag() const { return as_node(node_).is_boolean(); }
bool Value::is_list() const { return as_node(node_).is_array(); }
bool Value::is_table() const { return as_node(node_).is_table(); }

std::vector<Value> Value::entries() const {
  if (!is_table()) throw error(fmt::format("must be a table; write [{0}], or {0} = {{ key = value }}", key_));
  std::vector<Value> all;
  for (const auto& [key, node] : *as_node(node_).as_table()) all.push_back({document_, &node, std::string(key.str())});
  std::ranges::sort(all, {}, [](const Value& value) {
    const toml::source_position start = as_node(value.node_).source().begin;
    return std::pair(start.line, start.column);
  });
  return all;
}

void Value::allow(const Words& keys) const {
  for (const Value& entry : entries()) {
    if (std::ranges::count(keys, entry.key_) > 0) continue;
    throw InputError(fmt::format("{}: unknown key \"{}\"{}; {}", entry.place(), entry.key_,
                                 key_.empty() ? "" : " in " + key_, suggest(entry.key_, keys)));
  }
}

void Value::forbid(const Words& keys, std::string_view reason) const {
  for (const std::string_view key : keys) {
    if (const std::optional<Value> entry = find(key)) throw entry->error(fmt::format("{}; leave it out", reason));
  }
}

std::optional<Value> Value::find(std::string_view key) const {
  for (Value& entry : entries()) {
    if (entry.key_ == key) return std::move(entry);
  }
  return std::nullopt;
}

Value Value::need(std::string_view key, std::string_view example) const {
  if (std::optional<Value> entry = find(key)) return std::move(*entry);
  throw error(fmt::format("lacks {0}; add it, as in {0} = {1}", key, example));
}

std::vector<Value> Value::items() const {
  if (!is_list()) throw error("must be a list; put its values in [ ]");
  std::vector<Value> all;
  for (const toml::node& node : *as_node(node_).as_array()) all.push_back({document_, &node, key_});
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
  if (found == choices.end()) throw error(fmt::format("cannot be \"{}\"; {}", word, suggest(word, choices)));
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
  const std::string where = fmt::format("{}: {}", place(), key_);
  if (is_text())
    return dimension_of(text()) || has_unit(text()) ? Expression(parse_quantity(text(), kind, where))
                                                    : Expression(text(), where);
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
  return !is_text() || dimension_of(text()) ? positive(quantity::length)
                                            : parse_length_unit(text(), place() + ": unit");
}

std::vector<Value> Value::components(int dimensions) const {
  if (is_list() && std::ssize(items()) == dimensions) return items();
  throw error(
      fmt::format("needs {0} values, as the case is {0}D; give [x, y{1}]", dimensions, dimensions == 3 ? ", z" : ""));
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
