// `hullspeed indicators`: the functions that a strategy can call.
#include "cli/console.h"
#include "cli/listings.h"

namespace hullspeed::cli {

ResultTable indicators_table() {
  std::vector<std::string> signatures;
  std::vector<std::string> summaries;
  for (const Indicator& indicator : indicators()) {
    signatures.push_back(indicator.signature);
    summaries.push_back(indicator.summary);
  }
  ResultTable table;
  table.add_texts("signature", std::move(signatures));
  table.add_texts("summary", std::move(summaries));
  return table;
}

int indicators_command(Call& call) {
  Output output{.format = "table"};
  call.choice("--format", {"table", "csv", "json"}, output.format, "By default a table");
  call.parse();

  output.deliver(call, indicators_table());
  return 0;
}

}  // namespace hullspeed::cli
