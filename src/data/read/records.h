#pragma once

#include <csv.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace hullspeed::data {

/// The records of CSV text, one at a time, with their line numbers. Blank lines are passed over.
class Records {
 public:
  static constexpr std::size_t longest_record = 1 << 20;
  static constexpr std::size_t most_columns = 2000;

  Records(std::string_view text, char delimiter, std::string source);
  ~Records() { csv_free(&parser_); }
  Records(const Records&) = delete;
  Records& operator=(const Records&) = delete;

  /// Moves to the next record, if there is one. Throws Error past the limits and on an unclosed quote.
  bool next();

  std::uint32_t line() const { return line_; }
  std::size_t size() const { return cells_.size(); }
  /// Empty past the end of the record. Blanks around the cell may remain.
  std::string_view operator[](std::size_t i) const { return i < size() ? cells_[i] : std::string_view{}; }

 private:
  std::string_view take_line();
  void split_plain(std::string_view line);
  void parse_quoted(std::string_view line);
  [[noreturn]] void refuse(const std::string& reason) const;

  csv_parser parser_{};
  std::string_view rest_;
  char delimiter_;
  std::string source_;
  std::vector<std::string_view> cells_;
  std::vector<std::string> unquoted_;  ///< What `cells_` views, if the record had quotes.
  std::uint32_t line_ = 0, lines_read_ = 0;
  std::size_t to_line_feed_ = 0;
  bool complete_ = false;
};

}  // namespace hullspeed::data
