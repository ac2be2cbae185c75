#include "engine/cpu/trading/trader.h"

namespace hullspeed::cpu {

void Causes::declare_inputs(Program& program) const {
  program.use(rules_);
  for (ExitFinder* finder : levels_) {
    program.use(finder);
    if (finder) program.use(finder->distance().array);
  }
}

void Causes::find(const Tile& tile, OpenTrade trade) const {
  const Bar last = rules_->find(tile, trade, {}, 0).bar();
  for (const Level level : {fixed, trailing, target}) {
    if (levels_[level]) levels_[level]->find(tile, trade, carried_[level], last);
  }
}

bool Causes::trails_nearer(const Tile& tile, OpenTrade trade) const {
  if (!levels_[fixed]) return false;
  const double direction = -sign_of(trade.side());
  const auto price_of = [&](Level level) {
    const ExitFinder& finder = *levels_[level];
    return level_at(finder.found().of(trade).anchor, finder.distance_of(tile, trade, carried_[level]),
                    direction);
  };
  return !reaches(price_of(trailing), price_of(fixed), direction);
}

void Causes::carry(const Tile& tile, OpenTrade trade) {
  for (const Level level : {fixed, trailing, target}) {
    if (const ExitFinder* finder = levels_[level]) {
      carried_[level] = {finder->distance_of(tile, trade, carried_[level]), finder->found().of(trade).anchor};
    }
  }
}

}  // namespace hullspeed::cpu
