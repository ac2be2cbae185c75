#include <fmt/format.h>

#include "cli/decision.h"
#include "hullspeed/search.h"

namespace hullspeed::cli {

int search_command(Call& call) {
  SearchOptions options;
  StudyInput input;
  Output output;
  DecisionInput asked;
  std::string method = "sobol";
  std::optional<Metric> metric;
  std::size_t top = 0;
  input.declare(call, options);
  call.choice("--method", {"sobol", "random", "descent"}, method, "How to choose what to try (sobol)");
  call.option("--budget", "N", options.budget, "How many different combinations to try").required = true;
  declare_metrics(call, options.metrics);
  declare_metric(call, "--sort,--metric", metric,
                 "What to search for; by default sharpe, or the first of --metrics");
  call.option("--top", "N", top, "Keep only the best N rows");
  asked.declare_min_trades(call);
  asked.declare_overfit(call);
  asked.declare_report(call);
  output.declare(call);
  declare_engine(call, options.engine);
  call.parse();

  input.protect_from({output.file, asked.report});
  const Strategy strategy = input.load_strategy();
  const Bars bars = input.data.load();
  options.method = search_method_named(method);
  options.seed = asked.seed;
  options.rule = asked.rule(metric.value_or(default_ranking(options.metrics)));
  const auto writer = output.open(call);
  Decision decision(call, asked, input.data, strategy, options, options.rule);
  SearchResult result = [&] {
    const ProgressBar progress(call.monitor());
    return search(strategy, bars, options);
  }();

  if (writer) write_rows(call, *writer, top > 0 ? result.rows.head(top) : result.rows);
  const std::string tried = counted(result.tried.count, "combination");
  if (output.shown()) {
    const ResultTable best = result.rows.head(writer || top == 0 ? 10 : top);
    print(fmt::format("The best {} of {} tried, by {}:\n\n{}\n", grouped(best.rows()), tried,
                      name_of(options.rule.metric), to_text(best)));
  }
  note_basis(bars, bar_range(bars, options.from, options.to), result.metrics, options.periods_per_year);
  note(fmt::format("Tried {} by {} with seed {} in {:.3f} s on {}.{}", tried, method, options.seed,
                   result.seconds, result.engine,
                   result.tried.count < options.budget ? " No others were found on the grid." : ""));
  decision.add(result.rows);
  decision.conclude(bars, output, std::move(result.tried));
  return 0;
}

}  // namespace hullspeed::cli
