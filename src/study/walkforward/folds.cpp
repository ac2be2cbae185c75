#include "study/walkforward/folds.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <limits>

#include "data/time/span.h"
#include "hullspeed/data.h"

namespace hullspeed {
namespace {

constexpr std::size_t most_folds = 5000;
constexpr std::string_view months_hint = "In a span, m is minutes: six months are about 182d.";

/// Exactly one of the two is positive.
struct FoldSpan {
  std::size_t bars = 0;
  Time time = 0;
};

FoldSpan read_fold_span(std::string_view purpose, const std::string& text, const Bars& bars) {
  const std::string advice =
      fmt::format("The {} span is a number of bars, such as 500, or a time, such as 90d. '{}' is neither.",
                  purpose, text);
  FoldSpan span;
  if (text.find_first_not_of("0123456789-.,") == std::string::npos) {
    const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), span.bars);
    if (fault != std::errc() || end != text.data() + text.size() || span.bars == 0) throw Error(advice);
    return span;
  }
  try {
    span.time = data::parse_span(text);
  } catch (const Error& error) {
    throw Error(advice + " " + error.what());
  }
  if (bars.times.empty()) {
    throw Error(fmt::format("The data has no times, so give the {} span as a number of bars, not '{}'.",
                            purpose, text));
  }
  const auto fits = [&](Time bar, Time next) { return next - span.time <= bar; };
  if (bars.count > 1 && std::ranges::adjacent_find(bars.times, fits) == bars.times.end()) {
    throw Error(fmt::format("The {} span, {}, is shorter than a bar. {}", purpose, text, months_hint));
  }
  return span;
}

}  // namespace

std::vector<Fold> study::lay_folds(const Bars& bars, Range range, const WalkForwardOptions& options) {
  const FoldSpan train = read_fold_span("training", options.train, bars);
  const FoldSpan test = read_fold_span("test", options.test, bars);
  const bool timed = train.time > 0 || test.time > 0;
  if (timed && bars.times[range.begin] < 0 &&
      bars.times[range.end - 1] > bars.times[range.begin] + std::numeric_limits<Time>::max()) {
    throw Error(
        "The bars span more than 292 years, which is the limit for training and test spans given as times. "
        "Give both as numbers of bars, or trade fewer years with --from and --to.");
  }
  // Times are measured from the range's first bar, and compared before they are added, so nothing overflows.
  const auto time_of = [&](std::size_t bar) { return bars.times[bar] - bars.times[range.begin]; };
  const auto first_bar_from = [&](Time time) -> std::size_t {
    if (time > time_of(range.end - 1)) return range.end;
    return std::ranges::lower_bound(bars.times, bars.times[range.begin] + std::max<Time>(time, 0)) -
           bars.times.begin();
  };

  const std::size_t count = range.end - range.begin;
  const std::size_t first =
      train.bars > 0 ? range.begin + std::min(train.bars, count) : first_bar_from(train.time);
  if (first == range.end) {
    throw Error(
        fmt::format("The training span, {}, takes all {} bars and leaves none to test on. Shorten it.",
                    options.train, count));
  }

  std::vector<Fold> folds;
  for (std::size_t begin = first; begin < range.end; begin = folds.back().test.end) {
    if (folds.size() == most_folds) {
      throw Error(fmt::format("A test span of {} makes more than {} folds. Lengthen it. {}", options.test,
                              most_folds, test.time > 0 ? months_hint : "A bare number counts bars."));
    }
    Fold fold{.train = {range.begin, begin}, .test = {begin, begin + std::min(test.bars, range.end - begin)}};
    Time start = timed ? time_of(begin) : 0;
    if (test.time > 0) {
      // Test spans keep to their timetable across weekends and gaps.
      start -= (start - (train.time > 0 ? train.time : time_of(first))) % test.time;
      fold.test.end =
          test.time > time_of(range.end - 1) - start ? range.end : first_bar_from(start + test.time);
    }
    if (!options.anchored)
      fold.train.begin = train.bars > 0 ? begin - train.bars : first_bar_from(start - train.time);
    folds.push_back(fold);
  }
  return folds;
}

StudyOptions narrowed_to(Range range, const Bars& bars, StudyOptions options) {
  const auto bound = [&](std::size_t bar) {
    return bars.times.empty() ? std::to_string(bar) : format_time(bars.times[bar]);
  };
  options.from = bound(range.begin);
  options.to = range.end < bars.count ? bound(range.end) : "";
  return options;
}

}  // namespace hullspeed
