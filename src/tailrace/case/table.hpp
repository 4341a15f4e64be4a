// TOML values that know where they were written, and refuse to be read as what they are not.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tailrace/base/units.hpp"
#include "tailrace/case/expression.hpp"
#include "tailrace/error.hpp"
#include "tailrace/io/held.hpp"

namespace tailrace {

using Words = std::vector<std::string_view>;

class Value {
 public:
  /// The first line of a text that a program has made for its user, who has never seen its lines.
  static constexpr std::string_view generated = "# Generated: places are keys.\n";

  /// The whole of a file.
  [[nodiscard]] static Value parse(std::string_view bytes, const std::string& file, io::Held held = {});
  /// What may stand in for the files that it names.
  [[nodiscard]] io::Held held() const;

  /// "case.toml:3", or in a generated text "geometry.solid[0].radius".
  [[nodiscard]] std::string place() const;
  /// The place with the key: "case.toml:3: radius".
  [[nodiscard]] std::string name() const;
  [[nodiscard]] const std::string& key() const { return key_; }
  /// An error that begins with the place and the key.
  [[nodiscard]] InputError error(std::string_view complaint) const;

  [[nodiscard]] bool is_text() const;
  [[nodiscard]] bool is_flag() const;
  [[nodiscard]] bool is_list() const;
  [[nodiscard]] bool is_table() const;

  /// As a table. `allow` refuses any other key, and `forbid` those keys, giving the reason.
  void allow(const Words& keys) const;
  void forbid(const Words& keys, std::string_view reason) const;
  [[nodiscard]] std::optional<Value> find(std::string_view key) const;
  [[nodiscard]] Value need(std::string_view key, std::string_view example) const;
  [[nodiscard]] std::vector<Value> entries() const;

  [[nodiscard]] std::vector<Value> items() const;
  /// The tables of a [[list]].
  [[nodiscard]] std::vector<Value> tables() const;

  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool flag() const;
  /// The place in `choices` of this word.
  [[nodiscard]] std::size_t choice(const Words& choices) const;
  [[nodiscard]] std::int64_t count(std::int64_t least, std::int64_t most) const;

  /// A number in SI units, a number with its unit, or a formula.
  [[nodiscard]] Expression expression(const QuantityKind& kind) const;
  [[nodiscard]] VectorExpression vector_expression(const QuantityKind& kind, int dimensions) const;
  /// The same, without variables.
  [[nodiscard]] double quantity(const QuantityKind& kind) const;
  [[nodiscard]] double positive(const QuantityKind& kind) const;
  [[nodiscard]] double not_negative(const QuantityKind& kind) const;
  /// Of length: "mm", "25.4 mm" or 0.001.
  [[nodiscard]] double unit() const;
  [[nodiscard]] Vec3 vector(const QuantityKind& kind, int dimensions) const;

 private:
  struct Document;
  Value(std::shared_ptr<const Document> document, const void* node, std::string key, std::string path);
  [[nodiscard]] Value child(std::string_view key, const void* node) const;
  void require_table() const;
  [[nodiscard]] std::vector<Value> components(int dimensions) const;

  std::shared_ptr<const Document> document_;
  const void* node_;  ///< toml++ is slow to compile, so its type stays in one file
  std::string key_;
  std::string path_;  ///< only in a generated text
};

/// A list, or one value that stands for a list of itself.
template <class Read>
auto each_of(const Value& table, std::string_view key, Read read) {
  std::vector<std::invoke_result_t<Read, Value>> all;
  if (const std::optional<Value> value = table.find(key)) {
    for (const Value& item : value->is_list() ? value->items() : std::vector{*value}) all.push_back(read(item));
  }
  return all;
}

}  // namespace tailrace
