// Small functions on the text of cells. None depends on the locale.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace hullspeed::data {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
inline bool is_letter(char c) { return lower(c) >= 'a' && lower(c) <= 'z'; }
inline bool all_digits(std::string_view text) { return !text.empty() && std::ranges::all_of(text, is_digit); }
inline bool has_digit(std::string_view text) { return std::ranges::any_of(text, is_digit); }

inline bool same_word(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, lower, lower);
}

/// Removes `prefix` if the text starts with it.
inline bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

/// Removes `suffix` if the text ends with it.
inline bool take_last(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

/// Without blanks at either end, no-break and zero-width ones included.
std::string_view trimmed(std::string_view text);

std::vector<std::string_view> split(std::string_view text, char separator);

/// Whether `word` is one of the space-separated `words`, in any case.
bool is_one_of(std::string_view word, std::string_view words);

/// A user's text for a message: quoted, cut short, and with control characters and stray bytes escaped.
std::string shown(std::string_view text);

/// `1 row`, `2 rows`.
std::string counted(std::size_t count, std::string_view noun);

/// A list of many short strings, stored end to end so that they need only one allocation.
class PackedStrings {
 public:
  void reserve(std::size_t count, std::size_t bytes) {
    bounds_.reserve(count + 1);
    bytes_.reserve(bytes);
  }
  void push_back(std::string_view text) {
    bytes_ += text;
    bounds_.push_back(bytes_.size());
  }
  std::size_t size() const { return bounds_.size() - 1; }
  std::string_view operator[](std::size_t i) const {
    return {bytes_.data() + bounds_[i], bounds_[i + 1] - bounds_[i]};
  }

 private:
  std::string bytes_;
  std::vector<std::size_t> bounds_{0};
};

}  // namespace hullspeed::data
