#include <hullspeed/hullspeed.h>
#include <iostream>

int main() {
  const auto strategy = hullspeed::Strategy::parse("param n = 10..200\nlong = close > sma(close, n)");
  const hullspeed::Bars bars = hullspeed::synth();  // Or hullspeed::read_bars({"prices.csv"}).
  hullspeed::SweepOptions options;
  options.top = 5;
  std::cout << hullspeed::to_text(hullspeed::sweep(strategy, bars, options).rows);
}
