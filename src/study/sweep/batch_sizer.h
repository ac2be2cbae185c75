// How many combinations a sweep runs between two saves of its checkpoint.
#pragma once

#include <cstdint>

namespace hullspeed::study {

/// Sizes each batch from the time that the last one took. An interrupted sweep loses the batch in hand, so
/// batches should be short. But every batch computes its shared series again, so they should not be tiny.
class BatchSizer {
 public:
  static constexpr double seconds_between_saves = 4;

  /// The first batch has `least` combinations, since nothing is known yet of what they cost.
  BatchSizer(std::uint64_t least, std::uint64_t most);

  /// The number of combinations for the next batch.
  std::uint64_t size() const { return size_; }
  /// Takes the measured time of a batch.
  void record(std::uint64_t combinations, double seconds);

 private:
  std::uint64_t least_;
  std::uint64_t most_;
  std::uint64_t size_;
  double overhead_ = 0;  ///< An upper bound on the seconds that a batch takes however small it is.
};

}  // namespace hullspeed::study
