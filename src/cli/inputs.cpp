#include "cli/inputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <sstream>
#include <utility>

#include "cli/console.h"
#include "data/text.h"
#include "hullspeed/portfolio.h"
#include "hullspeed/report.h"
#include "lang/program.h"
#include "table/overwriting.h"

namespace hullspeed::cli {
namespace {

constexpr std::string_view with_usage = "--with takes NAME=FILE, as in --with SPY=spy.csv";

std::string without_margins(const std::string& text) {
  const std::size_t first = text.find_first_not_of(' ');
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(' ') + 1 - first);
}

/// The two sides of NAME=VALUE. `usage` begins the error if there is no `=`.
std::pair<std::string, std::string> name_and_value(const std::string& argument, std::string_view usage) {
  const std::size_t equals = argument.find('=');
  if (equals == std::string::npos) throw Error(fmt::format("{}, not '{}'", usage, argument));
  return {without_margins(argument.substr(0, equals)), argument.substr(equals + 1)};
}

bool has_parameter(const Strategy& strategy, const std::string& name) {
  return std::ranges::count(strategy.parameters(), name, &Parameter::name) > 0;
}

void apply_setting(Strategy& strategy, const std::string& argument) {
  const auto [name, value] = name_and_value(argument, "--set takes NAME=VALUE, as in --set commission=0.1%");
  try {
    strategy.override_setting(name, without_margins(value));
  } catch (const Error& error) {
    if (strategy.is_pine() || !has_parameter(strategy, name)) throw;
    throw Error(
        fmt::format("{0}\n'{1}' is a parameter, so give it numbers: -p {1}=VALUES", error.what(), name));
  }
}

void apply_parameter(Strategy& strategy, const std::string& argument) {
  const auto [name, values] = name_and_value(argument, "-p takes NAME=VALUES, as in -p length=5..50");
  try {
    strategy.set(name, values);
  } catch (const Error& error) {
    if (has_parameter(strategy, name) || std::ranges::count(lang::overridable_settings(), name) == 0) throw;
    throw Error(
        fmt::format("{0}\n'{1}' is a setting, so give it one value: --set {1}=VALUE", error.what(), name));
  }
}

}  // namespace

void DataInput::declare(Call& call, bool is_required) {
  reading = call.hooks().reading;
  call.option("DATA", "FILE", files, "Price files, joined in time order; - is standard input")
      .may_be_left_out = !is_required;
  call.group("Reading prices");
  const auto take_zone = [this](const std::string& zone) {
    reading.timezone = zone;
    reading.timezone_chosen = true;
  };
  call.option("--timezone", "ZONE", take_zone,
              "Where days begin, and the zone of times without an offset (UTC)");
  call.option("--file-timezone", "ZONE", reading.file_timezone,
              "The zone of times without an offset, if it is not --timezone");
  call.option("--session", "OPEN-CLOSE", reading.session,
              "The market's hours in --timezone, such as 09:30-16:00 or 18:00-17:00");
  call.choice("--calendar", {"data"}, reading.calendar,
              "The files hold every bar that the market had, so days end on their last bar");
  call.choice("--stamps", {"open", "close"}, reading.stamps, "Which end of a bar its time marks (open)");
  call.option("--date-format", "FORMAT", reading.date_format,
              "dmy, mdy, ymd, or a pattern such as '%d/%m/%Y %H:%M'");
  call.option("--decimal", "MARK", reading.decimal, "The decimal mark, . or ,");
  call.option("--columns", "NAMES", reading.columns,
              "All in order (time,open,-,close), or some by header (close=Last)");
  call.choice("--duplicates", {"first", "last", "error"}, reading.duplicates,
              "Which of two rows with one time stays");
  call.choice("--bad-rows", {"skip", "error"}, reading.bad_rows,
              "What becomes of a row with a bad price or time (error)");
  call.flag("--adjust", reading.adjust, "Scale all prices by the ratio of the adjusted close to the close");
  call.option("--resample", "SPAN", reading.resample,
              "Make bars such as 1m from trades, quotes or finer bars");
  call.option("--symbol", "NAME", reading.symbol, "Take one symbol from files that hold several");
  call.option("--join", "FILE", reading.join, "Add the columns of another file to the bars, by time");
  call.option("--with", "NAME=FILE", others, "Another symbol, which the strategy reads and does not trade");
  call.option("--encoding", "NAME", reading.encoding, "The encoding of text that is not UTF-8, such as GBK");
  call.option("--max-bytes", "N", reading.max_bytes, "The most text that one file may unpack to");
  call.group("Options");
}

void DataInput::declare_portfolio(Call& call) {
  call.flag("--portfolio", is_portfolio,
            "Trade all the symbols of the files, folders or tables from one account");
  call.option("--benchmark", "NAME", benchmark,
              "What a portfolio is compared with; by default all in equal weights");
}

Bars DataInput::load() const {
  return completed(is_portfolio ? make_portfolio(read_symbols(files, reading)) : read_bars(files, reading));
}

Bars DataInput::completed(Bars bars) const {
  for (const std::string& other : others) {
    const auto [name, file] = name_and_value(other, with_usage);
    add_other_symbol(bars, name, read_bars({file}, for_other_symbol(reading)));
  }
  if (!benchmark.empty()) set_benchmark(bars, benchmark);
  for (const std::string& line : bars.notes) note("note: " + line);
  return bars;
}

