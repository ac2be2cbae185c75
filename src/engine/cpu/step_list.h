// A plan compiled into a list of steps, which runs once for each tile of bars.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <initializer_list>
#include <memory>
#include <memory_resource>
#include <utility>
#include <vector>

#include "engine/cpu/tile.h"

namespace hullspeed::cpu {

/// Owns the steps, their state and the memory of their buffers.
class StepList {
 public:
  StepList(const Kernels& kernels, std::size_t bars)
      : tile_{.kernels = kernels, .shortcuts = &shortcuts_}, bars_(bars) {}
  ~StepList();

  const Kernels& kernels() const { return tile_.kernels; }
  /// Its shape is known after lay_out().
  const Tile& tile() const { return tile_; }
  ShortcutCounts& shortcuts() { return shortcuts_; }

  /// Makes an object that lasts as long as the list. It lies beside the steps added about now, so that a
  /// run reads memory from front to back.
  template <class T, class... Arguments>
  T* make(Arguments&&... arguments) {
    T* object = new (arena_.allocate(sizeof(T), alignof(T))) T(std::forward<Arguments>(arguments)...);
    if constexpr (!std::is_trivially_destructible_v<T>) {
      destructors_.push_back({object, [](void* made) { std::destroy_at(static_cast<T*>(made)); }});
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
  const Tile& run(Monitor* monitor, std::size_t work_per_bar) {
    return run_until(bars_, monitor, work_per_bar);
  }
  /// Runs the tiles that start before `end`, unless it has.
  const Tile& run_until(std::size_t end, Monitor* monitor, std::size_t work_per_bar = 0);

 private:
  struct Step {
    void* state;
    void (*run)(void*, Tile&);
  };
  struct Destructor {
    void* object;
    void (*destroy)(void*);
  };
  /// Where a buffer lies in the run's memory.
  struct Placement {
    Buffer* buffer;
    Buffer::Kind kind;
    std::int32_t first_step;
    std::size_t offset = 0;
    const Placement* ends_with = nullptr;  // Another whose last step is the same.
  };

  void allocate();
  std::size_t bytes_of(Buffer::Kind kind) const;

  ShortcutCounts shortcuts_;
  Tile tile_;
  std::size_t bars_;
  std::size_t bytes_ = 0;
  std::size_t next_start_ = 0;
  std::unique_ptr<void, decltype(&std::free)> memory_{nullptr, &std::free};
  std::vector<Word> ones_;
  std::pmr::monotonic_buffer_resource arena_;
  std::vector<Step> steps_;
  std::vector<Destructor> destructors_;
  std::vector<Placement> placements_;  // In order of first use.
};

}  // namespace hullspeed::cpu
