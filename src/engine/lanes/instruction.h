// The instructions of a lane program: straight-line arithmetic on vectors of doubles, one for each of four or
// eight independent lanes. A mask is a double with every bit set, which is also a NaN, or with none.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>

namespace hullspeed::lanes {

/// How programs are run.
enum class Target : std::uint8_t { interpreted, avx2, avx512 };

/// The lanes in a vector.
constexpr std::size_t width_of(Target target) { return target == Target::avx512 ? 8 : 4; }

/// The number of an array that holds one double, mask or pointer for each lane of a batch.
using Slot = std::int32_t;

enum class Code : std::uint8_t {
  literal,  ///< Instruction::detail has its bits.
  uniform,  ///< Batch::uniforms[detail], in every lane.
  load,     ///< Slot `detail`, as it was before the program ran.
  // These four read through the pointers in slot `detail`, moved on by Batch::offset.
  read_for_batch,       ///< Every lane of the batch has the same pointer.
  read_for_vector,      ///< Those of each vector have.
  read_for_batch_lane,  ///< Every vector has the same ones.
  read_for_lane,
  sqrt,
  floor,
  rint,
  add,
  subtract,
  multiply,
  divide,
  min,  ///< a < b ? a : b, and so b if either is NaN.
  max,  ///< a > b ? a : b.
  bit_and,
  bit_or,
  bit_xor,
  and_not,    ///< ~a & b.
  same_bits,  ///< A mask, as are the results of the next six.
  greater,
  not_greater,
  at_least,
  not_at_least,
  equal,
  not_equal,
  select,  ///< b where mask a is set, otherwise c.
  or_and,  ///< c | (a & b).
  store,   ///< Writes a to slot `detail`.
  report,  ///< Adds the vector to report `detail` if mask a is set in any lane.
};

inline bool commutes(Code code) {
  return code == Code::add || code == Code::multiply || code == Code::bit_and || code == Code::bit_or;
}

struct Instruction {
  Code code = Code::literal;
  std::int32_t a = -1, b = -1, c = -1;  ///< Earlier instructions.
  std::uint64_t detail = 0;

  std::array<std::int32_t, 3> operands() const { return {a, b, c}; }
  auto operator<=>(const Instruction&) const = default;
};

inline std::uint64_t bits_of(double x) { return std::bit_cast<std::uint64_t>(x); }
inline double from_bits(std::uint64_t bits) { return std::bit_cast<double>(bits); }
inline double mask_of(bool holds) { return from_bits(holds ? ~std::uint64_t{0} : 0); }

/// Two lanes, which every 64-bit processor holds in one register. GCC and Clang both have this extension.
using Pair = double __attribute__((vector_size(16)));

/// An instruction from `sqrt` to `or_and`.
[[gnu::always_inline]] inline Pair evaluate(Code code, Pair a, Pair b, Pair c) {
  using Bits = decltype(a < b);
  const auto pair = [](Bits bits) { return std::bit_cast<Pair>(bits); };
  const auto x = std::bit_cast<Bits>(a), y = std::bit_cast<Bits>(b), z = std::bit_cast<Bits>(c);
  const auto select = [&](Bits mask, Bits set, Bits clear) { return pair((mask & set) | (~mask & clear)); };
  switch (code) {
    case Code::sqrt: return Pair{std::sqrt(a[0]), std::sqrt(a[1])};
    case Code::floor: return Pair{std::floor(a[0]), std::floor(a[1])};
    case Code::rint: return Pair{std::rint(a[0]), std::rint(a[1])};
    case Code::add: return a + b;
    case Code::subtract: return a - b;
    case Code::multiply: return a * b;
    case Code::divide: return a / b;
    case Code::min: return select(a < b, x, y);
    case Code::max: return select(a > b, x, y);
    case Code::bit_and: return pair(x & y);
    case Code::bit_or: return pair(x | y);
    case Code::bit_xor: return pair(x ^ y);
    case Code::and_not: return pair(~x & y);
    case Code::same_bits: return pair(x == y);
    case Code::greater: return pair(a > b);
    case Code::not_greater: return pair(~(a > b));
    case Code::at_least: return pair(a >= b);
    case Code::not_at_least: return pair(~(a >= b));
    case Code::equal: return pair(a == b);
    case Code::not_equal: return pair(a != b);
    case Code::or_and: return pair(z | (x & y));
    default: return select(x, y, z);
  }
}

}  // namespace hullspeed::lanes
