// Turns a study's options into an engine's job, checks its input, and reports its progress.
#pragma once

#include <cstdint>
#include <span>

#include "hullspeed/study.h"

namespace hullspeed::study {

/// A job over the options' range, with each metric once. Throws Error for options that make no sense.
Job job_for(const Strategy& strategy, const Bars& bars, const Combinations& combinations,
            std::span<const Metric> metrics, const StudyOptions& options);

/// Throws Error unless the combination has a finite value for each parameter and meets every `require`.
void check_combination(const Strategy& strategy, std::span<const double> combination);

/// The Error for a grid in which no combination meets every `require`.
Error nothing_allowed(const Strategy& strategy);

/// Reports a study's progress to its Monitor, counting the work that it skips: points that `require` leaves
/// out, or that a checkpoint already holds.
class Progress {
 public:
  /// Adds `runs` runs of one combination over the job's bars to the total.
  Progress(const Job& job, std::uint64_t runs);
  /// Says that so many of the runs are done. Throws Cancelled once that is asked for.
  void reach(std::uint64_t runs) const;

 private:
  Monitor* monitor_;
  std::uint64_t bars_;
  std::uint64_t start_ = 0;
};

}  // namespace hullspeed::study
