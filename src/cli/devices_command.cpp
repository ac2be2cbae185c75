// `hullspeed devices`: the devices that the GPU engine can use.
#include "cli/console.h"
#include "cli/listings.h"

namespace hullspeed::cli {

ResultTable devices_table(const gpu::Inventory& inventory) {
  std::vector<std::string> ids, names, types, fp64;
  std::vector<double> memory;
  for (const gpu::DeviceInfo& device : inventory.devices) {
    ids.push_back(device.id);
    names.push_back(device.name);
    types.emplace_back(device.is_gpu ? "gpu" : "cpu");
    fp64.emplace_back(!device.fp64 ? "no" : device.slow_fp64 ? "slow" : "yes");
    memory.push_back(static_cast<double>(device.memory >> 20));
  }
  ResultTable table;
  table.add_texts("id", std::move(ids));
  table.add_texts("name", std::move(names));
  table.add_texts("type", std::move(types));
  table.add_texts("fp64", std::move(fp64));
  table.add_wholes("memory_mib", std::move(memory));
  return table;
}

int devices_command(Call& call) {
  Output output{.format = "table"};
  call.choice("--format", {"table", "csv", "json"}, output.format, "By default a table");
  call.parse();

  const gpu::Inventory inventory = gpu::find_devices();
  output.deliver(call, devices_table(inventory));
  for (const std::string& line : inventory.notes) note(line);
  return 0;
}

}  // namespace hullspeed::cli
