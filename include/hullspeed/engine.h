#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hullspeed/bars.h"
#include "hullspeed/error.h"
#include "hullspeed/metrics.h"
#include "hullspeed/strategy.h"

namespace hullspeed {

enum class Reason : std::uint8_t {
  signal,
  stop_loss,
  take_profit,
  trailing_stop,
  max_bars,
  liquidation,
  delisted
};
std::string_view name_of(Reason reason);

/// A closed trade: the units of one entry, or a part of them, that one exit closes. Bars are those of the
/// fills, and prices include slippage and the spread.
struct Trade {
  std::size_t entry_bar = 0;
  std::size_t exit_bar = 0;
  int side = 0;  ///< 1 long, -1 short.
  double entry_price = 0;
  double exit_price = 0;
  double pnl_pct = 0;
  Reason reason = Reason::signal;
  bool ambiguous = false;  ///< The exit bar touched both a stop and a target.
  std::string label;  ///< Of the order that closed it, if that has one. Trade lists show it as the reason.
  std::size_t symbol = 0;  ///< In a portfolio, its place in Bars::symbols().

  bool operator==(const Trade&) const = default;
};
/// Its label, or else the name of its reason.
inline std::string_view reason_shown(const Trade& trade) {
  return trade.label.empty() ? name_of(trade.reason) : trade.label;
}

/// Lets another thread, or a signal handler, watch a run and stop it.
struct Monitor {
  std::atomic<std::uint64_t> done{0};   ///< Engines add one for each bar of each combination.
  std::atomic<std::uint64_t> total{0};  ///< Set by the study, in the same unit.
  std::atomic<bool> cancelled{false};

  /// Throws Cancelled once that is asked for.
  void check() const {
    if (cancelled.load(std::memory_order_relaxed)) throw Cancelled();
  }
  void advance(std::uint64_t work) {
    done.fetch_add(work, std::memory_order_relaxed);
    check();
  }
};

/// Every combination is traded over every range. Each range starts flat with fresh equity, while series
/// always start at bar 0.
struct Job {
  const Bars& bars;
  const Strategy& strategy;
  const Combinations& combinations;
  std::vector<Range> ranges;  ///< Not empty, each within the bars and holding at least one.
  std::vector<Metric> metrics;
  double periods_per_year = 0;   ///< 0 derives it from the dates.
  std::size_t signal_delay = 0;  ///< Acts on every rule this many bars late.
  bool keep_trades = false;
  Monitor* monitor = nullptr;
  bool keep_daily_equity = false;  ///< The GPU engine refuses this.
};

struct Outcome {
  Outcome() = default;
  explicit Outcome(const Job& job);

  std::size_t ranges = 0;
  std::size_t metrics = 0;
  std::vector<double> values;              ///< By combination, then range, then metric.
  std::vector<std::vector<Trade>> trades;  ///< By combination, then range; empty unless kept.
  std::uint64_t compared_bars = 0;         ///< Comparisons of one bar that a bounded fast path attempted.
  std::uint64_t doubtful_bars = 0;         ///< Those among them that it left to the reference's arithmetic.
  /// By combination, then range: the equity at each day's last close, from a start of 1. Empty unless kept.
  std::vector<std::vector<double>> daily_equity;

  std::span<double> scores(std::size_t combination, std::size_t range = 0) {
    return std::span(values).subspan((combination * ranges + range) * metrics, metrics);
  }
  std::span<const double> scores(std::size_t combination, std::size_t range = 0) const {
    return std::span(values).subspan((combination * ranges + range) * metrics, metrics);
  }
};

/// Every engine gives the reference engine's trades. It keeps no results from one run to the next.
class Engine {
 public:
  virtual ~Engine() = default;
  /// For people: `cpu (AVX2, 2 threads)`.
  virtual std::string describe() const = 0;
  virtual Outcome run(const Job& job) = 0;
  /// How many combinations a job should have, to keep the engine busy.
  virtual std::uint64_t preferred_batch() const { return 65536; }
};

struct EngineOptions {
  std::string engine = "auto";     ///< auto, cpu, gpu or reference.
  int threads = 0;                 ///< 0 uses every core, within a container's CPU quota.
  std::string device;              ///< A GPU's id, such as `cuda:0`.
  std::string precision = "auto";  ///< On a GPU: auto, fp32 or fp64.
  std::string simd;                ///< Forces one of simd_targets().
  /// If set, makes the engine in place of all the above. Python's executors come in this way.
  std::function<std::unique_ptr<Engine>()> factory;
};

std::unique_ptr<Engine> make_engine(const EngineOptions& options = {});
/// The instruction sets that the CPU engine can use on this machine, best first.
std::vector<std::string> simd_targets();

}  // namespace hullspeed
