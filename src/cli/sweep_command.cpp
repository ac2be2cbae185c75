// `hullspeed sweep`: every combination of a strategy's parameters.
#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "cli/console.h"
#include "cli/decision.h"
#include "cli/inputs.h"
#include "cli/search_command.h"
#include "hullspeed/sweep.h"

namespace hullspeed::cli {
namespace {

constexpr std::size_t best_rows_shown = 10;
/// A larger grid from --around is searched instead, with this budget.
constexpr std::uint64_t most_points_around = 200'000, budget_around = 20'000;

GridSpan parse_shard(const Strategy& strategy, std::string_view text) {
  const std::size_t slash = text.find('/');
  if (slash != std::string_view::npos) {
    constexpr auto most = std::numeric_limits<std::uint64_t>::max();
    const std::uint64_t index = parse_whole(text.substr(0, slash), most);
    const std::uint64_t count = parse_whole(text.substr(slash + 1), most);
    if (index >= 1 && index <= count) return shard_of(strategy, index - 1, count);
  }
  throw Error(fmt::format("--shard takes I/N with I from 1 to N, as in 3/8, not '{}'", text));
}

void show_best(const SweepResult& result, std::size_t count, const Bars& bars, const SweepOptions& options) {
  const ResultTable best = result.rows.head(count);
  std::vector<std::string> ranks;
  for (std::size_t rank = 1; rank <= best.rows(); ++rank) ranks.push_back(std::to_string(rank));
  print(fmt::format("The best {} of {}, by {}:\n\n{}\n", grouped(best.rows()),
                    counted(result.combinations, "combination"), name_of(result.ranked_by),
                    beside_buy_and_hold(bars, best, ranks, buy_and_hold(bars, result.metrics, options))));
}

void note_speed(const SweepResult& result, std::size_t symbols) {
  if (result.resumed > 0)
    note(fmt::format("Took {} from the checkpoint.", counted(result.resumed, "combination")));
  const std::uint64_t computed = result.combinations - result.resumed;
  if (computed == 0) return;
  const std::size_t bars = result.range.end - result.range.begin;
  const double rate = static_cast<double>(computed) / std::max(result.seconds, 1e-9);
  note(fmt::format("Swept {} over {}{} in {:.3f} s on {}: {} backtests a second.",
                   counted(computed, "combination"), counted(bars, "bar"),
                   symbols > 0 ? " of " + counted(symbols, "symbol") : "", result.seconds, result.engine,
                   rate < 10 ? fmt::format("{:.2g}", rate) : grouped(static_cast<std::uint64_t>(rate))));
}

}  // namespace

int sweep_command(Call& call) {
  SweepOptions options;
  StudyInput input;
  Output output;
  DecisionInput asked;
  bool each = false;
  std::string ranking;
  std::string checkpoint;
  std::string shard;
  input.declare(call, options);
  input.declare_around(call);
  declare_metrics(call, options.metrics);
  declare_metric(call, "--sort", options.sort,
                 "Put the best rows first, by sharpe, return_pct, calmar or any other metric");
  const auto take_top = [&](const std::string& text) {
    options.top = parse_whole(text, std::numeric_limits<std::size_t>::max());
    if (options.top == 0) throw Error("expected at least 1");
  };
  call.option("--top", "N", take_top, "Keep only the best N rows");
  output.declare(call);
  call.option("--checkpoint", "FILE", checkpoint, "Save finished work there, and resume from it");
  call.option("--shard", "I/N", shard, "Sweep only part I of N, counting from 1");
  call.group("Deciding");
  asked.declare_min_trades(call);
  asked.declare_pick(call);
  asked.declare_overfit(call);
  asked.declare_permutations(call);
  asked.declare_report(call);
  call.flag("--each", each, "Sweep each symbol of the files, folders or tables alone, and rank across them");
  call.option("--ranking", "FILE", ranking, "With --each, write the whole ranking there");
  declare_engine(call, options.engine);
  call.parse();

  input.protect_from({checkpoint, output.file, asked.report, ranking});
  const Strategy strategy = input.load_strategy();
  const bool is_plain = !each && shard.empty() && checkpoint.empty() && pick_named(asked.pick) == Pick::best;
  if (input.around && is_plain && strategy.grid_size() > most_points_around) {
    note(fmt::format(
        "note: --around makes a grid of {} points, so {} of them are searched. 'hullspeed search' takes "
        "another --budget.",
        grouped(strategy.grid_size()), grouped(budget_around)));
    SearchOptions search{options};
    search.metrics = options.metrics;
    search.budget = budget_around;
    return show_search(call, input, strategy, search, {"sobol", options.sort, options.top}, asked, output);
  }
  options.checkpoint = checkpoint;
  if (!shard.empty()) options.points = parse_shard(strategy, shard);
  options.min_trades = asked.min_trades;
  const Pick pick = pick_named(asked.pick);
  const bool judged = asked.wants_verdict() || !asked.report.empty();
  if (asked.permutations > 0 && (each || !shard.empty()))
    throw Error("--permutations repeats the whole sweep of one symbol. Run it without --each and --shard");
  if (!shard.empty() && (judged || pick == Pick::plateau)) {
    throw Error("--overfit, --report and --pick plateau need the whole grid, which --shard leaves out");
  }
  if (each && judged)
    throw Error("--overfit and --report are about one symbol. Run them on one file, without --each");
  if (!each && !ranking.empty()) throw Error("--ranking ranks across symbols, so it needs --each");
  if (each) return sweep_each_file(call, input, strategy, {options, pick}, output, ranking);

  const Bars bars = input.data.load();
  ReportFile report(call, asked.report, input.data);
  const std::unique_ptr<TableWriter> writer = output.open(call);

  // Rows in grid order go straight to their file, and the sweep keeps only those that may be shown.
  const bool streamed = writer && !options.sort && options.top == 0;
  const std::size_t shown = writer || options.top == 0 ? best_rows_shown : options.top;
  if (streamed || !writer) options.top = shown;
  const RowSink stream = [&](const ResultTable& rows) { writer->append(rows); };
  std::optional<ProgressBar> progress(call.monitor());
  const auto show = [&](const StudyRun<SweepResult>& run) {
    const SweepResult& result = run.result;
    progress.reset();
    if (streamed) {
      writer->finish();
    } else if (writer) {
      write_rows(call, *writer, result.rows);
    }
    if (output.shown()) {
      show_best(result, shown, bars, options);
    } else if (!streamed) {
      note_buy_and_hold(bars, buy_and_hold(bars, result.metrics, options));
    }
    note_basis(bars, result.range, result.metrics, options.periods_per_year);
    note_speed(result, bars.symbols().size());
    print_notes(run.notes, Note::Topic::result);
    print_choice(run, asked, output);
    progress.emplace(call.monitor());
  };
  const auto run = run_sweep(strategy, bars, options, pick, asked.decision(report.request()),
                             streamed ? stream : RowSink(), show);
  progress.reset();
  print_verdict(run, asked, output);
  report.write(run);
  return 0;
}

}  // namespace hullspeed::cli