std::vector<std::filesystem::path> DataInput::paths() const {
  std::vector<std::filesystem::path> all;
  for (const std::string& file : price_files_in(files)) all.emplace_back(file);
  all.insert(all.end(), reading.join.begin(), reading.join.end());
  for (const std::string& other : others) all.emplace_back(name_and_value(other, with_usage).second);
  return all;
}

void StudyInput::declare_strategy(Call& call) {
  call.option("STRATEGY", "FILE", strategy_file, "A strategy file, or a Pine script");
  call.option("-p,--param", "NAME=VALUES", parameters,
              "Replace a parameter's values: n=14, n=5..50, 'n=[10, 20]'");
  call.option("--set", "NAME=VALUE", settings,
              "Override a setting: commission=0.1%, account.cash=5000, stop_loss=none");
}

void StudyInput::declare(Call& call, StudyOptions& options) {
  options.monitor = &call.monitor();
  declare_strategy(call);
  call.option("--from", "TIME", options.from, "Trade from this time; indicators warm up on earlier bars");
  call.option("--to", "TIME", options.to, "Trade up to, but not including, this time");
  const auto take_periods = [&options](const std::string& text) {
    options.periods_per_year = parse_number(text);
    if (options.periods_per_year <= 0) throw Error(fmt::format("expected a positive number, not '{}'", text));
  };
  call.option("--periods-per-year", "N", take_periods,
              "Days a year for Sharpe; by default derived from the dates");
  data.declare_portfolio(call);
  data.declare(call);
}

void StudyInput::declare_around(Call& call) {
  const auto take = [this](std::string_view text) {
    const bool is_percent = data::take_last(text, "%");
    around = parse_number(text) / (is_percent ? 100 : 1);
    if (!is_percent && *around > 1) throw Error(fmt::format("expected a share, such as {}%", text));
  };
  call.option("--around", "SHARE", take,
              "Vary each number that has one value and no -p by up to this, such as 50%");
}

Strategy StudyInput::read_strategy() const {
  Strategy strategy = Strategy::load(strategy_file);
  // -p comes last, so that adding it to a sweep's options picks one combination, whatever --set gave.
  for (const std::string& setting : settings) apply_setting(strategy, setting);
  for (const std::string& parameter : parameters) apply_parameter(strategy, parameter);
  if (around) {
    std::vector<std::string> given;
    given.reserve(parameters.size());
    for (const std::string& parameter : parameters) given.push_back(name_and_value(parameter, "").first);
    strategy.spread_around(*around, given);
  }
  return strategy;
}

Strategy StudyInput::load_strategy() const {
  Strategy strategy = read_strategy();
  print_notes(strategy_notes(strategy), Note::Topic::strategy);
  return strategy;
}

Strategy StudyInput::grid_around(const Strategy& one_combination) const {
  Strategy grid = with_declared_values(one_combination);
  for (const std::string& parameter : parameters) {
    Strategy given = one_combination;
    apply_parameter(given, parameter);
    if (given.grid_size() > 1) apply_parameter(grid, parameter);
  }
  return grid;
}

void StudyInput::protect_from(std::vector<std::filesystem::path> outputs,
                              const std::string& further_input) const {
  std::vector<std::filesystem::path> inputs = data.paths();
  inputs.emplace_back(strategy_file);
  if (!further_input.empty()) inputs.emplace_back(further_input);
  outputs.emplace_back("-");
  table::refuse_overwriting(inputs, outputs);
}

void declare_engine(Call& call, EngineOptions& options) {
  call.group("Engine");
  call.choice("--engine", {"auto", "cpu", "gpu", "reference"}, options.engine,
              "All give the same trades, but the GPU takes only plain rules");
  call.option("--threads", "N", options.threads, "By default every core, within a container's CPU quota");
  // Options are taken in the order declared, so the engine is known by the time these are.
  const auto for_gpu_only = [&options](Option& option) {
    option.take = [&options, take = std::move(option.take)](const std::string& text) {
      if (text != "auto" && (options.engine == "cpu" || options.engine == "reference")) {
        throw Error(fmt::format("this is for a GPU, which --engine {} does not use", options.engine));
      }
      take(text);
    };
  };
  for_gpu_only(call.option("--device", "ID", options.device, "Which GPU, such as cuda:0"));
  for_gpu_only(
      call.choice("--precision", {"auto", "fp32", "fp64"}, options.precision, "The GPU's arithmetic"));
  call.option("--simd", "TARGET", options.simd, "Force an instruction set, such as AVX2");
  call.group("Options");
}

void declare_metrics(Call& call, std::vector<Metric>& metrics) {
  const auto take = [&metrics](const std::string& text) {
    metrics.clear();
    std::istringstream list(text);
    for (std::string item; std::getline(list, item, ',');) {
      const std::string name = without_margins(item);
      const std::vector<Metric> named = name == "all"       ? all_metrics()
                                        : name == "default" ? default_metrics()
                                                            : std::vector{metric_named(name)};
      metrics.insert(metrics.end(), named.begin(), named.end());
    }
  };
  call.option("--metrics", "A,B", take, "The metrics to compute; 'default' and 'all' stand for several");
}

void declare_metric(Call& call, std::string names, std::optional<Metric>& metric, std::string help) {
  const auto take = [&metric](const std::string& text) { metric = metric_named(text); };
  call.option(std::move(names), "METRIC", take, std::move(help));
}

}  // namespace hullspeed::cli
