// Turns a lane program into AVX2 or AVX-512 instructions, with Xbyak as the assembler.
#include "engine/lanes/program.h"

#if defined(__x86_64__)
#include <xbyak/xbyak.h>

#include <algorithm>
#include <memory>
#include <numeric>
#include <optional>
#include <utility>

namespace hullspeed::lanes {
namespace {

using Xbyak::Ymm;

struct alignas(64) Vector {
  std::array<double, width_of(Target::avx512)> lanes;
};

/// The function has the System V calling convention, and the arguments of a Runner.
class Assembler : public Xbyak::CodeGenerator {
 public:
  explicit Assembler(const Schedule& schedule)
      : CodeGenerator(most_bytes_each * (schedule.instructions.size() + 4), Xbyak::DontSetProtectRWE),
        steps_(schedule.instructions),
        uniform_steps_(schedule.uniform),
        stride_bytes_(schedule.stride * sizeof(double)),
        is_wide_(schedule.target == Target::avx512),
        width_(width_of(schedule.target)),
        registers_(is_wide_ ? 32 : 15),
        values_(steps_.size()),
        memory_(steps_.size()) {
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      for (const std::int32_t operand : steps_[i].operands()) {
        if (operand >= 0) values_[operand].readers.push_back(i);
      }
    }
    holders_.fill(-1);
    nop(lead_bytes);
    begin_function();
    for (now_ = 0; now_ < schedule.uniform; ++now_) emit();
    for (int number = 0; number < registers_; ++number) vacate(number);
    pin_uniform_values();

    Xbyak::Label next_vector;
    align(32);
    L(next_vector);
    tzcnt(vector_, remaining_);
    shl(vector_, std::countr_zero(width_ * sizeof(double)));
    add(vector_, slots_);
    blsi(vector_bit_, remaining_);
    for (; now_ < steps_.size(); ++now_) emit();
    blsr(remaining_, remaining_);
    jnz(next_vector, T_NEAR);
    end_function();
    setProtectModeRE();
  }

  using Function = Reports (*)(const Batch*, VectorSet);
  Function function() { return reinterpret_cast<Function>(getCode<std::uint8_t*>() + lead_bytes); }

 private:
  /// UndefinedBehaviorSanitizer looks for a function's type just before its first instruction.
  static constexpr std::size_t lead_bytes = 32;
  static constexpr std::size_t most_bytes_each = 256;

  /// Where an instruction's result is.
  struct Place {
    int number = -1;                    // Its register, if any.
    std::optional<Xbyak::RegExp> home;  // A copy in memory, if any.
    std::vector<std::size_t> readers;
    std::size_t read_so_far = 0;

    bool is_needed() const { return read_so_far < readers.size(); }
  };

  /// A Zmm is a kind of Ymm, and keeps its width when it is copied as one.
  Ymm vector_register(int number) const { return is_wide_ ? Ymm(Xbyak::Zmm(number)) : Ymm(number); }

  void begin_function() {
    // Mask register i picks lane i. Register 0 cannot pick, and takes the results of comparisons.
    const bool gathers = std::ranges::any_of(steps_, [](const Instruction& step) {
      return step.code == Code::read_for_batch_lane || step.code == Code::read_for_lane;
    });
    for (std::size_t lane = 1; is_wide_ && gathers && lane < width_; ++lane) {
      mov(eax, 1 << lane);
      kmovw(Xbyak::Opmask(static_cast<int>(lane)), eax);
    }
    push(rbx);
    push(rbp);
    mov(remaining_, rsi);
    for (const Xbyak::Reg64& report : reports_) xor_(report, report);
    mov(slots_, ptr[rdi + offsetof(Batch, slots)]);
    mov(uniforms_, ptr[rdi + offsetof(Batch, uniforms)]);
    mov(offset_, ptr[rdi + offsetof(Batch, offset)]);
    mov(own_memory_, reinterpret_cast<std::uintptr_t>(memory_.data()));
  }

