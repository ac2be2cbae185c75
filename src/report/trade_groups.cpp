#include "report/trade_groups.h"

#include <fmt/format.h>

#include <array>
#include <map>

#include "data/time/calendar.h"
#include "study/backtest/backtest_tables.h"
#include "table/column_of.h"

namespace hullspeed::report {

ResultTable trades_by(Grouping grouping, const ResultTable& trades, const Bars& bars) {
  struct Group {
    std::string name;
    double trades = 0, wins = 0, pnl_pct = 0, mae_pct = 0, mfe_pct = 0, pnl = 0;
  };
  constexpr std::array weekdays{"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"};
  const bool by_text = grouping == Grouping::side || grouping == Grouping::reason;
  const std::vector<std::string>& texts = trades.find(grouping == Grouping::side ? "side" : "reason")->texts;
  const std::vector<double> calendar =
      by_text ? std::vector<double>()
              : data::calendar_field(bars, grouping == Grouping::hour ? data::CalendarField::hour
                                                                      : data::CalendarField::weekday);
  const auto entry_bar = trades["entry_bar"], entry_price = trades["entry_price"],
             exit_price = trades["exit_price"];
  const auto pnl_pct = trades["pnl_pct"], mae_pct = trades["mae_pct"], mfe_pct = trades["mfe_pct"],
             pnl = trades["pnl"];

  std::map<std::pair<std::size_t, std::string_view>, Group> in_order;
  for (std::size_t row = 0; row < trades.rows(); ++row) {
    const auto number =
        by_text ? 0 : static_cast<std::size_t>(calendar[static_cast<std::size_t>(entry_bar[row])]);
    Group& group = in_order[{number, by_text ? std::string_view(texts[row]) : ""}];
    if (group.trades == 0)
      group.name = by_text                      ? texts[row]
                   : grouping == Grouping::hour ? fmt::format("{:02}:00", number)
                                                : weekdays.at(number);
    group.trades += 1;
    group.wins += study::is_win(pnl_pct[row], entry_price[row], exit_price[row]);
    group.pnl_pct += pnl_pct[row];
    group.mae_pct += mae_pct[row];
    group.mfe_pct += mfe_pct[row];
    group.pnl += pnl[row];
  }
  std::vector<Group> groups;
  groups.reserve(in_order.size());
  for (auto& [key, group] : in_order) groups.push_back(std::move(group));

  const auto means = [&](double Group::* sum, double scale = 1) {
    return column_of(groups, [&](const Group& group) { return scale * (group.*sum) / group.trades; });
  };
  ResultTable table;
  table.add_texts("group", column_of<std::string>(groups, &Group::name));
  table.add_wholes("trades", column_of(groups, &Group::trades));
  table.add_numbers("win_rate_pct", means(&Group::wins, 100));
  table.add_numbers("avg_trade_pct", means(&Group::pnl_pct));
  table.add_numbers("mae_pct", means(&Group::mae_pct));
  table.add_numbers("mfe_pct", means(&Group::mfe_pct));
  table.add_numbers("pnl", column_of(groups, &Group::pnl));
  return table;
}

}  // namespace hullspeed::report
