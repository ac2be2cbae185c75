// A command is a function that declares its options on local variables, calls parse(), does its work and
// returns the exit status. To add one, declare it below and give it a line in commands.cpp.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "cli/cli.h"
#include "cli/option.h"
#include "hullspeed/engine.h"

namespace hullspeed::cli {

/// These read decimal numbers, so `010` is ten, and throw Error for anything else.
std::uint64_t parse_whole(std::string_view text, std::uint64_t most);
double parse_number(std::string_view text);
/// The text as a shell would need it typed.
std::string shell_word(const std::string& text);

/// One run of a command: its arguments, the options that it declares, and its monitor.
class Call {
 public:
  Call(std::string name, std::string summary, std::vector<std::string> arguments, const Hooks& hooks,
       Monitor& monitor);

  /// Puts the options declared next under a heading in the help.
  void group(std::string heading) { group_ = std::move(heading); }

  /// The reference returned lasts until the next declaration: `call.option(...).required = true`.
  Option& flag(std::string names, bool& value, std::string help);
  Option& option(std::string names, std::string value_name, std::function<void(const std::string&)> take,
                 std::string help);
  Option& option(std::string names, std::string value_name, std::string& value, std::string help);
  Option& option(std::string names, std::string value_name, std::vector<std::string>& values,
                 std::string help);
  Option& option(std::string names, std::string value_name, double& value, std::string help);
  template <typename Whole>
    requires std::is_integral_v<Whole>
  Option& option(std::string names, std::string value_name, Whole& value, std::string help) {
    const auto take = [&value](const std::string& text) {
      value = static_cast<Whole>(parse_whole(text, std::numeric_limits<Whole>::max()));
    };
    return option(std::move(names), std::move(value_name), take, std::move(help));
  }
  /// An option that takes one of a few words.
  Option& choice(std::string names, std::vector<std::string> words, std::string& value, std::string help);

  /// Fills in the variables. Throws Error on bad usage, and HelpAsked for `--help`.
  void parse();
  struct HelpAsked {
    std::string text;
  };

  /// The command as a shell would need it typed.
  std::string command_line() const;

  const Hooks& hooks() const { return hooks_; }
  /// Ctrl-C cancels it.
  Monitor& monitor() const { return monitor_; }

 private:
  std::string name_;
  std::string summary_;
  std::vector<std::string> arguments_;
  const Hooks& hooks_;
  Monitor& monitor_;
  std::string group_ = "Options";
  std::vector<Option> options_;
};

int new_command(Call& call);
int check_command(Call& call);
int sweep_command(Call& call);
int backtest_command(Call& call);
int walkforward_command(Call& call);
int search_command(Call& call);
int verify_command(Call& call);
int compare_command(Call& call);
int inspect_command(Call& call);
int synth_command(Call& call);
int indicators_command(Call& call);
int devices_command(Call& call);

}  // namespace hullspeed::cli
