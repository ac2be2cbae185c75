// Lane programs are written as ordinary expressions on Lanes. A Graph records them, merges equal ones, and
// simplifies those whose result is known. No simplification changes a value, but for the sign of a zero.
#pragma once

#include <map>
#include <vector>

#include "engine/lanes/instruction.h"

namespace hullspeed::lanes {

/// How often a value can change. One that changes less often than every bar is worth keeping in a slot.
enum class Changes : std::uint8_t { between_tiles, on_events, every_bar };

class Graph;

/// A vector that a program computes, or a literal.
class Lanes {
 public:
  Lanes(double literal = 0) : literal_(literal) {}  // NOLINT(google-explicit-constructor)
  Lanes(Graph& graph, std::int32_t id) : graph_(&graph), id_(id) {}

  bool is_literal() const { return graph_ == nullptr; }
  double literal() const { return literal_; }
  Graph* graph() const { return graph_; }
  std::int32_t id() const { return id_; }
  Changes changes() const;
  /// Whether the two are the same expression.
  bool is(Lanes other) const { return id_ == other.id_ && bits_of(literal_) == bits_of(other.literal_); }

 private:
  Graph* graph_ = nullptr;
  std::int32_t id_ = -1;
  double literal_ = 0;
};

class Graph {
 public:
  struct Vertex : Instruction {
    Changes changes = Changes::between_tiles;
    bool is_uniform = true;  ///< The same in every vector of a batch.
    bool is_not_negative = false;
  };

  Graph() = default;
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;

  const Vertex& operator[](std::int32_t id) const { return vertices_[id]; }
  std::size_t size() const { return vertices_.size(); }
  std::size_t slots() const { return slots_.size(); }

  Slot new_slot(Changes changes) {
    slots_.push_back(changes);
    return static_cast<Slot>(slots_.size() - 1);
  }
  Lanes load(Slot slot) {
    return add({.code = Code::load, .detail = static_cast<std::uint64_t>(slot)}, slots_[slot]);
  }
  Lanes uniform(std::size_t index, Changes changes) {
    return add({.code = Code::uniform, .detail = index}, changes);
  }
  /// `how` is one of the four codes that read.
  Lanes read(Code how, Slot pointers) {
    return add({.code = how, .detail = static_cast<std::uint64_t>(pointers)}, Changes::every_bar);
  }
  /// Promises that no lane of `x` is below 0, so that magnitude() can leave it alone.
  Lanes not_negative(Lanes x);

  /// Use the functions below, which simplify first.
  Lanes operation(Code code, Lanes a, Lanes b, Lanes c);
  std::int32_t id_of(Lanes x) {
    return x.is_literal() ? add({.detail = bits_of(x.literal())}, Changes::between_tiles).id() : x.id();
  }
  Lanes lanes_of(std::int32_t id) {
    return vertices_[id].code == Code::literal ? Lanes(from_bits(vertices_[id].detail)) : Lanes(*this, id);
  }

 private:
  Lanes add(const Instruction& instruction, Changes changes);

  std::vector<Vertex> vertices_;
  std::map<Instruction, std::int32_t> known_;
  std::vector<Changes> slots_;
};

inline Lanes everywhere() { return mask_of(true); }
inline Lanes nowhere() { return mask_of(false); }

Lanes operator+(Lanes a, Lanes b);
Lanes operator-(Lanes a, Lanes b);
Lanes operator*(Lanes a, Lanes b);
Lanes operator/(Lanes a, Lanes b);
Lanes operator-(Lanes a);
Lanes magnitude(Lanes a);
Lanes square_root(Lanes a);
Lanes floor_of(Lanes a);
Lanes nearest_whole(Lanes a);
/// As std::min and std::max, which give `a` if either is NaN.
Lanes lesser(Lanes a, Lanes b);
Lanes greater(Lanes a, Lanes b);

// Masks. A comparison with NaN is false.
Lanes operator>(Lanes a, Lanes b);
Lanes operator>=(Lanes a, Lanes b);
inline Lanes operator<(Lanes a, Lanes b) { return b > a; }
inline Lanes operator<=(Lanes a, Lanes b) { return b >= a; }
Lanes equal(Lanes a, Lanes b);
/// Whether `word` has all the bits of `bits`.
Lanes has_bits(Lanes word, Lanes bits);
/// These work on numbers too: `mask & x` is x or 0, and `~mask | x` is x or NaN.
Lanes operator&(Lanes a, Lanes b);
Lanes operator|(Lanes a, Lanes b);
/// word | (mask & bits).
Lanes with_bits(Lanes word, Lanes mask, Lanes bits);
Lanes operator~(Lanes mask);
Lanes where(Lanes mask, Lanes set, Lanes clear);

}  // namespace hullspeed::lanes
