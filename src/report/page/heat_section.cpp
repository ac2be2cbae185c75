#include <algorithm>

#include "report/page/sections.h"
#include "table/column_of.h"

namespace hullspeed::report {

PageJson heat_section(const Landscape& landscape) {
  PageJson heat{{"ranked_by", name_of(landscape.rule.metric)}};
  for (const Metric metric : landscape.metrics) {
    heat["metrics"].push_back({{"name", name_of(metric)},
                               {"smallest_first", ranks_ahead(metric, 0, 1)},
                               {"neutral", neutral_score(metric)},
                               {"may_be_negative", may_be_negative(metric)}});
  }
  for (const HeatAxis& axis : landscape.maps.back().axes) {
    const Parameter& parameter = landscape.strategy.parameters()[axis.parameter];
    heat["parameters"].push_back(
        {{"place", axis.parameter}, {"name", parameter.name}, {"labels", parameter.labels}});
  }
  for (const HeatMap& map : landscape.maps) {
    PageJson& json = heat["maps"].emplace_back();
    for (const auto& [parameter, lows, highs] : map.axes)
      json["axes"].push_back(
          {{"place", parameter}, {"lows", page_parameters(lows)}, {"highs", page_parameters(highs)}});
    for (const std::vector<HeatCell>& cells : map.cells) {
      PageJson& scores =
          json["scores"].emplace_back(PageJson{{"best", packed(column_of(cells, &HeatCell::best))}});
      if (std::ranges::max(cells, {}, &HeatCell::count).count <= 1) continue;
      scores["mean"] = packed(column_of(cells, &HeatCell::mean));
      scores["count"] = packed_wholes(column_of(cells, &HeatCell::count));
    }
  }
  return heat;
}

}  // namespace hullspeed::report
