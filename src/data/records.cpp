#include "data/records.h"

#include <fmt/format.h>

#include <algorithm>

#include "hullspeed/error.h"

namespace hullspeed::data {

Records::Records(std::string_view text, char delimiter, std::string source)
    : rest_(text), source_(std::move(source)), aligned_(delimiter == ' ') {
  csv_init(&parser_, 0);
  csv_set_delim(&parser_, delimiter);
  csv_set_blk_size(&parser_, 4096);
}

std::string_view Records::take_line() {
  if (to_line_feed_ == 0) to_line_feed_ = std::min(rest_.find('\n'), rest_.size() - 1) + 1;
  std::string_view line = rest_.substr(0, to_line_feed_);
  // A carriage return ends a line by itself, unless a line feed follows.
  const std::size_t cut = line.find('\r');
  if (cut != line.npos && !line.substr(cut).starts_with("\r\n") && line.substr(cut) != "\r\r\n")
    line = line.substr(0, cut + 1);
  to_line_feed_ -= line.size();
  rest_.remove_prefix(line.size());
  return line;
}

bool Records::next() {
  constexpr auto on_cell = [](void* text, std::size_t size, void* self) {
    Records& records = *static_cast<Records*>(self);
    if (size == 0 && records.aligned_) return;
    if (size > 0) records.bytes_.append(static_cast<const char*>(text), size);
    records.bounds_.push_back(records.bytes_.size());
  };
  constexpr auto on_record = [](int, void* self) { static_cast<Records*>(self)->complete_ = true; };
  const auto refuse = [&](const std::string& reason) {
    throw Error(fmt::format("{}, line {}: {}", source_, line_, reason));
  };

  bytes_.clear();
  bounds_.resize(1);
  complete_ = false;
  // The parser is fed a line at a time, since it does not count lines itself.
  for (std::size_t fed = 0; !complete_ && !rest_.empty();) {
    const std::string_view text = take_line();
    ++lines_read_;
    if (fed == 0 && text.find_first_not_of(" \r\n") == text.npos) continue;
    if (fed == 0) line_ = lines_read_;
    if ((fed += text.size()) > longest_record)
      refuse("the row is past the limit of 1 MiB, or a quote is never closed");
    if (csv_parse(&parser_, text.data(), text.size(), on_cell, on_record, this) != text.size())
      throw std::bad_alloc();
  }
  if (!complete_) {
    csv_set_opts(&parser_, CSV_STRICT | CSV_STRICT_FINI);
    if (csv_fini(&parser_, on_cell, on_record, this) != 0) refuse("a quote is never closed");
  }
  if (size() > most_columns) refuse(fmt::format("the row is past the limit of {} columns", most_columns));
  return complete_;
}

}  // namespace hullspeed::data
