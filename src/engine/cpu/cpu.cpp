#include "engine/cpu/cpu.h"

#include <fmt/format.h>

#include <atomic>

#include "engine/cpu/order.h"
#include "engine/cpu/trading/desk.h"
#include "engine/workers.h"

namespace hullspeed::cpu {
namespace {

/// Combinations in one chunk share their series, so chunks are as large as these allow.
constexpr std::size_t most_traders = 16384;
constexpr std::size_t most_bytes = 48 << 20;
/// A judge's verdicts span all the bars, at two bits each.
constexpr std::size_t most_judged_bars = 1'000'000'000;

/// One job, as its chunks share it.
class Run {
 public:
  Run(const Job& job, const Kernels& kernels, const Judge& judge, std::vector<std::uint32_t> order)
      : outcome_(job),
        job_(job),
        kernels_(kernels),
        judge_(judge),
        planner_(job.strategy, job.bars, job.signal_delay),
        market_(job.bars),
        bases_(bases_of(job, market_)),
        order_(std::move(order)),
        bars_(std::ranges::max(job.ranges, {}, &Range::end).end) {}

  /// Halves a chunk that needs too much memory, but not below what its combinations would need anyway.
  void sweep(std::size_t begin, std::size_t end, std::size_t room = most_bytes) {
    const std::size_t needed = try_chunk(begin, end, room);
    if (needed <= room) return;
    const std::size_t least = 4 * try_chunk(begin, begin + 1, 0);
    if (needed <= least) return sweep(begin, end, needed);
    sweep(begin, (begin + end) / 2, std::max(room, least));
    sweep((begin + end) / 2, end, std::max(room, least));
  }

  Outcome finish() {
    outcome_.compared_bars = compared_bars_;
    outcome_.doubtful_bars = doubtful_bars_;
    return std::move(outcome_);
  }

 private:
  plan::Plan plan_of(std::size_t begin, std::size_t end) const {
    Combinations chunk;
    for (std::size_t i = begin; i < end; ++i) chunk.push_back(job_.combinations[order_[i]]);
    try {
      return planner_.plan(chunk, 0, chunk.count);
    } catch (const Error&) {
      // The message should name the first faulty combination in the caller's order.
      for (std::size_t i = 0; i < job_.combinations.count; ++i) planner_.plan(job_.combinations, i, i + 1);
      throw;
    }
  }

  /// Returns the bytes that the chunk needs, and runs it if they fit in `room`.
  std::size_t try_chunk(std::size_t begin, std::size_t end, std::size_t room) {
    if (job_.monitor) job_.monitor->check();
    const plan::Plan plan = plan_of(begin, end);
    const std::vector<Verdicts> verdicts = judge_ ? judge_(plan) : std::vector<Verdicts>();
    Program program(kernels_, bars_);
    SeriesCompiler series(plan, program, job_.monitor, verdicts);
    Desk desk(job_, market_, bases_, plan, series, program, outcome_);
    for (std::size_t i = begin; i < end; ++i) desk.add(plan.setups[i - begin], order_[i]);
    desk.finish();
    const std::size_t needed = series.lay_out();
    if (needed > room) return needed;

    const Tile& last = program.run(job_.monitor, end - begin);
    if (job_.monitor) job_.monitor->advance((job_.bars.count - bars_) * (end - begin));
    compared_bars_ += last.compared_bars;
    doubtful_bars_ += last.doubtful_bars;
    return needed;
  }

  Outcome outcome_;
  const Job& job_;
  const Kernels& kernels_;
  const Judge& judge_;
  plan::Planner planner_;
  Market market_;
  std::vector<Basis> bases_;
  std::vector<std::uint32_t> order_;
  std::size_t bars_;  // Nothing after the last range is computed.
  std::atomic<std::uint64_t> compared_bars_{0}, doubtful_bars_{0};
};

class CpuEngine : public Engine {
 public:
  CpuEngine(int threads, const std::string& simd, Judge judge)
      : workers_(threads), kernels_(kernels_for(simd)), judge_(std::move(judge)) {}

  std::string describe() const override {
    return fmt::format("cpu ({}, {} thread{})", kernels_.name, workers_.count(),
                       workers_.count() == 1 ? "" : "s");
  }

  Outcome run(const Job& job) override {
    const std::size_t count = job.combinations.count, chunks = chunks_for(job);
    std::vector<std::uint32_t> order = running_order(job.strategy, job.combinations);
    if (chunks > 1 && std::cmp_equal(chunks, workers_.count())) order = folded(order, chunks);
    Run run(job, kernels_, judge_, std::move(order));
    workers_.run(chunks,
                 [&](std::size_t chunk) { run.sweep(count * chunk / chunks, count * (chunk + 1) / chunks); });
    return run.finish();
  }

 private:
  std::size_t chunks_for(const Job& job) const {
    const std::size_t count = job.combinations.count, threads = workers_.count();
    std::size_t largest = most_traders / job.ranges.size();
    if (judge_) largest = std::min(largest, most_judged_bars / job.bars.count);
    const std::size_t needed = (count + largest) / (largest + 1);
    // Combinations differ in cost, so threads finish together best if each takes a few chunks. But every
    // chunk prepares the prices again, which costs as much as a few combinations.
    const std::size_t balanced = threads == 1 || count < 64 * threads ? threads : 2 * threads;
    return std::min(count, (std::max(needed, balanced) + threads - 1) / threads * threads);
  }

  Workers workers_;
  Kernels kernels_;
  Judge judge_;
};

}  // namespace

std::unique_ptr<Engine> make_engine(int threads, const std::string& simd, Judge judge) {
  return std::make_unique<CpuEngine>(threads, simd, std::move(judge));
}

}  // namespace hullspeed::cpu
