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
  std::size_t size() const { return bounds_.size() - 1; }
  /// Empty past the end of the record.
  std::string_view operator[](std::size_t i) const {
    return i < size() ? std::string_view(bytes_.data() + bounds_[i], bounds_[i + 1] - bounds_[i]) : "";
  }

 private:
  std::string_view take_line();

  csv_parser parser_{};
  std::string_view rest_;
  std::string source_, bytes_;
  std::vector<std::size_t> bounds_{0};
  std::uint32_t line_ = 0, lines_read_ = 0;
  std::size_t to_line_feed_ = 0;
  bool aligned_ = false;  ///< Blanks are the delimiter, and a run of them is one.
  bool complete_ = false;
};

}  // namespace hullspeed::data
