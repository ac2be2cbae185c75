#include "lang/constants.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "lang/size_limits.h"

namespace hullspeed::lang {

std::string spelling_of(double value) { return value == off ? "off" : fmt::format("{}", value); }

Constants::Constants(const Program& program, std::span<const TermId> wanted)
    : program_(program), values_(wanted.empty() ? 0 : std::ranges::max(wanted) + 1) {
  std::vector<bool> needed(values_.size());
  const auto need = [&](TermId id) {
    if (id != no_term) needed[id] = true;
  };
  std::ranges::for_each(wanted, need);
  for (auto id = static_cast<TermId>(needed.size()); id-- > 0;) {
    if (!needed[id]) continue;
    order_.push_back(id);
    std::ranges::for_each(program.reads(id), need);
  }
  std::ranges::reverse(order_);
}

void Constants::move_to(std::span<const double> combination) {
  const Constants& known = *this;
  for (const TermId id : order_) {
    const Term& term = program_.terms[id];
    switch (term.kind) {
      case Term::Kind::number: values_[id] = datum(term.number); break;
      case Term::Kind::parameter: values_[id] = parameter_value(combination[term.index]); break;
      case Term::Kind::operation:
        values_[id] = fold(term.op, known[term.a], known[term.b], known[term.c]);
        break;
      case Term::Kind::column:
      case Term::Kind::calendar:
      case Term::Kind::state:
      case Term::Kind::supplied:
      case Term::Kind::argument:
      case Term::Kind::window:
      case Term::Kind::lag:
      case Term::Kind::percent:
      case Term::Kind::pair:
      case Term::Kind::weight: values_[id] = known[term.a];
    }
  }
}

bool Constants::all_hold(std::span<const TermId> conditions) const {
  return std::ranges::all_of(conditions, [&](TermId id) { return as_condition(values_[id]).is_true(); });
}

Subgrid::Subgrid(const Strategy& strategy, std::uint64_t varied, std::span<const double> base)
    : strategy_(strategy), varied_(varied), base_(base.begin(), base.end()) {
  for (std::uint64_t bits = varied; bits != 0; bits &= bits - 1) {
    const std::uint64_t length = strategy.parameters()[std::countr_zero(bits)].values.size();
    size_ = size_ > max_grid_size / length ? max_grid_size : size_ * length;
  }
}

std::vector<double> Subgrid::combination_at(std::uint64_t point) const {
  std::vector<double> combination = base_;
  for (std::uint64_t bits = varied_; bits != 0; bits &= bits - 1) {
    const int index = std::countr_zero(bits);
    const std::vector<double>& values = strategy_.parameters()[index].values;
    combination[index] = values[point % values.size()];
    point /= values.size();
  }
  return combination;
}

std::vector<TermId> Subgrid::requirements() const {
  const Program& program = strategy_.program();
  std::vector<TermId> own = program.requirements;
  std::erase_if(own, [&](TermId id) { return (program.terms[id].parameters & ~varied_) != 0; });
  return own;
}

}  // namespace hullspeed::lang
