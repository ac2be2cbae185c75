#include "cli/console.h"

namespace hullspeed::cli {

int indicators_command(Call& call) {
  Output output{.format = "table"};
  call.choice("--format", {"table", "csv", "json"}, output.format, "By default a table");
  call.parse();

  std::vector<std::string> signatures;
  std::vector<std::string> summaries;
  for (const Indicator& indicator : indicators()) {
    signatures.push_back(indicator.signature);
    summaries.push_back(indicator.summary);
  }
  ResultTable table;
  table.add_texts("signature", std::move(signatures));
  table.add_texts("summary", std::move(summaries));
  output.deliver(call, table);
  return 0;
}

}  // namespace hullspeed::cli
