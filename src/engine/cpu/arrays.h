// The forms that a series takes within a tile.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>
#include <vector>

#include "engine/cpu/words.h"

namespace hullspeed::cpu {

/// Values and sizes in bar order, bit for bit the reference's.
struct ExactArray : Buffer {
  ExactArray() : Buffer(exact) {}

  Output result(const Tile& tile) const {
    double* values = as<double>() + tile.history;
    return {values, values + tile.bars + tile.history};
  }
  /// Called once the tile is written: puts the earlier bars in front of it, and keeps the latest for the
  /// next.
  void roll(const Tile& tile) {
    if (history == 0) return;
    saved.resize(2 * history, not_a_number);
    double* kept = saved.data();
    for (double* numbers : {result(tile).value, result(tile).size}) {
      std::copy_n(kept, history, numbers - history);
      kept = std::copy_n(numbers + tile.bars - history, history, kept);
    }
  }

  std::size_t history = 0;  ///< How many earlier bars its readers look at.
  std::vector<double> saved;
};

/// A constant, repeated to fill a vector.
struct Broadcast {
  explicit Broadcast(Value x) {
    value.fill(x.value);
    size.fill(x.size);
  }
  std::array<double, max_lanes> value, size;
};

/// A lagged view of an ExactArray, or a constant.
struct Exact {
  ExactArray* array = nullptr;
  std::size_t lag = 0;
  const Broadcast* constant = nullptr;

  Operand in(const Tile& tile) const {
    if (constant) return {constant->value.data(), constant->size.data(), 0};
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
