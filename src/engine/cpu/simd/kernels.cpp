#include "engine/cpu/simd/kernels.h"

#include <bit>
#include <cstring>
#include <utility>

#include "engine/cpu/portfolio/step_block.h"
#include "engine/cpu/simd/portfolios.h"
#include "engine/cpu/words.h"
#include "hullspeed/error.h"
#include "trading/broker.h"

// The kernels keep vectors in arrays, which SVE's and RISC-V's sizeless types forbid. Arm runs on NEON.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/cpu/simd/kernels.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// This file is compiled once for each target, so the files below have no include guards.
HWY_BEFORE_NAMESPACE();
namespace hullspeed::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using D = hn::CappedTag<double, max_lanes>;
using V = hn::Vec<D>;
using Words = hn::Vec<hn::RebindToUnsigned<D>>;
constexpr D d;
constexpr hn::RebindToUnsigned<D> dw;
constexpr std::size_t lanes = hn::MaxLanes(d);

// clang-format off
#include "engine/cpu/simd/transpose-inl.h"
#include "engine/cpu/simd/exact-inl.h"
#include "engine/cpu/simd/windows-inl.h"
#include "engine/cpu/simd/direct_windows-inl.h"
#include "engine/cpu/simd/recursive-inl.h"
#include "engine/cpu/simd/striped-inl.h"
#include "engine/cpu/simd/signals-inl.h"
#include "engine/cpu/simd/events-inl.h"
#include "engine/cpu/simd/accounts-inl.h"
#include "engine/cpu/simd/portfolio_accounts-inl.h"
#include "engine/cpu/simd/slots-inl.h"
#include "engine/cpu/simd/weights-inl.h"
// clang-format on

Kernels table() {
  return {hwy::TargetName(HWY_TARGET),
          lanes,
          load,
          arithmetic,
          choose,
          join_parts,
          finish_window,
          weighted_sums,
          mean_deviations,
          ranks,
          value_when,
          smooth,
          compare_with_smoothed,
          compare_exactly,
          extent,
          stripe,
          scan,
          combine,
          variance,
          compare,
          quantize,
          compare_quantized,
          join_conditions,
          orders,
          latch,
          exclude,
          changes,
          first_reaching,
          first_reaching_trailing,
          widen_extremes,
          book,
          end_days,
          slot_lanes,
          weight_lanes};
}

}  // namespace hullspeed::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hullspeed::cpu {
namespace {

/// Chooses from Highway's own list, so that forcing a target changes no global state.
std::vector<Kernels> usable_kernels() {
  using Table = Kernels (*)();
  const Table tables[] = {HWY_CHOOSE_TARGET_LIST(table)};
  const std::int64_t supported = hwy::SupportedTargets();
  std::vector<Kernels> usable;
  int bit = HWY_HIGHEST_TARGET_BIT + 1 - HWY_MAX_DYNAMIC_TARGETS;
  for (const Table make : tables) {
    if (make && (supported >> bit & 1)) usable.push_back(make());
    ++bit;
  }
  const Kernels fallback = (HWY_CHOOSE_FALLBACK(table))();
  if (usable.empty() || std::string_view(usable.back().name) != fallback.name) usable.push_back(fallback);
  return usable;
}

/// Asking the processor what it supports is slow in a virtual machine.
const std::vector<Kernels>& machine_kernels() {
  static const std::vector<Kernels> kernels = usable_kernels();
  return kernels;
}

}  // namespace

std::vector<std::string> kernel_targets() {
  std::vector<std::string> names;
  for (const Kernels& kernels : machine_kernels()) names.emplace_back(kernels.name);
  return names;
}

Kernels kernels_for(std::string_view target) {
  std::string names;
  for (const Kernels& kernels : machine_kernels()) {
    if (target.empty() || target == kernels.name) return kernels;
    names += (names.empty() ? "" : ", ") + std::string(kernels.name);
  }
  throw Error("This machine has no instruction set '" + std::string(target) + "'. It has " + names + ".");
}

}  // namespace hullspeed::cpu
#endif
