// Joins symbols into a portfolio, and works out its benchmark.
#include "hullspeed/portfolio.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <set>

#include "base/suggest.h"
#include "data/bars/portfolio.h"
#include "data/bars/resample.h"
#include "data/bars/storage.h"
#include "data/read/rows.h"
#include "data/time/bar_length.h"
#include "hullspeed/error.h"

namespace hullspeed {
namespace {

constexpr double most_steps_times_symbols = 500e6;
constexpr std::size_t most_notes_of_symbols = 10;

void check_symbols(const std::vector<Bars>& symbols) {
  if (symbols.empty()) throw Error("a portfolio needs at least one symbol");
  if (symbols.size() > data::most_symbols)
    throw Error(fmt::format("a portfolio may have {} symbols, not {}", data::most_symbols, symbols.size()));
  std::set<std::string> names;
  for (const Bars& bars : symbols) {
    std::string name(data::trimmed(bars.symbol));
    std::ranges::transform(name, name.begin(), data::lower);
    const std::string shown = data::shown(bars.symbol);
    if (name.empty()) throw Error("each symbol of a portfolio needs a name");
    if (!names.insert(name).second) throw Error(fmt::format("the symbol {} is given twice", shown));
    if (bars.portfolio) throw Error(fmt::format("{} is a portfolio itself", shown));
    if (bars.count == 0) throw Error(fmt::format("the symbol {} has no bars", shown));
    if (bars.times.empty()) throw Error(data::needs_times("a portfolio", shown));
  }
}

/// A column that some symbol lacks cannot be used for any, so that a name means the same for all.
void give_same_columns(std::vector<Bars>& symbols) {
  std::set<std::string> names;
  for (const Bars& bars : symbols) {
    for (const Column& column : bars.columns) names.insert(column.name);
  }
  for (Bars& bars : symbols) {
    for (const std::string& name : names) {
      // Without these a bar is its close, which is no fault.
      const bool is_optional = name == "open" || name == "high" || name == "low";
      if (!is_optional && !bars.find(name)) bars.columns.push_back({name, {}, "only other symbols have it"});
    }
  }
}

void add_times(std::vector<Time>& all, std::span<const Time> more) {
  if (std::ranges::includes(all, more)) return;
  std::vector<Time> both;
  std::ranges::set_union(all, more, std::back_inserter(both));
  all = std::move(both);
}

std::vector<Time> steps_of(const std::vector<Time>& opens, const std::vector<Time>& closes) {
  std::vector<Time> further;
  for (std::size_t i = 0; i + 1 < closes.size(); ++i) {
    const auto next_open = std::ranges::lower_bound(opens, closes[i]);
    if (next_open == opens.end() || *next_open >= closes[i + 1]) further.push_back(closes[i]);
  }
  add_times(further, opens);
  return further;
}

/// Sets the timelines, and returns when each step begins.
std::vector<Time> lay_out(data::Portfolio& portfolio) {
  const std::vector<Bars>& symbols = portfolio.symbols;
  std::vector<Time> opens, closes;
  std::vector<std::shared_ptr<const std::vector<Time>>> own_closes;
  for (std::size_t i = 0; i < symbols.size(); ++i) {
    const Bars &bars = symbols[i], &before = symbols[i - (i > 0 ? 1 : 0)];
    if (i > 0 && std::ranges::equal(bars.times, before.times) && bars.timezone == before.timezone &&
        bars.session == before.session) {
      own_closes.push_back(own_closes.back());
      continue;
    }
    own_closes.push_back(std::make_shared<const std::vector<Time>>(data::closing_times_in_hindsight(bars)));
    add_times(opens, bars.times);
    if (bars.count > 1) add_times(closes, *own_closes.back());  // A single bar has no known length.
    if (static_cast<double>(opens.size() * symbols.size()) > most_steps_times_symbols) {
      throw Error(
          fmt::format("a portfolio's symbols times its distinct times may come to {:.0f}, and these "
                      "have {} and at least {}",
                      most_steps_times_symbols, symbols.size(), opens.size()));
    }
  }
  std::vector<Time> steps = steps_of(opens, closes);
  portfolio.steps = steps.size();
  for (const Time step : steps) portfolio.opens_a_bar.push_back(std::ranges::binary_search(opens, step));
  for (std::size_t i = 0; i < symbols.size(); ++i) {
    data::Timeline& timeline = portfolio.timelines.emplace_back(symbols[i], *own_closes[i], steps);
    timeline.is_delisted = steps[timeline.last] < opens.back();
    portfolio.bars_before.push_back(portfolio.bars_before.back() + symbols[i].count);
  }
  return steps;
}

/// From a start of 100, each step gains the mean return of the symbols that are listed.
std::vector<double> equal_weights(const data::Portfolio& portfolio) {
  std::vector<double> growth(portfolio.steps), listed(portfolio.steps);
  for (const data::Timeline& timeline : portfolio.timelines) {
    for (std::size_t step = timeline.closing_step(0) + 1; step <= timeline.last; ++step) {
      growth[step] += timeline.price_after(step) / timeline.price_after(step - 1);
      ++listed[step];
    }
  }
  double level = 100;
  for (std::size_t step = 0; step < portfolio.steps; ++step)
    growth[step] = level *= listed[step] > 0 ? growth[step] / listed[step] : 1;
  return growth;
}

void add_notes_of_symbols(Bars& account) {
  std::set<std::string> seen;
  for (const Bars& bars : account.symbols()) {
    for (const std::string& note : bars.notes) {
      if (!seen.insert(note).second || seen.size() > most_notes_of_symbols) continue;
      const bool is_named = note.find(bars.symbol) != std::string::npos;
      account.notes.push_back(is_named ? note : fmt::format("{}: {}", bars.symbol, note));
    }
  }
  if (seen.size() > most_notes_of_symbols) {
    account.notes.push_back(
        fmt::format("{} more on the symbols' prices are left out. inspect shows a file's.",
                    data::counted(seen.size() - most_notes_of_symbols, "note")));
  }
}

}  // namespace

std::span<const Bars> Bars::symbols() const {
  return portfolio ? std::span(portfolio->symbols) : std::span<const Bars>();
}

Bars make_portfolio(std::vector<Bars> symbols) {
  check_symbols(symbols);
  std::ranges::sort(symbols, {}, &Bars::symbol);
  give_same_columns(symbols);
  const auto portfolio = std::make_shared<data::Portfolio>(data::Portfolio{std::move(symbols)});
  Bars account;
  account.times = data::keep(account.storage, lay_out(*portfolio));
  account.count = portfolio->steps;
  account.columns.push_back({"close", data::keep(account.storage, equal_weights(*portfolio))});
  account.portfolio = portfolio;

  const Bars& first = portfolio->symbols.front();
  const auto all_share = [&](auto Bars::* field) {
    return std::ranges::all_of(portfolio->symbols,
                               [&](const Bars& one) { return one.*field == first.*field; });
  };
  if (all_share(&Bars::timezone)) account.timezone = first.timezone;
  if (all_share(&Bars::timezone) && all_share(&Bars::session)) account.session = first.session;
  if (all_share(&Bars::calendar)) account.calendar = first.calendar;
  if (all_share(&Bars::options)) account.options = first.options;
  account.stamped_zone = first.stamped_zone;
  add_notes_of_symbols(account);
  return account;
}

void set_benchmark(Bars& portfolio, const std::string& symbol) {
  if (!portfolio.portfolio) throw Error("--benchmark is for a portfolio, so it needs --portfolio");
  const Bars* chosen = portfolio.find_other(symbol);
  if (chosen == nullptr) {
    std::vector<std::string> names;
    for (const Bars& bars : portfolio.symbols()) names.push_back(bars.symbol);
    throw Error(
        fmt::format("--benchmark {} is none of the symbols. One that is not traded needs --with too.{}",
                    data::shown(symbol), suggestion(symbol, names)));
  }
  if (chosen->times.empty()) throw Error(data::needs_times("--benchmark", chosen->symbol));
  const std::span<const double> close = chosen->values("close");
  std::vector<double> prices;
  for (const std::int32_t bar : data::align(portfolio, *chosen, {}, false).visible)
    prices.push_back(close[std::max(bar, 0)]);
  portfolio.columns = {{"close", data::keep(portfolio.storage, std::move(prices))}};
  std::erase_if(portfolio.options, [](const auto& option) { return option.first == data::benchmark_option; });
  portfolio.options.emplace_back(data::benchmark_option, chosen->symbol);
}

std::size_t data::longest_symbol(const Bars& bars, Range steps) {
  if (!bars.portfolio) return 0;
  const std::vector<Timeline>& timelines = bars.portfolio->timelines;
  const auto length = [&](const Timeline& timeline) {
    const Range own = timeline.bars_closing_in(steps);
    return own.end - own.begin;
  };
  return std::ranges::max_element(timelines, {}, length) - timelines.begin();
}

std::string data::benchmark_name(const Bars& bars) {
  for (const auto& [option, value] : bars.options) {
    if (option == benchmark_option) return value;
  }
  return bars.portfolio ? "Equal weights" : "Buy and hold";
}

Bars data::with_symbols(const Bars& portfolio, std::vector<Bars> symbols) {
  Bars changed = make_portfolio(std::move(symbols));
  changed.others = portfolio.others;
  for (const auto& [option, value] : portfolio.options) {
    if (option == benchmark_option) set_benchmark(changed, value);
  }
  return changed;
}

}  // namespace hullspeed