  void end_function() {
    mov(rax, reports_[0]);
    mov(rdx, reports_[1]);
    pop(rbp);
    pop(rbx);
    vzeroupper();
    ret();
  }

  /// Loads limit the loop as much as arithmetic does. So the registers that it can spare hold, throughout,
  /// the uniform values that it reads most.
  void pin_uniform_values() {
    int needed = 0, live = 0;
    std::vector<int> ending(steps_.size());
    for (std::size_t i = now_; i < steps_.size(); ++i) {
      live -= ending[i];
      if (values_[i].readers.empty() || steps_[i].code == Code::load) continue;
      needed = std::max(needed, ++live);
      ++ending[values_[i].readers.back()];
    }
    const auto reads_left = [&](std::size_t id) {
      return values_[id].readers.size() - values_[id].read_so_far;
    };
    std::vector<std::size_t> uniform(now_);
    std::iota(uniform.begin(), uniform.end(), 0);
    std::ranges::stable_sort(uniform, std::greater(), reads_left);
    for (const std::size_t id : uniform) {
      if (unpinned_ <= std::max(needed + 1, 5) || reads_left(id) == 0) break;
      values_[id].number = --unpinned_;
      vmovapd(vector_register(unpinned_), ptr[*values_[id].home]);
    }
  }

  Xbyak::RegExp slot(std::uint64_t number) const { return vector_ + number * stride_bytes_; }
  Xbyak::RegExp new_home() { return own_memory_ + homes_++ * sizeof(Vector); }

  /// Empties a register, first saving its value if that is needed and is nowhere else.
  void vacate(int number) {
    if (holders_[number] < 0) return;
    Place& value = values_[std::exchange(holders_[number], -1)];
    value.number = -1;
    if (!value.is_needed() || value.home) return;
    value.home = new_home();
    vmovapd(ptr[*value.home], vector_register(number));
  }

  /// A free register, or else the one whose value is needed latest.
  Ymm take_register(std::int32_t id) {
    const auto next_read = [&](std::int32_t holder) {
      if (holder < 0 || !values_[holder].is_needed()) return 2 * steps_.size();
      const Place& value = values_[holder];
      const std::size_t next = value.readers[value.read_so_far];
      return value.home && next > now_ + 2 ? next + steps_.size() / 2 : next;  // It needs no saving.
    };
    const auto number = static_cast<int>(
        std::ranges::max_element(holders_.begin(), holders_.begin() + unpinned_, {}, next_read) -
        holders_.begin());
    vacate(number);
    holders_[number] = id;
    values_[id].number = number;
    return vector_register(number);
  }

  Ymm in_register(std::int32_t id) {
    const Place& value = values_[id];
    if (value.number < 0) vmovupd(take_register(id), ptr[*value.home]);
    return vector_register(value.number);
  }

  /// The register for the present instruction's result, which may be that of an operand read for the last
  /// time.
  Ymm result() {
    for (const std::int32_t operand : steps_[now_].operands()) {
      if (operand >= 0) ++values_[operand].read_so_far;
    }
    return take_register(static_cast<std::int32_t>(now_));
  }

  void emit() {
    const Instruction& step = steps_[now_];
    switch (step.code) {
      case Code::literal:
        memory_[homes_].lanes.fill(from_bits(step.detail));
        values_[now_].home = new_home();
        return;
      case Code::uniform: return vbroadcastsd(result(), ptr[uniforms_ + step.detail * sizeof(double)]);
      case Code::load:
        values_[now_].home = slot(step.detail);
        loaded_[step.detail] = static_cast<std::int32_t>(now_);
        return;
      case Code::read_for_batch:
      case Code::read_for_vector:
      case Code::read_for_batch_lane:
      case Code::read_for_lane: return read(step);
      case Code::store: return store(step);
      case Code::report: return report(step);
      default: return compute(step);
    }
  }

