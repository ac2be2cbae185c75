#include "study/search/sampler.h"

#include <algorithm>
#include <boost/random/sobol.hpp>
#include <random>

namespace hullspeed::study {
namespace {

/// Takes the bits as a fraction of one.
std::uint32_t place_of(std::uint64_t bits, std::uint32_t length) { return (bits >> 32) * length >> 32; }

}  // namespace

Sampler random_sampler(const std::vector<std::uint32_t>& lengths, std::uint64_t seed) {
  return [lengths, random = std::mt19937_64(seed)]() mutable {
    Point point;
    for (const std::uint32_t length : lengths) point.push_back(place_of(random(), length));
    return point;
  };
}

Sampler sobol_sampler(const std::vector<std::uint32_t>& lengths, std::uint64_t seed) {
  // Flipping the same bits of every point gives each seed its own sequence, and keeps it as even.
  std::mt19937_64 random(seed);
  std::vector<std::uint64_t> flips(lengths.size());
  std::ranges::generate(flips, std::ref(random));
  // The first dimensions are the most even, so fixed parameters take none.
  const auto swept = std::ranges::count_if(lengths, [](std::uint32_t length) { return length > 1; });
  return [lengths, flips, sobol = boost::random::sobol(std::max<std::size_t>(swept, 1))]() mutable {
    Point point(lengths.size());
    for (std::size_t i = 0; i < lengths.size(); ++i) {
      if (lengths[i] > 1) point[i] = place_of(sobol() ^ flips[i], lengths[i]);
    }
    return point;
  };
}

}  // namespace hullspeed::study
