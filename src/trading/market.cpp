#include "trading/market.h"

#include <algorithm>

namespace hullspeed {

const Candles& Market::candles() const {
  const std::scoped_lock lock(mutex_);
  if (!candles_.open.empty()) return candles_;
  const auto column = [&](const char* name) { return bars_.find(name) ? bars_.values(name) : close_; };
  const auto open = column("open"), high = column("high"), low = column("low");
  const bool has_open = bars_.find("open") != nullptr;
  for (auto* prices : {&candles_.open, &candles_.high, &candles_.low}) prices->resize(bars_.count);
  for (std::size_t bar = 0; bar < bars_.count; ++bar) {
    const double top = candles_.high[bar] = std::max(high[bar], std::max(open[bar], close_[bar]));
    const double bottom = candles_.low[bar] = std::min(low[bar], std::min(open[bar], close_[bar]));
    candles_.open[bar] = has_open || bar == 0 ? open[bar] : std::clamp(close_[bar - 1], bottom, top);
  }
  return candles_;
}

const data::Days& Market::days() const {
  const std::scoped_lock lock(mutex_);
  if (days_.last_bar.empty()) days_ = data::days_of(bars_);
  return days_;
}

}  // namespace hullspeed