  void read(const Instruction& step) {
    const Xbyak::RegExp pointers =
        now_ < uniform_steps_ ? slots_ + step.detail * stride_bytes_ : slot(step.detail);
    const auto number_for = [&](std::size_t lane) {
      mov(rcx, ptr[pointers + lane * sizeof(double)]);
      return ptr[rcx + offset_ * sizeof(double)];
    };
    const Ymm out = result();
    vbroadcastsd(out, number_for(0));
    for (std::size_t lane = 1; lane < width_ && step.code >= Code::read_for_batch_lane; ++lane) {
      if (is_wide_) {
        vbroadcastsd(out | Xbyak::Opmask(static_cast<int>(lane)), number_for(lane));
      } else {
        vbroadcastsd(ymm15, number_for(lane));
        vblendpd(out, out, ymm15, 1 << lane);
      }
    }
  }

  void store(const Instruction& step) {
    if (const auto old = loaded_.find(step.detail);
        old != loaded_.end() && values_[old->second].is_needed()) {
      in_register(old->second);
      values_[old->second].home.reset();
      loaded_.erase(old);
    }
    vmovupd(ptr[slot(step.detail)], in_register(step.a));
    ++values_[step.a].read_so_far;
  }

  void report(const Instruction& step) {
    const Ymm mask = in_register(step.a);
    ++values_[step.a].read_so_far;
    lea(rcx, ptr[reports_[step.detail] + vector_bit_]);
    if (is_wide_) {
      vpmovq2m(k0, mask);
      kortestb(k0, k0);
    } else {
      vtestpd(mask, mask);
    }
    cmovnz(reports_[step.detail], rcx);
  }

  void compute(const Instruction& step) {
    // One operand may be read straight from memory: the last, or for `select` the one for a set mask.
    std::int32_t first = step.a, flexible = step.b < 0 ? step.a : step.b;
    if (commutes(step.code) && values_[first].number < 0) std::swap(first, flexible);
    const Ymm a = in_register(first), c = step.c < 0 ? a : in_register(step.c);
    const Place& other = values_[flexible];
    const bool is_read_again_soon =
        other.read_so_far + 1 < other.readers.size() && other.readers[other.read_so_far + 1] < now_ + 8;
    if (other.number >= 0 || is_read_again_soon) {
      const Ymm b = in_register(flexible);
      return operate(step.code, result(), a, b, c);
    }
    const Xbyak::Address b = ptr[*other.home];
    operate(step.code, result(), a, b, c);
  }

  void operate(Code code, const Ymm& out, const Ymm& a, const Xbyak::Operand& b, const Ymm& c) {
    constexpr int to_nearest = 8, downwards = 9;
    switch (code) {
      case Code::sqrt: return vsqrtpd(out, a);
      case Code::floor: return round(out, a, downwards);
      case Code::rint: return round(out, a, to_nearest);
      case Code::add: return vaddpd(out, a, b);
      case Code::subtract: return vsubpd(out, a, b);
      case Code::multiply: return vmulpd(out, a, b);
      case Code::divide: return vdivpd(out, a, b);
      case Code::min: return vminpd(out, a, b);
      case Code::max: return vmaxpd(out, a, b);
      case Code::bit_and: return vandpd(out, a, b);
      case Code::bit_or: return vorpd(out, a, b);
      case Code::bit_xor: return vxorpd(out, a, b);
      case Code::and_not: return vandnpd(out, a, b);
      case Code::same_bits:
        if (!is_wide_) return vpcmpeqq(out, a, b);
        vpcmpeqq(k0, a, b);
        return vpmovm2q(out, k0);
      // The numbers are those of the quiet predicates GT_OQ, NGT_UQ, GE_OQ, NGE_UQ, EQ_OQ and NEQ_UQ.
      case Code::greater: return compare(out, a, b, 0x1E);
      case Code::not_greater: return compare(out, a, b, 0x1A);
      case Code::at_least: return compare(out, a, b, 0x1D);
      case Code::not_at_least: return compare(out, a, b, 0x19);
      case Code::equal: return compare(out, a, b, 0x00);
      case Code::not_equal: return compare(out, a, b, 0x04);
      case Code::or_and: return or_and(out, a, b, c);
      default: return select(out, a, b, c);
    }
  }

