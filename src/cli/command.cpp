#include "cli/command.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>

#include "base/parse_double.h"

namespace hullspeed::cli {

std::uint64_t parse_whole(std::string_view text, std::uint64_t most) {
  std::uint64_t value = 0;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (problem == std::errc::invalid_argument || end != text.data() + text.size()) {
    throw Error(fmt::format("expected a whole number, 0 or more, not '{}'", text));
  }
  if (problem != std::errc() || value > most)
    throw Error(fmt::format("{} is too large; the most is {}", text, most));
  return value;
}

double parse_number(std::string_view text) {
  const bool percent = text.ends_with('%');
  const std::string digits =
      percent ? fmt::format("{}e-2", text.substr(0, text.size() - 1)) : std::string(text);
  double value = 0;
  const auto [end, problem] = parse_double(digits, value);
  if (problem != std::errc() || end != digits.data() + digits.size() || !std::isfinite(value)) {
    throw Error(fmt::format("expected a number, not '{}'", text));
  }
  return value;
}

std::string shell_word(const std::string& text) {
  const auto plain = [](unsigned char letter) {
    return std::isalnum(letter) ||
           std::string_view("%+,-./:=@_").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, plain)) return text;
  std::string quoted = "'";
  for (const char letter : text) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
}

Call::Call(std::string name, std::string summary, std::vector<std::string> arguments, const Hooks& hooks,
           Monitor& monitor)
    : name_(std::move(name)),
      summary_(std::move(summary)),
      arguments_(std::move(arguments)),
      hooks_(hooks),
      monitor_(monitor) {}

Option& Call::option(std::string names, std::string value_name, std::function<void(const std::string&)> take,
                     std::string help) {
  options_.push_back({std::move(names), std::move(value_name), std::move(help), Option::Count::one,
                      std::move(take), group_});
  return options_.back();
}

Option& Call::flag(std::string names, bool& value, std::string help) {
  Option& added =
      option(std::move(names), "", [&value](const std::string&) { value = true; }, std::move(help));
  added.count = Option::Count::flag;
  return added;
}

Option& Call::option(std::string names, std::string value_name, std::string& value, std::string help) {
  const auto take = [&value](const std::string& text) { value = text; };
  return option(std::move(names), std::move(value_name), take, std::move(help));
}

Option& Call::option(std::string names, std::string value_name, std::vector<std::string>& values,
                     std::string help) {
  const auto take = [&values](const std::string& text) { values.push_back(text); };
  Option& added = option(std::move(names), std::move(value_name), take, std::move(help));
  added.count = Option::Count::many;
  return added;
}

Option& Call::option(std::string names, std::string value_name, double& value, std::string help) {
  const auto take = [&value](const std::string& text) { value = parse_number(text); };
  return option(std::move(names), std::move(value_name), take, std::move(help));
}

Option& Call::choice(std::string names, std::vector<std::string> words, std::string& value,
                     std::string help) {
  std::string listed = fmt::format("{}", fmt::join(words, "|"));
  const auto take = [&value, words = std::move(words)](const std::string& text) {
    if (std::ranges::count(words, text) == 0)
      throw Error(fmt::format("'{}' is not one of {}", text, fmt::join(words, ", ")));
    value = text;
  };
  return option(std::move(names), std::move(listed), take, std::move(help));
}

void Call::parse() {
  if (const auto help = parse_arguments(name_, summary_, options_, arguments_)) throw HelpAsked{*help};
}

std::string Call::command_line() const {
  std::string line = "hullspeed " + name_;
  for (const std::string& argument : arguments_) line += " " + shell_word(argument);
  return line;
}

}  // namespace hullspeed::cli
