#include <fmt/format.h>

#include <algorithm>

#include "engine/gpu/device_trading.h"
#include "engine/gpu/engines.h"
#include "engine/gpu/schedule/bounds.h"
#include "engine/workers.h"

namespace hullspeed::gpu {
namespace {

/// Enough to fill a large card.
constexpr std::size_t traders_in_a_batch = 65536;

/// One job. Several threads plan and schedule batches while one of them has the device.
class Fp64Run {
 public:
  Fp64Run(Runner& runner, const Job& job)
      : runner_(runner),
        job_(job),
        outcome_(job),
        planner_(job),
        market_(job.bars),
        bases_(bases_of(job, market_)) {}

  Outcome all(const Workers& workers) && {
    const std::size_t batch = std::max<std::size_t>(traders_in_a_batch / job_.ranges.size(), 1);
    const std::size_t count = job_.combinations.count;
    workers.run((count + batch - 1) / batch,
                [&](std::size_t index) { run_batch(index * batch, std::min(count, (index + 1) * batch)); });
    return std::move(outcome_);
  }

 private:
  void run_batch(std::size_t begin, std::size_t end) {
    const std::size_t parts = try_batch(begin, end);
    for (std::size_t part = 0; parts > 1 && part < parts; ++part) {
      run_batch(begin + (end - begin) * part / parts, begin + (end - begin) * (part + 1) / parts);
    }
  }

  /// Returns 1 once done, or else into how many parts the batch must be cut to fit.
  std::size_t try_batch(std::size_t begin, std::size_t end) {
    if (job_.monitor != nullptr) job_.monitor->check();
    const plan::Plan plan = planner_.plan(job_.combinations, begin, end);
    const TradingInputs roots(plan);
    std::vector<plan::NodeId> exact = roots.settings;
    // A node with a doubtful bar is computed again with the reference's arithmetic. That can change the nodes
    // after it, so if any of them then doubts, the third attempt has no bounds at all.
    for (int attempt = 1;; ++attempt) {
      Schedule work = schedule(plan, roots.all, fp64_errors(plan, exact), Precision::fp64);
      const DeviceTrading traders(job_, market_, plan, work);
      const std::size_t parts = runner_.parts_for(work.layout.size(), end - begin);
      if (parts > 1) return parts;

      std::vector<Tally> tallies;
      {
        Runner::Lock device(runner_, job_.monitor);
        device.run(work);
        if (attempt == 1) outcome_.compared_bars += work.compared_bars;
        if (add_doubtful(plan, device.read<wire::u32>(work.doubts, plan.nodes.size()), attempt, exact))
          continue;
        tallies = traders.tally(device);
        if (job_.keep_trades) {
          auto lists = traders.list_trades(device, tallies);
          std::ranges::move(lists, &outcome_.trades[begin * outcome_.ranges]);
        }
      }
      for (std::size_t trader = 0; trader < tallies.size(); ++trader) {
        const std::size_t range = trader % outcome_.ranges;
        tallies[trader].starting_cash = plan.setups[trader / outcome_.ranges].cash;
        score(tallies[trader], bases_[range], job_.metrics,
              outcome_.scores(begin + trader / outcome_.ranges, range));
      }
      if (job_.monitor != nullptr) job_.monitor->advance((end - begin) * job_.bars.count);
      return 1;
    }
  }

  /// Whether any node had doubts.
  bool add_doubtful(const plan::Plan& plan, const std::vector<wire::u32>& doubts, int attempt,
                    std::vector<plan::NodeId>& exact) {
    if (std::ranges::all_of(doubts, [](wire::u32 count) { return count == 0; })) return false;
    if (attempt == 3)
      throw Error("The GPU doubts exact arithmetic. Its driver may be faulty; use --engine cpu.");
    for (std::size_t id = 0; id < doubts.size(); ++id) {
      if (doubts[id] > 0 || attempt == 2) exact.push_back(static_cast<plan::NodeId>(id));
      if (attempt == 1 && plan.nodes[id].op == plan::Op::greater) outcome_.doubtful_bars += doubts[id];
    }
    return true;
  }

  Runner& runner_;
  const Job& job_;
  Outcome outcome_;  // Its counters change only while the device is locked.
  plan::Planner planner_;
  Market market_;
  std::vector<Basis> bases_;
};

class Fp64Engine final : public Engine {
 public:
  Fp64Engine(std::unique_ptr<Runner> runner, int threads) : runner_(std::move(runner)), workers_(threads) {}

  std::string describe() const override {
    return fmt::format("gpu ({}, {}, fp64)", runner_->info().id, runner_->info().name);
  }
  /// Two batches for each thread, so that the device need not wait while they plan.
  std::uint64_t preferred_batch() const override {
    return traders_in_a_batch * std::min(2 * workers_.count(), 16);
  }
  Outcome run(const Job& job) override { return Fp64Run(*runner_, job).all(workers_); }

 private:
  std::unique_ptr<Runner> runner_;
  Workers workers_;
};

}  // namespace

std::unique_ptr<Engine> make_fp64_engine(std::unique_ptr<Runner> runner, const EngineOptions& options) {
  return std::make_unique<Fp64Engine>(std::move(runner), options.threads);
}

}  // namespace hullspeed::gpu
