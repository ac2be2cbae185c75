// A plan compiled into a list of steps, which runs once for each tile of bars.
//
// A tile is cut into as many stripes as a vector has lanes. A striped array holds bar r of every stripe in
// row r, and a few rows before row 0 for the look-back. With 4 lanes and stripes of 512 bars:
//
//   row -1:  -1  511  1023  1535
//   row  0:   0  512  1024  1536
//   row  1:   1  513  1025  1537
#pragma once

#include <cstddef>
#include <cstdint>

#include <initializer_list>
#include <memory>
#include <memory_resource>
#include <utility>
#include <vector>

#include "engine/cpu/simd/kernels.h"
#include "hullspeed/engine.h"

namespace hullspeed::cpu {

/// A bar's number, or its distance from the start of a tile.
using Bar = std::ptrdiff_t;

struct Tile {
  Kernels kernels;
  std::size_t stripe = 0;  ///< Rows, a multiple of 64.
  std::size_t bars = 0;    ///< Every step computes this many. The last tile repeats the last bar to fill up.
  std::size_t words = 0;
  std::size_t history = 0;  ///< Room before an array in bar order.
  std::size_t pad = 0;      ///< Room before a striped array, in rows.

  Bar start = 0;
  Bar count = 0;          ///< How many of its bars are real.
  bool has_gaps = false;  ///< Some leaf surveyed so far is undefined somewhere in it.
  const Word* ones = nullptr;
  Monitor* monitor = nullptr;

  bool meets(Range range) const {
    return static_cast<Bar>(range.begin) < start + count && start < static_cast<Bar>(range.end);
  }
  bool ends(Range range) const { return static_cast<Bar>(range.end) <= start + count; }

  std::uint32_t stamps = 0;
  std::uint64_t compared_bars = 0;
  std::uint64_t doubtful_bars = 0;
};

/// Memory that is valid from the first step that uses it to the last, within one tile.
struct Buffer {
  enum Kind : std::uint8_t { exact, striped, sketch, bits, orders, changes, exits, extremes, kinds };

  explicit Buffer(Kind of_kind) : kind(of_kind) {}
  template <class T>
  T* as() const {
    return static_cast<T*>(memory);
  }

  void* memory = nullptr;
  std::int32_t last_step = -1;
  Kind kind;
};

/// Arrays of Words that share a buffer. Each has one spare word before it.
inline Word* plane(const Buffer& buffer, const Tile& tile, std::size_t index) {
  return buffer.as<Word>() + index * (tile.words + 8) + 8;
}

/// Sizes that the buffers of trading/ have to agree on.
inline constexpr std::size_t bit_planes = 3, order_planes = 6, exit_bytes = 48, extreme_levels = 9,
                             extreme_bytes = 2;

class Program {
 public:
  Program(const Kernels& kernels, std::size_t bars) : tile_{.kernels = kernels}, bars_(bars) {}

  ~Program();

  const Kernels& kernels() const { return tile_.kernels; }

  /// Makes an object that lasts as long as the program. It lies beside the steps added about now, so that a
  /// run reads memory from front to back.
  template <class T, class... Arguments>
  T* make(Arguments&&... arguments) {
    T* object = new (arena_.allocate(sizeof(T), alignof(T))) T(std::forward<Arguments>(arguments)...);
    if constexpr (!std::is_trivially_destructible_v<T>) {
      endings_.push_back({object, [](void* made) { std::destroy_at(static_cast<T*>(made)); }});
    }
    return object;
  }

  /// Declares that the next step to be added reads or writes this buffer, if it is not null.
  void use(Buffer* buffer);
  /// Appends `step(Tile&)`.
  template <class F>
  void add(std::initializer_list<Buffer*> buffers, F step) {
    for (Buffer* buffer : buffers) use(buffer);
    steps_.push_back(
        {make<F>(std::move(step)), [](void* made, Tile& tile) { (*static_cast<F*>(made))(tile); }});
  }

  /// Chooses the tile's shape, and lets buffers whose uses do not overlap share memory. Returns the bytes
  /// needed.
  std::size_t lay_out(std::size_t history, std::size_t pad);
  /// Runs bars 0 up to the end, and reports `work_per_bar` for each to the monitor, which may be null.
  const Tile& run(Monitor* monitor, std::size_t work_per_bar);

 private:
  struct Step {
    void* state;
    void (*run)(void*, Tile&);
  };
  struct Ending {
    void* object;
    void (*destroy)(void*);
  };
  struct Placement {
    Buffer* buffer;
    Buffer::Kind kind;
    std::int32_t first_step;
    std::size_t offset = 0;
    const Placement* ends_with = nullptr;
  };

  std::size_t bytes_of(Buffer::Kind kind) const;

  Tile tile_;
  std::size_t bars_;
  std::size_t bytes_ = 0;
  std::pmr::monotonic_buffer_resource arena_;
  std::vector<Step> steps_;
  std::vector<Ending> endings_;
  std::vector<Placement> placements_;  // In order of first use.
};

}  // namespace hullspeed::cpu
