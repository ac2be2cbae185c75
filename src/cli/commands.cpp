// Finds the command that was named, runs it, and turns its errors into an exit status.
#include <fmt/format.h>

#include <algorithm>
#include <new>

#include "base/suggest.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/interrupts.h"

namespace hullspeed::cli {
namespace {

struct Command {
  const char* name;
  int (*run)(Call&);
  const char* summary;
  const char* example;  ///< It may use the files that those of earlier commands write.
};

constexpr Command commands[] = {
    {"new", new_command, "Write a commented strategy to start from", "new idea"},
    {"synth", synth_command, "Make seeded random bars",
     "synth --bars 3000 --interval 1d --volatility 1% --edge 20% -o bars.csv"},
    {"sweep", sweep_command, "Backtest every combination of a strategy's parameters",
     "sweep idea.strategy bars.csv --overfit --report sweep.html -o rows.csv"},
    {"backtest", backtest_command, "Show one combination's trades, equity and series",
     "backtest idea.strategy bars.csv -p fast=10 -p slow=40 -p stop=3 --report backtest.html"},
    {"walkforward", walkforward_command, "Choose parameters on past bars, and trade them on the next",
     "walkforward idea.strategy bars.csv --train 2y --test 6mo --report walk.html"},
    {"search", search_command, "Look for the best combinations in a grid too large to sweep",
     "search idea.strategy bars.csv -p fast=2..100 -p slow=10..500 --budget 2000 --top 10"},
    {"verify", verify_command, "Check an engine against the reference, trade by trade",
     "verify idea.strategy bars.csv --all"},
    {"compare", compare_command, "Check that two result files agree", "compare rows.csv their_rows.csv"},
    {"check", check_command, "Show a strategy's parameters, the data it needs, and what cannot be run",
     "check idea.strategy bars.csv"},
    {"inspect", inspect_command, "Show what was understood of price files, and what looks wrong",
     "inspect bars.csv"},
    {"indicators", indicators_command, "List the functions that a strategy can call",
     "indicators --format csv"},
    {"devices", devices_command, "List the devices that the GPU engine can use", "devices"},
};

std::string overview() {
  std::string text =
      "hullspeed: fast, exact parameter sweeps of trading strategies\n\n"
      "Usage: hullspeed COMMAND [OPTIONS]\n\n";
  for (const Command& command : commands) text += fmt::format("  {:<13}{}\n", command.name, command.summary);
  return text +
         "\n'hullspeed COMMAND --help' lists a command's options, and 'hullspeed --version' gives the "
         "version.\nTo begin, try: hullspeed new idea\n";
}

const Command& command_named(const std::string& name) {
  std::vector<std::string> names;
  for (const Command& command : commands) {
    if (command.name == name) return command;
    names.emplace_back(command.name);
  }
  throw Error(
      fmt::format("there is no command '{}'.{} See 'hullspeed --help'.", name, suggestion(name, names)));
}

int dispatch(std::vector<std::string> arguments, const Hooks& hooks, Monitor& monitor) {
  if (arguments.empty()) {
    note(overview());
    return 2;
  }
  if (arguments.size() == 2 && arguments[0] == "help") arguments = {arguments[1], "--help"};
  const std::string& first = arguments[0];
  if (first == "--help" || first == "-h" || first == "help") {
    print(overview());
    return 0;
  }
  if (first == "--version") {
    print("hullspeed " HULLSPEED_VERSION "\n");
    return 0;
  }
  const Command& command = command_named(first);
  Call call(command.name, command.summary, {arguments.begin() + 1, arguments.end()}, hooks, monitor);
  try {
    return command.run(call);
  } catch (const Call::HelpAsked& help) {
    print(fmt::format("{}\n\nExample:\n  hullspeed {}\n",
                      help.text.substr(0, help.text.find_last_not_of('\n') + 1), command.example));
    return 0;
  }
}

}  // namespace

int run(const std::vector<std::string>& arguments, const Hooks& hooks) {
  Monitor monitor;
  const Interrupts interrupts(monitor);
  try {
    return dispatch(arguments, hooks, monitor);
  } catch (const Cancelled&) {
    if (!Interrupts::ending_quietly()) note("hullspeed: interrupted");
    return 130;
  } catch (const std::bad_alloc&) {
    note("hullspeed: out of memory");
  } catch (const std::exception& error) {
    if (!Interrupts::ending_quietly()) note(fmt::format("hullspeed: {}", error.what()));
  }
  return 2;
}

}  // namespace hullspeed::cli
