#include "cli/console.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <numeric>

#include "base/value.h"
#include "hullspeed/study.h"
#include "table/whole_file.h"

namespace hullspeed::cli {
namespace {

std::string time_left(double seconds) {
  if (seconds < 120) return fmt::format("{:.0f} s", seconds);
  if (seconds < 7200) return fmt::format("{:.0f} min", seconds / 60);
  if (seconds < 172800) return fmt::format("{:.1f} hours", seconds / 3600);
  return fmt::format("{:.0f} days", seconds / 86400);
}

void to_standard_error(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

}  // namespace

void print(std::string_view text) { table::WholeFile("-").write(text); }

void note(std::string_view line) { to_standard_error(std::string(line) + '\n'); }

void print_notes(const std::vector<Note>& notes, Note::Topic topic) {
  for (const Note& one : notes) {
    if (one.topic == topic) note((topic == Note::Topic::choice ? "warning: " : "note: ") + one.text);
  }
}

std::string grouped(std::uint64_t count) { return fmt::format("{}", fmt::group_digits(count)); }

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(count), noun, count == 1 ? "" : "s");
}

void Output::declare(Call& call) {
  call.option("-o,--output", "FILE", file, "Write the rows there: .csv, .json, .parquet or .feather");
  call.choice("--format", {"table", "csv", "json"}, format,
              "By default a table at a terminal, and otherwise CSV");
}

bool Output::shown() const {
  if (file.empty() && !format.empty()) return format == "table";
  return file != "-" && file != "/dev/stdout" && isatty(STDOUT_FILENO);
}

std::unique_ptr<TableWriter> Output::open(const Call& call) const {
  if (file.empty() && shown()) return nullptr;
  return open_table(file.empty() ? "-" : file, format, call.hooks().arrow);
}

std::unique_ptr<TableWriter> Output::open_other(const Call& call, const std::string& name) const {
  return name.empty() ? nullptr : open_table(name, name == "-" ? format : "", call.hooks().arrow);
}

void Output::say(const std::string& text) const {
  const bool rows_go_elsewhere = !file.empty() && file != "-" && file != "/dev/stdout";
  if (shown() || rows_go_elsewhere) {
    print(text + '\n');
  } else {
    note(text);
  }
}

void Output::deliver(const Call& call, const ResultTable& table) const {
  if (const auto writer = open(call)) write_rows(call, *writer, table);
  if (shown()) print(to_text(table));
}

void write_rows(const Call& call, TableWriter& writer, const ResultTable& rows) {
  constexpr std::size_t part = 65536;
  std::size_t first = 0;
  do {
    std::vector<std::size_t> indices(std::min(part, rows.rows() - first));
    std::iota(indices.begin(), indices.end(), first);
    writer.append(rows.select(indices));
    call.monitor().advance(0);
    first += part;
  } while (first < rows.rows());
  writer.finish();
}

std::string beside_buy_and_hold(const Bars& bars, const ResultTable& rows, std::vector<std::string> labels,
                                const ResultTable& holding) {
  ResultTable table;
  labels.emplace_back(bars.portfolio ? "benchmark" : "buy and hold");
  table.add_texts("", std::move(labels));
  for (Field field : rows.fields) {
    const Field* held = holding.find(field.name);
    if (field.numeric()) {
      field.numbers.push_back(held ? held->numbers[0] : not_a_number);
    } else {
      field.texts.emplace_back("-");
    }
    table.fields.push_back(std::move(field));
  }
  const Field *sums = rows.find("pnl_pct"), *returns = rows.find("return_pct");
  for (std::size_t row = 0; sums && returns && row < rows.rows(); ++row) {
    if (sums->numbers[row] > 0 && returns->numbers[row] < 0)
      return to_text(table) +
             "\npnl_pct and profit_factor count large and small trades alike. return_pct is what the account "
             "made.\n";
  }
  return to_text(table);
}

void note_buy_and_hold(const Bars& bars, const ResultTable& holding) {
  std::vector<std::string> scores;
  for (const Field& field : holding.fields) {
    if (!std::isnan(field.numbers[0]))
      scores.push_back(fmt::format("{} {:.5g}", field.name, field.numbers[0]));
  }
  if (!scores.empty())
    note(fmt::format("{}: {}.", bars.portfolio ? "Benchmark" : "Buy and hold", fmt::join(scores, ", ")));
}

void note_basis(const Bars& bars, Range range, std::span<const Metric> metrics, double periods_per_year) {
  if (std::ranges::count(metrics, Metric::sharpe) + std::ranges::count(metrics, Metric::sortino) > 0) {
    note(sharpe_basis(bars, range, periods_per_year));
  }
}

ProgressBar::ProgressBar(const Monitor& monitor) {
  if (isatty(STDERR_FILENO)) painter_ = std::thread([this, &monitor] { draw_until_finished(monitor); });
}

ProgressBar::~ProgressBar() {
  {
    const std::lock_guard lock(mutex_);
    finished_ = true;
  }
  wake_.notify_one();
  if (painter_.joinable()) painter_.join();
}

void ProgressBar::draw_until_finished(const Monitor& monitor) {
  using namespace std::chrono_literals;
  constexpr std::size_t width = 30;
  std::unique_lock lock(mutex_);
  const auto ends_within = [&](auto time) {
    return wake_.wait_for(lock, time, [this] { return finished_; });
  };
  const auto share_done = [&] {
    return std::min(1.0,
                    static_cast<double>(monitor.done) / std::max(1.0, static_cast<double>(monitor.total)));
  };
  if (ends_within(500ms)) return;

  // The rate is taken from here on, so that work restored from a checkpoint does not flatter it.
  const auto start = std::chrono::steady_clock::now();
  const double first_share = share_done();
  do {
    const double share = share_done();
    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    const std::string left = share > first_share && seconds > 0.5
                                 ? time_left(seconds * (1 - share) / (share - first_share)) + " left"
                                 : "";
    const std::string filled(static_cast<std::size_t>(share * width), '#');
    to_standard_error(fmt::format("\r[{:-<{}}] {:3.0f}%  {}\033[K", filled, width, 100 * share, left));
  } while (!ends_within(200ms));
  to_standard_error("\r\033[K");
}

}  // namespace hullspeed::cli