  void round(const Ymm& out, const Ymm& a, std::uint8_t way) {
    is_wide_ ? vrndscalepd(out, a, way) : vroundpd(out, a, way);
  }

  void compare(const Ymm& out, const Ymm& a, const Xbyak::Operand& b, std::uint8_t predicate) {
    if (!is_wide_) return vcmppd(out, a, b, predicate);
    vcmppd(k0, a, b, predicate);
    vpmovm2q(out, k0);
  }

  void select(const Ymm& out, const Ymm& mask, const Xbyak::Operand& set, const Ymm& clear) {
    if (!is_wide_) return vblendvpd(out, clear, set, mask);
    bit_logic(out, mask, set, clear, [](int a, int b, int c) { return (a & b) | (~a & c); });
  }

  void or_and(const Ymm& out, const Ymm& mask, const Xbyak::Operand& bits, const Ymm& old) {
    if (is_wide_) return bit_logic(out, mask, bits, old, [](int a, int b, int c) { return c | (a & b); });
    vandpd(ymm15, mask, bits);
    vorpd(out, old, ymm15);
  }

  /// vpternlogq overwrites its first operand, and takes the formula as its result for these three bytes.
  void bit_logic(const Ymm& out, const Ymm& a, const Xbyak::Operand& b, const Ymm& c,
                 int (*formula)(int, int, int)) {
    constexpr int first = 0xF0, second = 0xCC, third = 0xAA;
    if (out == c) return vpternlogq(out, a, b, formula(second, third, first));
    if (!b.isMEM() && out.getIdx() == b.getIdx()) return vpternlogq(out, a, c, formula(second, first, third));
    if (out != a) vmovapd(out, a);
    vpternlogq(out, c, b, formula(first, third, second));
  }

  const Xbyak::Reg64 slots_ = rax, vector_ = rsi, uniforms_ = rdx, own_memory_ = rbx;
  const Xbyak::Reg64 remaining_ = r10, vector_bit_ = rbp, offset_ = r9;
  const std::array<Xbyak::Reg64, 2> reports_{r8, r11};

  std::vector<Instruction> steps_;
  std::size_t uniform_steps_;
  std::size_t stride_bytes_;
  bool is_wide_;
  std::size_t width_;
  int registers_;  // AVX2 keeps the last of its 16 for gathering.
  std::size_t now_ = 0;
  std::vector<Place> values_;                     // For each instruction.
  std::array<std::int32_t, 32> holders_{};        // For each register, the value in it, or -1.
  std::map<std::uint64_t, std::int32_t> loaded_;  // By slot, the value whose home it is.
  std::vector<Vector> memory_;  // Literals, uniform values, and those that found no register.
  std::size_t homes_ = 0;
  int unpinned_ = registers_;
};

}  // namespace

Runner machine_code_for(const Schedule& schedule) {
  try {
    const auto code = std::make_shared<Assembler>(schedule);
    return [code, function = code->function()](const Batch& batch, VectorSet vectors) {
      return function(&batch, vectors);
    };
  } catch (const Xbyak::Error& error) {
    if (static_cast<int>(error) == Xbyak::ERR_CANT_PROTECT ||
        static_cast<int>(error) == Xbyak::ERR_OFFSET_IS_TOO_BIG)
      return {};
    throw;
  }
}

}  // namespace hullspeed::lanes
#else
hullspeed::lanes::Runner hullspeed::lanes::machine_code_for(const Schedule&) { return {}; }
#endif
