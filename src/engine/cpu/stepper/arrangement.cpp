// A fill costs the same for a vector as for one lane, so lanes should trade on the same bars. Those that
// differ only in when they enter mostly do. And a series is read fastest if a whole batch reads the same one.
#include "engine/cpu/stepper/arrangement.h"

#include <algorithm>
#include <optional>

namespace hullspeed::cpu {
namespace {

using Places = std::vector<std::size_t>;

/// A batch smaller than this spends too much on each bar's fixed costs.
constexpr std::size_t least_lanes = 48;

std::strong_ordering compare(const Member& a, const Member& b, const Places& places) {
  for (const std::size_t place : places) {
    if (a.nodes[place] != b.nodes[place]) return a.nodes[place] <=> b.nodes[place];
  }
  return std::strong_ordering::equal;
}

void pad(std::vector<Member>& members, std::size_t width) {
  while (members.size() % width != 0) {
    members.push_back(members.back());
    members.back().is_padding = true;
  }
}

/// Sorts the members by both lists. Returns them with padding, so that those of a vector agree on the first
/// list, unless that takes too many lanes.
std::optional<std::vector<Member>> in_vectors(std::vector<Member>& members, const Places& same,
                                              const Places& near, std::size_t width,
                                              std::size_t lanes_for_each_spare) {
  std::ranges::stable_sort(members, [&](const Member& a, const Member& b) {
    const auto first = compare(a, b, same);
    return std::is_neq(first) ? std::is_lt(first) : std::is_lt(compare(a, b, near));
  });
  std::vector<Member> padded;
  for (const Member& member : members) {
    if (!padded.empty() && std::is_neq(compare(padded.back(), member, same))) pad(padded, width);
    if (padded.size() > members.size() + members.size() / lanes_for_each_spare) return std::nullopt;
    padded.push_back(member);
  }
  pad(padded, width);
  return padded;
}

/// Sorts whole vectors by the series that they read at some places, and returns the lanes where those change.
std::vector<std::size_t> sort_vectors(std::vector<Member>& members, const Places& places, std::size_t width) {
  const auto order_of = [&](const Member* a, const Member* b) {
    return std::lexicographical_compare(a, a + width, b, b + width, [&](const Member& x, const Member& y) {
      return std::is_lt(compare(x, y, places));
    });
  };
  std::vector<Member*> vectors;
  for (std::size_t lane = 0; lane < members.size(); lane += width) vectors.push_back(&members[lane]);
  std::ranges::stable_sort(vectors, order_of);
  std::vector<Member> sorted;
  std::vector<std::size_t> changes;
  for (std::size_t i = 0; i < vectors.size(); ++i) {
    if (i > 0 && order_of(vectors[i - 1], vectors[i])) changes.push_back(sorted.size());
    sorted.insert(sorted.end(), vectors[i], vectors[i] + width);
  }
  members = std::move(sorted);
  return changes;
}

}  // namespace

lanes::Code Arrangement::way_to_read(std::size_t place) const {
  bool by_lane = false, by_vector = false;
  for (std::size_t batch = 0; batch + 1 < starts.size(); ++batch) {
    for (std::size_t lane = starts[batch]; lane < starts[batch + 1]; ++lane) {
      by_lane |= members[lane].nodes[place] != members[lane - lane % width].nodes[place];
      by_vector |= members[lane].nodes[place] != members[starts[batch] + lane % width].nodes[place];
    }
  }
  using enum lanes::Code;
  return by_lane     ? by_vector ? read_for_lane : read_for_batch_lane
         : by_vector ? read_for_vector
                     : read_for_batch;
}

Arrangement arrange(const Shape& shape, std::vector<Member> members,
                    const std::vector<bool>& only_for_entries, std::size_t most_lanes, std::size_t width) {
  Places series, constants, conditions, for_entries;
  for (std::size_t place = 0; place < shape.nodes.size(); ++place) {
    const ShapeNode& node = shape.nodes[place];
    if (node.kind == ShapeNode::Kind::constant) constants.push_back(place);
    if (node.kind != ShapeNode::Kind::input) continue;
    (node.condition ? conditions : series).push_back(place);
    if (!only_for_entries.empty() && only_for_entries[place]) for_entries.push_back(place);
  }
  Places not_series = constants, not_for_entries = series;
  not_series.insert(not_series.end(), conditions.begin(), conditions.end());
  not_for_entries.insert(not_for_entries.end(), not_series.begin(), not_series.end());
  std::erase_if(not_for_entries,
                [&](std::size_t place) { return std::ranges::count(for_entries, place) > 0; });

  std::optional<std::vector<Member>> padded;
  if (!for_entries.empty()) padded = in_vectors(members, not_for_entries, for_entries, width, 10);
  if (!padded) padded = in_vectors(members, series, not_series, width, 3);
  Arrangement made{width, padded ? std::move(*padded) : std::move(members)};
  pad(made.members, width);
  const std::size_t count = made.members.size();

  made.starts = {0, count};
  Places by_lane = series;
  std::erase_if(
      by_lane, [&](std::size_t place) { return made.way_to_read(place) < lanes::Code::read_for_batch_lane; });
  std::vector<std::size_t> ends = sort_vectors(made.members, by_lane.empty() ? series : by_lane, width);
  if (count < (ends.size() + 1) * least_lanes) ends.clear();
  ends.push_back(count);
  made.starts = {0};
  for (const std::size_t end : ends) {
    const std::size_t begin = made.starts.back(), vectors = (end - begin) / width;
    const std::size_t batches = (end - begin + most_lanes - 1) / most_lanes;
    for (std::size_t i = 1; i <= batches; ++i) made.starts.push_back(begin + vectors * i / batches * width);
  }
  return made;
}

}  // namespace hullspeed::cpu
