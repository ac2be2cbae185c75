// The forms that a series takes within a tile.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>
#include <vector>

#include "engine/cpu/words.h"

namespace hullspeed::cpu {

inline std::size_t divide_up(std::size_t a, std::size_t b) { return (a + b - 1) / b; }
inline std::size_t round_up(std::size_t a, std::size_t b) { return divide_up(a, b) * b; }

inline void copy_bars(Operand source, std::size_t bars, Output out) {
  std::copy_n(source.value, bars, out.value);
  std::copy_n(source.size, bars, out.size);
}

/// Values and sizes in bar order, bit for bit the reference's.
struct ExactArray : Buffer {
  ExactArray() : Buffer(exact) {}

  /// With more history than this, copying it in front of each tile would cost more than the tile. Such an
  /// array has memory of its own, along which the tiles move.
  static constexpr std::size_t most_copied = 512;

  Output result(const Tile& tile) {
    if (history > most_copied) [[unlikely]] {
      const std::size_t length = moving_length(tile);
      if (saved_.empty()) saved_.resize(2 * length + max_lanes, not_a_number);
      double* values = first_place() + static_cast<std::size_t>(tile.start) % (length - room());
      return {values, values + length};
    }
    double* values = as<double>() + tile.history;
    return {values, values + tile.bars + tile.history};
  }
  /// Called once the tile is written, to put the earlier bars in front of it.
  void roll(const Tile& tile) {
    if (history == 0) return;
    const Output now = result(tile);
    if (history > most_copied) {
      if (tile.start == 0 || now.value != first_place()) return;
      for (double* numbers : {now.value, now.size})
        std::copy_n(numbers + moving_length(tile) - room() - history, history, numbers - history);
      return;
    }
    saved_.resize(2 * history, not_a_number);
    double* kept = saved_.data();
    for (double* numbers : {now.value, now.size}) {
      std::copy_n(kept, history, numbers - history);
      kept = std::copy_n(numbers + tile.bars - history, history, kept);
    }
  }
  /// What it keeps from one tile to the next.
  std::size_t saved_bytes(const Tile& tile) const {
    return (history > most_copied ? moving_length(tile) : history) * sizeof(Value);
  }

  std::size_t history = 0;  ///< How many earlier bars its readers look at.

 private:
  std::size_t room() const { return round_up(history, max_lanes); }
  /// Room for the history, and for so many tiles that the first does not overwrite the history at the end.
  std::size_t moving_length(const Tile& tile) const {
    return room() + (divide_up(history, tile.bars) + 1) * tile.bars;
  }
  double* first_place() {
    const std::size_t misaligned =
        reinterpret_cast<std::uintptr_t>(saved_.data()) % cache_line / sizeof(double);
    return saved_.data() + (max_lanes - misaligned) % max_lanes + room();
  }

  std::vector<double> saved_;
};

/// A constant, repeated to fill a vector.
struct Broadcast {
  explicit Broadcast(Value x) {
    value.fill(x.value);
    size.fill(x.size);
  }
  Operand operand() const { return {value.data(), size.data(), 0}; }

  std::array<double, max_lanes> value, size;
};

/// A lagged view of an ExactArray, or a constant.
struct Exact {
  ExactArray* array = nullptr;
  std::size_t lag = 0;
  const Broadcast* constant = nullptr;

  Operand in(const Tile& tile) const {
    if (constant) return constant->operand();
    const Output numbers = array->result(tile);
    return {numbers.value - lag, numbers.size - lag};
  }
  Exact lagged(std::size_t bars) const {
    look_back(bars);
    return {array, lag + bars};
  }
  void look_back(std::size_t bars) const { array->history = std::max(array->history, lag + bars); }
};

/// One tile of a condition, or of both directions of a comparison, at one bit a bar.
/// Planes 0 and 1 hold answers, and plane 2 the bars on which they are defined.
struct BitArray : Buffer {
  BitArray() : Buffer(bits) {}
  Word* answers(const Tile& tile, std::size_t which = 0) const { return plane(*this, tile, which); }
  Word* defined(const Tile& tile) const { return plane(*this, tile, 2); }

  /// Makes plane 2 say where it is defined, ready for some bars to be cleared.
  Word* defined_in_part(const Tile& tile) {
    if (std::exchange(complete, false)) std::copy_n(tile.ones, tile.words, defined(tile));
    return defined(tile);
  }
  void undefine(const Tile& tile, Bar begin, Bar end) { assign(defined_in_part(tile), begin, end, false); }

  bool complete = false;  ///< Every bar of this tile is defined, and plane 2 need not say so.
};

/// One plane of a BitArray, or its opposite.
struct Condition {
  BitArray* array = nullptr;
  std::uint8_t plane = 0;
  bool negated = false;

  Truths in(const Tile& tile) const {
    return {array->answers(tile, plane), array->complete ? tile.ones : array->defined(tile),
            negated ? ~Word{0} : 0};
  }
  Condition opposite() const { return {array, plane, !negated}; }
  explicit operator bool() const { return array != nullptr; }
  bool operator==(const Condition&) const = default;
};

}  // namespace hullspeed::cpu
