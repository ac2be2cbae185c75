#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "engine/agreement.h"
#include "hullspeed/data.h"
#include "hullspeed/verify.h"

namespace hullspeed {
namespace {

/// The columns that say which combination a row is: those of both tables that are not metrics. A column with
/// no name is a data frame's index.
std::vector<std::string> pairing_columns(const ResultTable& a, const ResultTable& b) {
  const std::vector<Metric> metrics = all_metrics();
  std::vector<std::string> names;
  for (const Field& field : a.fields) {
    const bool metric =
        std::ranges::any_of(metrics, [&](Metric known) { return name_of(known) == field.name; });
    if (!metric && !field.name.empty() && b.find(field.name)) names.push_back(field.name);
  }
  return names;
}

/// Twelve digits, so that another program's 0.030000000000000002 meets our 0.03.
std::string label_of_row(const ResultTable& table, const std::vector<std::string>& columns, std::size_t row) {
  if (columns.empty()) return fmt::format("row {}", row + 1);
  std::string label;
  for (const std::string& name : columns) {
    const Field& field = *table.find(name);
    label += fmt::format("{}{}=", label.empty() ? "" : ", ", name);
    if (field.numeric()) {
      label += fmt::format("{:.12g}", field.numbers[row] + 0.0);
    } else {
      label += field.kind == Field::Kind::time ? format_time(field.times[row]) : field.texts[row];
    }
  }
  return label;
}

struct ComparedScores {
  std::span<const double> pnl;
  std::span<const double> trades;
};

ComparedScores compared_scores(const ResultTable& table, std::string_view which) {
  if (table.rows() == 0) throw Error(fmt::format("the {} table has no rows", which));
  try {
    return {table["pnl_pct"], table["trades"]};
  } catch (const Error& error) {
    throw Error(fmt::format("in the {} table, {}", which, error.what()));
  }
}

}  // namespace

Comparison compare(const ResultTable& expected, const ResultTable& actual, Standard standard) {
  const ComparedScores a = compared_scores(expected, "first");
  const ComparedScores b = compared_scores(actual, "second");
  const std::vector<std::string> columns = pairing_columns(expected, actual);
  std::multimap<std::string, std::size_t> unpaired;
  for (std::size_t row = 0; row < actual.rows(); ++row)
    unpaired.emplace(label_of_row(actual, columns, row), row);

  Comparison result{.combinations = expected.rows()};
  const auto fail = [&](const std::string& label, std::string_view why) {
    if (result.failing++ == 0) result.first_failure = fmt::format("{}: {}", label, why);
  };
  for (std::size_t row = 0; row < expected.rows(); ++row) {
    const std::string label = label_of_row(expected, columns, row);
    result.total_trades += a.trades[row];
    const auto pair = unpaired.lower_bound(label);
    if (pair == unpaired.end() || pair->first != label) {
      ++result.differing;
      fail(label, "only in the first table");
      continue;
    }
    const std::size_t other = pair->second;
    unpaired.erase(pair);

    // An empty cell makes these NaN, which meets neither standard.
    const double pnl_gap = std::abs(a.pnl[row] - b.pnl[other]);
    const double trade_gap = std::abs(a.trades[row] - b.trades[other]);
    const bool meets_gate =
        !std::isnan(pnl_gap) && scores_agree(Metric::pnl_pct, a.pnl[row], b.pnl[other]) && trade_gap == 0;
    const bool meets_parity = pnl_gap <= 5 && 100 * trade_gap <= a.trades[row];
    result.max_pnl_difference = std::fmax(result.max_pnl_difference, pnl_gap);
    result.max_trade_difference = std::fmax(result.max_trade_difference, trade_gap);
    result.total_trade_difference += std::fmax(0.0, trade_gap);
    if (!meets_gate) ++result.differing;
    if (standard == Standard::gate ? meets_gate : meets_parity) continue;
    fail(label, fmt::format("{} points over {} trades, against {} over {}", a.pnl[row], a.trades[row],
                            b.pnl[other], b.trades[other]));
  }
  for (const auto& [label, row] : unpaired) {
    ++result.combinations;
    ++result.differing;
    fail(label, "only in the second table");
  }
  return result;
}

}  // namespace hullspeed
