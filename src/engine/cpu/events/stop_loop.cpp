#include "engine/cpu/events/stop_loop.h"

namespace hullspeed::cpu {

void ExitCauses::declare_inputs(StepList& steps) const {
  steps.use(rules_);
  for (ExitFinder* finder : levels_) {
    steps.use(finder);
    if (finder) finder->declare_inputs(steps);
  }
}

void ExitCauses::find(const Tile& tile, EntrySignal trade) const {
  rules_->find(tile, trade, {});
  for (const Level level : {fixed, trailing, target}) {
    if (levels_[level]) levels_[level]->find(tile, trade, carried_[level]);
  }
}

bool ExitCauses::trails_nearer(EntrySignal trade) const {
  if (!levels_[fixed]) return false;
  const double direction = -sign_of(trade.side());
  const auto price_of = [&](Level level) {
    const ExitFinder& finder = *levels_[level];
    return trading::level_at(finder.found().of(trade).anchor, finder.distance_of(trade, carried_[level]),
                             direction);
  };
  return !trading::reaches(price_of(trailing), price_of(fixed), direction);
}

void ExitCauses::carry(EntrySignal trade) {
  for (const Level level : {fixed, trailing, target}) {
    if (const ExitFinder* finder = levels_[level]) {
      carried_[level] = {finder->distance_of(trade, carried_[level]), finder->found().of(trade).anchor};
    }
  }
}

}  // namespace hullspeed::cpu
