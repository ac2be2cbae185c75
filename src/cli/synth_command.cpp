// `hullspeed synth`: seeded random bars.
#include "cli/console.h"
#include "data/time/span.h"
#include "hullspeed/portfolio.h"

namespace hullspeed::cli {

int synth_command(Call& call) {
  SynthOptions options;
  std::string file = "-";
  const auto take_start = [&](const std::string& text) { options.start_time = parse_time(text); };
  const auto take_interval = [&](const std::string& text) {
    options.bar_length = data::parse_fixed_span(text);
  };
  std::optional<std::size_t> symbols;
  // Options are taken in the order declared, so the others override these defaults.
  std::size_t count = 0;
  Option& many = call.option("--symbols", "N", count,
                             "A table of so many symbols: by default 3650 days each, from 100, at 1.5%");
  many.take = [&, take = std::move(many.take)](const std::string& text) {
    take(text);
    symbols = count;
    options = stock_like_options();
  };
  call.option("-n,--bars", "N", options.count, "How many (150000)");
  call.option("--seed", "N", options.seed, "The same seed gives the same bars (1)");
  call.option("--price", "X", options.start_price, "The first price (30000)");
  call.option("--volatility", "X", options.volatility, "The deviation of one bar's return (0.1%)");
  call.option("--edge", "X", options.edge,
              "Plant trends that drift by this share of the volatility, such as 20% (0)");
  call.option("--tick", "X", options.tick, "Round prices to multiples of this");
  call.option("--interval", "SPAN", take_interval, "The length of a bar (1m)");
  call.option("--start", "TIME", take_start, "The first bar's time (2024-01-01)");
  call.option("-o,--output", "FILE", file, "By default CSV on standard output");
  call.parse();

  const std::unique_ptr<TableWriter> writer = open_table(file, {}, call.hooks().arrow);
  for (const Bars& bars : symbols ? synth_symbols(*symbols, options) : std::vector{synth(options)}) {
    ResultTable table;
    table.add_times("time", {bars.times.begin(), bars.times.end()});
    for (const Column& column : bars.columns)
      table.add_numbers(column.name, {column.values.begin(), column.values.end()});
    if (!symbols) {
      write_rows(call, *writer, table);
      return 0;
    }
    table.add_texts("symbol", std::vector(bars.count, bars.symbol));
    call.monitor().check();
    writer->append(table);
  }
  writer->finish();
  return 0;
}

}  // namespace hullspeed::cli
