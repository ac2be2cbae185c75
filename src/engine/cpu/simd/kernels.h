// The inner loops, written once with Highway and compiled for each instruction set.
// They are checked against the reference engine on every target that the machine has.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/value.h"
#include "engine/cpu/simd/accounts.h"

namespace hullspeed::reference {
struct PortfolioJob;
}

namespace hullspeed::cpu {

// See portfolios.h.
struct PortfolioGroup;
class SlotLanes;
class WeightLanes;

/// The answers for 64 bars, the earliest in the lowest bit.
using Word = std::uint64_t;

/// Bit i is set if word i of a comparison may hold an unsettled bar. Bit 63 stands for all later words too.
using OpenWords = std::uint64_t;

inline constexpr std::size_t max_lanes = 8;
/// With more, the weights and the sums no longer fit in 16 vector registers.
inline constexpr std::size_t max_taps = 10;
inline constexpr std::size_t max_quantized_taps = max_taps / 2;
inline constexpr std::size_t smoothers_at_once = 8;
/// One for each bit of a length below `window_block`, and one for the whole blocks.
inline constexpr std::size_t most_window_parts = 8;

/// The operations that each of three kernels has a form for.
enum class Arithmetic : std::uint8_t { negate, abs, sqrt, add, subtract, multiply, divide, min, max };
enum class SummedWindow : std::uint8_t { sum, wma, stdev };
enum class Nonlinear : std::uint8_t { abs, sqrt, multiply, divide, min, max };

/// Values and sizes in bar order. A constant has a `mask` of 0, and fills one vector.
struct Operand {
  const double* value;
  const double* size;
  std::size_t mask = ~std::size_t{0};

  Value operator[](std::size_t bar) const { return {value[bar & mask], size[bar & mask]}; }
};

/// Where a kernel writes values and sizes.
struct Output {
  double* value;
  double* size;

  void set(std::size_t bar, Value x) const {
    value[bar] = x.value;
    size[bar] = x.size;
  }
};

/// For each bar, what a window keeps of one run of bars. See base/window_formulas.h.
struct WindowPart {
  /// The sums of values and of sizes. A `stdev` has Spread::newest in place of the first.
  Operand sums;
  /// The two weighted sums of a `wma`. A `stdev` has Spread::offset and Spread::squares, unless `bars` is 1.
  Operand more;
  std::size_t bars;
};

/// One recursive filter that is past its start.
struct RunningFilter {
  Operand in;
  double alpha;
  Value y;
  Output out;           ///< For Kernels::smooth.
  Word *above, *below;  ///< For Kernels::compare_with_smoothed.
};

/// The least and greatest of some numbers, leaving NaN out, and whether there was any.
struct Extent {
  double low;
  double high;
  bool has_nan;
};

/// offset + the sum of weights[i] * rows[i], where each pointer is to the first row of a striped array.
struct Taps {
  std::size_t count = 0;
  std::array<const double*, max_taps> rows;
  std::array<double, max_taps> weights;
  double offset = 0;
};

/// One tile of a condition.
struct Truths {
  const Word* answers;
  const Word* defined;
  Word flip;

  /// The answers, which mean nothing where they are undefined.
  Word raw(std::size_t word) const { return answers[word] ^ flip; }
  Word yes(std::size_t word) const { return raw(word) & defined[word]; }
  Value operator[](std::size_t bar) const {
    static constexpr std::array<Value, 4> values{{{}, {}, {0, 0}, {1, 1}}};
    return values[(defined[bar / 64] >> bar % 64 & 1) << 1 | (raw(bar / 64) >> bar % 64 & 1)];
  }
};

/// One side's rules, and room for the orders that follow from them. See events/rule_orders.h.
struct SideOrders {
  Truths enter, exit;
  Word yields;  ///< All ones if the side leaves when both want in.
  Word *enters, *leaves, *releases;
};

/// What Kernels::changes found.
struct Changes {
  std::size_t count;
  bool always_either;  ///< One of the two arrays is set on every bar, and on the bar before the first.
};

/// The inner loops for one instruction set. `bars` is always a multiple of 64.
struct Kernels {
  const char* name;
  std::size_t lanes;

