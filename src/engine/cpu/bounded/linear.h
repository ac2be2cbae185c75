// Series as a few taps on striped arrays, with a bound on how far they can be from the reference's values.
#pragma once

#include <cstddef>
#include <vector>

#include "engine/cpu/bounded/leaf.h"

namespace hullspeed::cpu {

/// The largest relative error of one rounding.
inline constexpr double unit_roundoff = 0x1p-53;

/// What holds for a series x on every defined bar of one tile and its look-back.
struct Bounds {
  double centre = 0;         ///< Taken off before x is stored or summed, to keep the numbers small.
  double radius = 0;         ///< At least |x - centre|, for both the computed x and the reference's.
  double error = 0;          ///< At least |computed x - the reference's x|. Infinite if nothing is known.
  double size = 0;           ///< At least the reference's size of x, and also |x|, which may be larger.
  bool has_unknown = false;  ///< Some computed values are NaN, so only the reference knows them.

  /// Two series differ by the tie rule if their computed values differ by more than their two margins.
  double margin() const { return error + 1.01 * tie_tolerance * size; }
};

/// A series less its centre, or the first or second running sum of that.
struct StripedArray : Buffer {
  StripedArray() : Buffer(striped) {}
  /// The first row that is computed.
  double* first_row(const Tile& tile) const { return row(tile, pad); }
  double* row(const Tile& tile, std::size_t back) const {
    return as<double>() + (tile.pad - back) * tile.kernels.lanes;
  }
  std::size_t rows(const Tile& tile) const { return pad + tile.stripe; }
  /// The kernels take four rows at a time.
  void look_back(std::size_t back) { pad = std::max(pad, (back + 3) / 4 * 4); }

  std::size_t pad = 0;  ///< Rows computed before row 0.
  Bounds bounds;        ///< Of the series, not of its sums.
  double largest = 0;   ///< At least the absolute value of any stored number.
};

/// A constant, plus weighted lags and windows of stored series.
class Linear {
 public:
  struct Tap {
    StripedArray* array;
    std::size_t lag;
    double weight;
  };

  explicit Linear(Value constant) : constant_(constant.value), constant_size_(constant.size) {}
  /// The series that an array stores as it is.
  static Linear of(StripedArray* array);
  /// The sum of the last n bars, from a first running sum.
  static Linear window_sum(StripedArray* sums, std::size_t n);
  /// The weighted average of the last n bars, from a second running sum.
  static Linear weighted_average(StripedArray* sums, std::size_t n);

  Linear lagged(std::size_t bars) const;
  /// The same, where the reference's windows may round so many times.
  Linear with_roundings(int count) const;
  Linear times(Value factor) const;
  Linear over(Value divisor) const;
  /// The two together must have at most max_taps.
  Linear plus(const Linear& other, double sign) const;

  /// A window of this series, whose weights add up to `gain`. The series reads one array, and `sums` is made
  /// in the same way from the window of that array's series.
  Linear through_window(StripedArray* sums, double gain) const;

  bool reads_only(const StripedArray* array) const { return parts_.size() == 1 && parts_[0].array == array; }
  const std::vector<Tap>& taps() const { return taps_; }
  /// For the present tile, once the arrays are computed.
  Bounds bounds() const;
  /// The series less its centre, from `back` rows before row 0.
  Taps taps(const Tile& tile, std::size_t back = 0) const;
  /// The same at one place: a row times the lanes, plus a lane.
  double at(const Tile& tile, std::size_t place) const;

 private:
  /// What all the taps on one array add up to.
  struct Part {
    StripedArray* array;
    double gain;        // How much the result moves when the array's series moves by 1 on every bar.
    double spread;      // At least the sum of the absolute weights on the series' bars, and on their sizes.
    double tap_weight;  // At least the sum of the absolute tap weights, before any cancelled.
  };

  /// `n` is the length of its window, or 1.
  Linear(StripedArray* array, double gain, std::size_t n, std::vector<Tap> taps);
  Linear scaled(double factor, double size) const;

  double constant_ = 0;
  double constant_size_ = 0;
  std::vector<Tap> taps_;
  std::vector<Part> parts_;
  int depth_ = 1;             // The longest chain of operations folded into it.
  int window_roundings_ = 0;  // The most that the reference makes in one of its windows.
  bool extreme_ = false;      // Some weight was so large or small that the reference may have overflowed.
};

}  // namespace hullspeed::cpu
