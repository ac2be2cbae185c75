// The jobs that trade each fold's choice over its test span.
#pragma once

#include <functional>
#include <span>

#include "hullspeed/walkforward.h"

namespace hullspeed::study {

/// One choice on a slice of the bars, with a range for each of some folds that made it.
struct TestJob {
  Job job;
  std::size_t first_bar;  ///< Of the slice.
  std::span<const std::size_t> folds;
};

/// Covers the folds that have a choice. `run` is called on several threads at once.
void for_each_test_job(const Strategy& strategy, const Bars& bars, std::span<const Fold> folds,
                       const StudyOptions& options, const std::function<void(const TestJob&)>& run);

}  // namespace hullspeed::study