  // In bar order, and bit for bit as the reference computes.
  void (*load)(const double* data, Output out, std::size_t bars);
  void (*arithmetic)(Arithmetic op, Operand a, Operand b, Output out, std::size_t bars);
  /// `set` where the bit of `which` is, otherwise `clear`.
  void (*choose)(const Word* which, const Word* defined, Operand set, Operand clear, Output out,
                 std::size_t bars);
  /// Writes the two halves of a WindowPart, which may be where `older` or `newer` is.
  void (*join_parts)(SummedWindow kind, const WindowPart& older, const WindowPart& newer, Output sums,
                     Output more, std::size_t bars);
  /// The values of the window that is made of these parts, the newest first.
  void (*finish_window)(SummedWindow kind, std::span<const WindowPart> parts, Output out, std::size_t bars);
  // `oldest` is the first bar of the first window.
  void (*weighted_sums)(Operand oldest, std::span<const double> weights, Output out, std::size_t bars);
  void (*mean_deviations)(Operand oldest, std::size_t n, Output out, std::size_t bars);
  void (*ranks)(Operand oldest, std::size_t n, Output out, std::size_t bars);
  /// `x` where the condition holds, undefined where it is, and otherwise the last of those, from `held` on.
  void (*value_when)(const Truths& when, Operand x, Value held, Output out, std::size_t bars);
  /// A filter whose input holds an undefined value ends on an undefined y, and its output is then void.
  /// It takes 2, 4 or `smoothers_at_once` of them.
  void (*smooth)(std::span<RunningFilter> filters, std::size_t begin, std::size_t end);
  /// The same, but it only marks where each input is above and below its filter. It takes two vectors of
  /// them, and is quickest where those of a vector have one input, or two.
  void (*compare_with_smoothed)(std::span<RunningFilter> filters, std::size_t begin, std::size_t end);
  /// Returns whether every bar is defined. If not, it also fills `defined`.
  bool (*compare_exactly)(Operand a, Operand b, std::size_t bars, Word* above, Word* below, Word* defined);
  Extent (*extent)(const double* numbers, std::size_t count, bool absolute);

  // On striped arrays, with rounding that the callers bound. `rows` is a multiple of 4.
  /// Row r, lane j becomes bars[j * stripe + r] - centre, or 0 for NaN.
  void (*stripe)(const double* bars, std::size_t stripe, double centre, double* out, std::size_t rows);
  /// The taps, run through `order` running sums: 0, 1 or 2.
  void (*scan)(const Taps& taps, int order, double* out, std::size_t rows);
  /// NaN passes on, and stands for a root or divisor below `floor`.
  void (*combine)(Nonlinear op, const double* a, const double* b, double floor, double* out,
                  std::size_t rows);
  /// The population variance of each n rows. Reads n - 1 rows before `in`.
  void (*variance)(const double* in, std::size_t n, double* out, std::size_t rows);
  /// Marks, in bar order, where the taps exceed margin and where they are below -margin.
  /// Returns whether one or the other holds on every bar.
  bool (*compare)(const Taps& taps, double margin, std::size_t stripe, Word* above, Word* below);
  /// Rounds the taps to 16-bit codes. Returns whether none lay within `slack` of a half. Unless it `clamps`,
  /// they must be in range. Null on targets without vectors.
  bool (*quantize)(const Taps& taps, double slack, bool clamps, std::size_t stripe, std::int16_t* out);
  OpenWords (*compare_quantized)(const std::int16_t* a, const std::int16_t* b, std::size_t stripe,
                                 Word* above, Word* below);

  /// `a or b`, or else `a and b`. Returns whether every bar is defined.
  bool (*join_conditions)(bool is_or, Truths a, Truths b, std::size_t words, Word* holds, Word* defined);
  void (*orders)(const std::array<SideOrders, 2>& sides, const Word* permitted, std::size_t words);
  /// The states of a Latch that starts as `on`. `out` may be `reset`.
  void (*latch)(const Word* set, const Word* reset, Word on, std::size_t words, Word* out);
  /// Flips a and b as told, then keeps the bars on which only one is set.
  void (*exclude)(const Word* a, Word flip_a, const Word* b, Word flip_b, std::size_t words, Word* only_a,
                  Word* only_b);
  /// Lists the bars on which either array differs from the bar before. `expected` is a guess at their number.
  /// A null `b` stands for the opposite of `a`.
  /// It reads one word before each array, and may write 64 entries past the last.
  Changes (*changes)(const Word* a, const Word* b, std::size_t words, std::size_t expected,
                     std::uint32_t* bars);
  /// The first of `count` prices for which sign * price >= threshold, or `count`. Up to `readable` may be
  /// read.
  std::size_t (*first_reaching)(const double* prices, std::size_t count, std::size_t readable, double sign,
                                double threshold);
  /// The same with `anchor * trigger` as the threshold, where the anchor moves after each bar to its `far`
  /// price if that lies further from the level. The anchor is left as it stands on the bar that is returned.
  std::size_t (*first_reaching_trailing)(const double* near, const double* far, std::size_t count,
                                         std::size_t readable, double sign, double trigger, double& anchor);
  /// out[i] = min(in[i], in[i + shift]). It may go on to the end of a vector.
  void (*widen_extremes)(const double* in, std::size_t shift, std::size_t count, double* out);

  /// Works out what a tile's trades return, and what they do to equity.
  void (*book)(const TileTrades& trades, Accounts& accounts);
  /// Takes in the equities at the ends of some days.
  void (*end_days)(std::span<const PerAccount<double>> equities, Accounts& accounts);

  std::unique_ptr<SlotLanes> (*slot_lanes)(const PortfolioGroup& group);
  std::unique_ptr<WeightLanes> (*weight_lanes)(const reference::PortfolioJob& job);
};

/// Best first.
std::vector<std::string> kernel_targets();
/// The best, if `target` is empty. Throws Error for one that this machine lacks.
Kernels kernels_for(std::string_view target);

}  // namespace hullspeed::cpu
