// Both ends of an executor: the engine that hands out batches, and the call that a worker makes.
#include <algorithm>
#include <map>
#include <numeric>

#include "plan/plan.h"
#include "run.h"

namespace hullspeed::python {

namespace {

/// By parameter. A text input may have gained some that its script does not list.
using Labels = std::map<std::string, std::vector<std::string>>;

/// The series that read earlier bars and no position. They are the costly ones that combinations can share.
std::ptrdiff_t count_indicators(const plan::Plan& plan) {
  return std::ranges::count_if(plan.nodes, [](const plan::Node& node) {
    return node.op != plan::Op::constant && !plan::is_bar_by_bar(node.op) && !node.reads_position();
  });
}

/// Whether two combinations have the same rules. Order statements must have the same conditions, but for
/// those that read the position, and take their prices and amounts from the same indicators.
bool share_signals(const plan::Planner& planner, const Combinations& pair) {
  const plan::Plan both = planner.plan(pair, 0, 2);
  if (both.order_setups.empty()) return both.setups[0].rules() == both.setups[1].rules();
  const auto same_condition = [&](const auto& a, const auto& b) {
    return a.when == b.when || both.nodes[a.when].reads_position();
  };
  return std::ranges::equal(both.order_setups[0].orders, both.order_setups[1].orders, same_condition) &&
         count_indicators(both) == count_indicators(planner.plan(pair, 0, 1));
}

/// Whether a parameter is seen to change only levels, sizes or costs: the first combination, and another that
/// differs from it in that parameter alone, share their signals. A wrong answer costs only time.
bool leaves_signals_alone(const plan::Planner& planner, const Combinations& all, std::size_t parameter) {
  const std::span<const double> first = all[0];
  const auto differs_only_there = [&](std::span<const double> other) {
    for (std::size_t i = 0; i < all.width; ++i)
      if ((first[i] != other[i]) != (i == parameter)) return false;
    return true;
  };
  for (std::size_t row = 1; row < all.count; ++row) {
    if (!differs_only_there(all[row])) continue;
    Combinations pair;
    pair.push_back(first);
    pair.push_back(all[row]);
    return share_signals(planner, pair);
  }
  return false;
}

/// The job's rows in at most `wanted` batches. Sorted by the parameters that shape the signals, neighbours
/// share series; and while there are enough signals to go round, no signal is split between batches.
std::vector<std::vector<std::size_t>> batches_of(const Job& job, std::size_t wanted) {
  const Combinations& all = job.combinations;
  const plan::Planner planner(job);
  std::vector<std::size_t> shaping;
  for (std::size_t parameter = 0; parameter < all.width; ++parameter)
    if (!leaves_signals_alone(planner, all, parameter)) shaping.push_back(parameter);
  const auto before = [&](std::size_t a, std::size_t b) {
    for (const std::size_t parameter : shaping)
      if (all[a][parameter] != all[b][parameter]) return all[a][parameter] < all[b][parameter];
    return false;
  };
  std::vector<std::size_t> rows(all.count);
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::stable_sort(rows, before);

  const std::size_t size = (all.count + wanted - 1) / wanted;
  std::vector<std::vector<std::size_t>> batches;
  for (auto begin = rows.begin(); begin != rows.end();) {
    auto end = begin + std::min<std::ptrdiff_t>(size, rows.end() - begin);
    const auto signal_end = std::upper_bound(end, rows.end(), end[-1], before);
    if (signal_end - end < std::ptrdiff_t(4 * size)) end = signal_end;
    batches.emplace_back(begin, end);
    begin = end;
  }
  return batches;
}

class DispatchingEngine : public Engine {
 public:
  DispatchingEngine(nb::handle dispatcher, EngineOptions local)
      : dispatcher_(dispatcher), local_(std::move(local)) {}

  /// Begins with the workers' kind of engine, by which a checkpoint knows it. Only they need a GPU.
  std::string describe() const override {
    const std::string engine = local_.engine == "gpu" ? "gpu" : make_engine(local_)->describe();
    return engine.substr(0, engine.find(' ')) + " (on an executor)";
  }

  Outcome run(const Job& job) override {
    if (job.keep_trades || job.combinations.count == 0) return make_engine(local_)->run(job);
    const nb::gil_scoped_acquire gil;
    const auto batches = batches_of(job, nb::cast<std::size_t>(dispatcher_.attr("batches_wanted")));
    nb::list arrays;
    for (const std::vector<std::size_t>& rows : batches) {
      Combinations batch;
      for (const std::size_t row : rows) batch.push_back(job.combinations[row]);
      arrays.append(to_numpy(std::move(batch.values), {batch.count, batch.width}));
    }
    std::vector<std::pair<std::size_t, std::size_t>> ranges;
    ranges.reserve(job.ranges.size());
    for (const Range& range : job.ranges) ranges.emplace_back(range.begin, range.end);
    Labels labels;
    for (const Parameter& one : job.strategy.parameters()) labels[one.name] = one.labels;
    const auto terms =
        nb::make_tuple(to_str(job.strategy.text()), to_str(job.strategy.origin()), job.strategy.overrides(),
                       ranges, names_of(job.metrics), job.periods_per_year, job.signal_delay, labels);

    Outcome outcome(job);
    const std::size_t width = outcome.ranges * outcome.metrics;
    // The dispatcher also yields None every so often, which lets a cancelled run stop.
    for (const nb::handle arrival : dispatcher_.attr("run")(terms, arrays)) {
      std::size_t finished = 0;
      if (!arrival.is_none()) {
        const auto [batch, scores] = nb::cast<std::pair<std::size_t, Array<double>>>(arrival);
        for (const std::size_t row : batches.at(batch))
          std::copy_n(scores.data() + width * finished++, width, outcome.values.begin() + width * row);
      }
      if (job.monitor) job.monitor->advance(finished * job.bars.count);
    }
    return outcome;
  }

 private:
  nb::handle dispatcher_;
  EngineOptions local_;
};

nb::any run_batch(const Bars& bars, Run& run, const Array<double, 2>& batch, const std::string& text,
                  const std::string& origin, const std::map<std::string, std::string>& overrides,
                  const std::vector<std::pair<std::size_t, std::size_t>>& ranges,
                  const std::vector<std::string>& metrics, double periods_per_year, std::size_t signal_delay,
                  const Labels& labels) {
  Strategy strategy = Strategy::parse(text, origin);
  strategy.override_settings(overrides);
  for (const auto& [name, own] : labels) strategy.values_of_labels(name, own);
  const Combinations combinations = combinations_of(batch);
  Job job{bars, strategy, combinations, {}, metrics_named(metrics), periods_per_year, signal_delay};
  for (const auto& [begin, end] : ranges) job.ranges.push_back({begin, end});
  job.monitor = &run.monitor;
  return to_numpy(run([&] { return make_engine(run.study.engine)->run(job).values; }));
}

}  // namespace

std::unique_ptr<Engine> make_dispatching_engine(nb::handle dispatcher, const EngineOptions& local) {
  return std::make_unique<DispatchingEngine>(dispatcher, local);
}

void bind_batches(nb::module_& module) { module.def("run_batch", run_batch); }

}  // namespace hullspeed::python
