#include "engine/cpu/stepper/order_compiler.h"

#include "engine/cpu/stepper/order_batch.h"
#include "engine/cpu/stepper/script_batch.h"

namespace hullspeed::cpu {
namespace {

template <class Batch, class Group>
void add_batches(Group& group, const OrderJob& job, SeriesCompiler& series, StepList& steps) {
  for (std::size_t index = 0; index < group.batches(); ++index) {
    for (std::size_t range = 0; range < job.job.ranges.size(); ++range) {
      Batch* batch = steps.make<Batch>(group, index, job, range, series);
      batch->declare_inputs(steps);
      steps.add({}, [batch](Tile& tile) { batch->run(tile); });
    }
  }
}

}  // namespace

void add_order_steps(const OrderJob& job, const plan::Plan& plan, SeriesCompiler& series, StepList& steps) {
  if (trading::reads_candles(plan, plan.setups.front())) job.market.check_candles();
  double highest_price = 0;
  for (std::size_t bar = 0; bar < job.job.bars.count; ++bar)
    highest_price = std::max(highest_price, job.market.candle(bar).high);

  const Inside inside = [&](plan::NodeId, plan::NodeId id) {
    return plan.nodes[id].reads_position() || (!series.traits()[id].stepped && is_scaled_series(plan, id));
  };
  std::map<Shape, std::vector<Member>> by_shape;
  for (std::size_t combination = 0; combination < plan.setups.size(); ++combination) {
    auto [shape, member] = cut_out(plan, plan.series_for_broker(combination), inside);
    member.index = combination;
    by_shape[std::move(shape)].push_back(std::move(member));
  }
  for (auto& [shape, members] : by_shape) {
    const lanes::Target target = series.lane_inputs.target();
    if (plan.script) {
      add_batches<ScriptBatch>(*steps.make<ScriptGroup>(plan, shape, std::move(members), target, job.job),
                               job, series, steps);
    } else {
      add_batches<OrderBatch>(
          *steps.make<OrderGroup>(plan, shape, std::move(members), target, job.job, highest_price), job,
          series, steps);
    }
  }
}

}  // namespace hullspeed::cpu
