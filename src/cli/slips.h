// Notes on what is allowed, but is more often a mistake than meant.
#pragma once

#include "hullspeed/study.h"

namespace hullspeed::cli {

/// Notes swept parameters that change nothing, and stops or sizes that cannot work as they seem to.
void note_slips(const Strategy& strategy);

/// Watches a sweep's rows for a closed trade. Rows without the metric `trades` cannot tell.
class TradeWatch {
 public:
  void add(const ResultTable& rows);
  void note_if_none() const;

 private:
  bool counted_ = false;
  bool traded_ = false;
};

}  // namespace hullspeed::cli
