// PCRE2 bounds the work of a match and knows no locale, which holds for neither regcomp nor std::regex.
#include "tailrace/io/foam/pattern.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <fmt/format.h>
#include <pcre2.h>

namespace tailrace::foam {
namespace {

constexpr std::uint32_t most_steps = 100'000, most_kibibytes = 16'000;

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

PCRE2_SPTR letters(std::string_view text) { return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data()); }

}  // namespace

struct Pattern::Program {
  Token key;
  Owned<pcre2_code> code;
  Owned<pcre2_match_context> limits;
};

Pattern::Pattern(const Token& key) {
  int fault = 0;
  PCRE2_SIZE offset = 0;
  Owned<pcre2_code> code(
      pcre2_compile(letters(key.text), key.text.size(), PCRE2_ANCHORED | PCRE2_ENDANCHORED | PCRE2_NO_AUTO_CAPTURE,
                    &fault, &offset, nullptr),
      pcre2_code_free);
  if (!code) {
    std::string why(256, 0);
    why.resize(std::max(pcre2_get_error_message(fault, reinterpret_cast<PCRE2_UCHAR*>(why.data()), why.size()), 0));
    key.place.fail(
        fmt::format("{} fails as a regular expression ({}); correct it, or leave out the quotes", key.quoted(), why));
  }
  Owned<pcre2_match_context> limits(pcre2_match_context_create(nullptr), pcre2_match_context_free);
  if (!limits) throw std::bad_alloc();
  pcre2_set_match_limit(limits.get(), most_steps);
  pcre2_set_heap_limit(limits.get(), most_kibibytes);
  program_ = std::make_shared<const Program>(Program{key, std::move(code), std::move(limits)});
}

bool Pattern::is_needed(const Token& key) {
  return key.kind == Token::Kind::string && key.text.find_first_of("\\^$.[|()?*+{") != std::string::npos;
}

bool Pattern::matches(std::string_view name) const {
  const Owned<pcre2_match_data> found(pcre2_match_data_create(1, nullptr), pcre2_match_data_free);
  if (!found) throw std::bad_alloc();
  const int result =
      pcre2_match(program_->code.get(), letters(name), name.size(), 0, 0, found.get(), program_->limits.get());
  if (result >= PCRE2_ERROR_NOMATCH) return result != PCRE2_ERROR_NOMATCH;
  program_->key.place.fail(fmt::format("the regular expression {} takes more than {} steps to match; simplify it",
                                       program_->key.quoted(), most_steps));
}

}  // namespace tailrace::foam
