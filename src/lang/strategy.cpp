#include "hullspeed/strategy.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <fstream>
#include <set>
#include <system_error>
#include <utility>

#include "base/suggest.h"
#include "data/text.h"
#include "data/time/stamp.h"
#include "data/time/zone.h"
#include "hullspeed/data.h"
#include "hullspeed/error.h"
#include "lang/constants.h"
#include "lang/pine/inputs.h"
#include "lang/pine/script.h"
#include "lang/size_limits.h"
#include "lang/strategy/compile.h"
#include "lang/strategy/values.h"
#include "lang/supplied.h"

namespace hullspeed {

Strategy Strategy::parse(std::string_view text, std::string_view origin) {
  return parse_with({}, text, origin);
}
Strategy Strategy::load(const std::filesystem::path& file) { return load_with({}, file); }

Strategy Strategy::parse_with(const SuppliedFunctions& functions, std::string_view text,
                              std::string_view origin) {
  if (text.size() > lang::max_text_bytes) {
    throw Error(fmt::format("{}: a strategy may be at most {} bytes long", origin, lang::max_text_bytes));
  }
  if (text.find('\0') != std::string_view::npos) {
    throw Error(fmt::format("{}: this is UTF-16 or not text at all; save the strategy as UTF-8", origin));
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  auto program = std::make_shared<lang::Program>();
  program->source = {std::string(origin), std::string(text)};
  if (!functions.empty()) program->supplied = std::make_shared<lang::SuppliedValues>(functions);
  Strategy strategy;
  strategy.text_ = std::make_shared<const std::string>(text);
  bool is_script = origin.size() >= 5 && data::same_word(origin.substr(origin.size() - 5), ".pine");
  try {
    if (!is_script) strategy.parameters_ = lang::compile(*program);
  } catch (const Error&) {
    is_script = pine::looks_like_script(text);
    if (!is_script) throw;
    *program = {program->source};
  }
  if (is_script) {
    if (!functions.empty())
      throw Error(fmt::format("{}: a Pine script cannot call supplied functions", origin));
    strategy.script_ = std::make_shared<pine::ParsedScript>(program->source);
    strategy.parameters_ = strategy.script_->inputs();
  }
  strategy.program_ = std::move(program);
  return strategy;
}

Strategy Strategy::load_with(const SuppliedFunctions& functions, const std::filesystem::path& file) {
  std::string text(lang::max_text_bytes + 1, '\0');
  std::error_code unknown;
  const bool folder = std::filesystem::is_directory(file, unknown);  // libc++ reads one as an empty file.
  std::ifstream stream(file, std::ios::binary);
  stream.read(text.data(), static_cast<std::streamsize>(text.size()));
  if (folder) errno = EISDIR;
  if (folder || (stream.fail() && !stream.eof())) {
    throw Error(fmt::format("cannot read {}: {}", file.string(), std::generic_category().message(errno)));
  }
  text.resize(static_cast<std::size_t>(stream.gcount()));
  return parse_with(functions, text, file.string());
}

const std::string& Strategy::text() const { return *text_; }
const std::string& Strategy::origin() const { return program_->source.origin; }

int Strategy::pine_version() const { return script_ ? script_->version() : 0; }

std::string Parameter::spelling_of(double value) const {
  if (type == Type::boolean) return value != 0 ? "true" : "false";
  const bool is_label = value >= 0 && value < static_cast<double>(labels.size());
  return is_label ? labels[static_cast<std::size_t>(value)] : lang::spelling_of(value);
}

const Parameter& Strategy::parameter(std::string_view name) const {
  const auto exact = std::ranges::find(parameters_, name, &Parameter::name);
  if (exact != parameters_.end()) return *exact;
  std::vector<std::string> names;
  for (const auto member : {&Parameter::name, &Parameter::title}) {
    const Parameter* found = nullptr;
    for (const Parameter& one : parameters_) {
      if (!script_ || name.empty() || !data::same_word(data::trimmed(one.*member), name)) continue;
      found = &one;
      names.push_back(one.name);
    }
    if (names.size() == 1) return *found;
    if (!names.empty())
      throw Error(fmt::format("{} has several inputs called '{}'. Name one of: {}.", origin(), name,
                              fmt::join(names, ", ")));
  }
  for (const Parameter& other : parameters_) names.push_back(other.name);
  const std::string known =
      names.empty() ? "It has none." : fmt::format("It has {}.", fmt::join(names, ", "));
  throw Error(fmt::format("{} has no parameter '{}'. {}{}", origin(), name, known, suggestion(name, names)));
}

std::vector<double> Strategy::values_of_labels(std::string_view name, std::span<const std::string> labels) {
  Parameter& found = find(name);
  std::vector<double> values(labels.size());
  std::ranges::transform(labels, values.begin(),
                         [&](const std::string& label) { return pine::value_of_label(found, label); });
  return values;
}

void Strategy::set(std::string_view name, std::string_view values) {
  if (script_ && !parameter(name).labels.empty())
    return set(name, values_of_labels(name, pine::labels_in(parameter(name), values)));
  if (script_ && parameter(name).type == Parameter::Type::time && data::is_date(values) &&
      !data::all_digits(values))
    return set(name, std::vector{data::milliseconds_of(parse_time(values))});
  set(name, lang::parse_values(lang::Source{fmt::format("parameter {}", name), std::string(values)}));
}

void Strategy::set(std::string_view name, std::vector<double> values) {
  Parameter& found = find(name);
  if (values.empty() || values.size() > lang::max_parameter_values) {
    throw Error(fmt::format("parameter {} needs from 1 to {} values", name, lang::max_parameter_values));
  }
  if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value) || value == off; })) {
    throw Error(fmt::format("the values of parameter {} must be finite, or off", name));
  }
  for (const double value : values) pine::check_value(found, value);
  found.values = std::move(values);
}

Strategy Strategy::narrowed_to(const Combinations& combinations) const {
  Strategy narrow = *this;
  if (!script_ || combinations.count == 0 || combinations.width != parameters_.size()) return narrow;
  for (std::size_t i = 0; i < combinations.width; ++i) {
    std::set<double> values;
    for (std::size_t row = 0; row < combinations.count; ++row) values.insert(combinations[row][i]);
    narrow.set(parameters_[i].name, std::vector(values.begin(), values.end()));
  }
  return narrow;
}

Strategy Strategy::fitted(const Bars* bars) const {
  Strategy made = *this;
  if (script_) made.program_ = std::make_shared<lang::Program>(script_->lower(parameters_, bars, overrides_));
  return made;
}

void Strategy::override_settings(const std::map<std::string, std::string>& values) {
  const std::vector<std::string> names = lang::overridable_settings();
  std::map<std::string, std::string> overrides = overrides_;
  for (const auto& [name, value] : values) {
    if (std::ranges::count(names, name) == 0) {
      throw Error(fmt::format("there is no setting '{}'.{} The settings are {}.", name,
                              suggestion(name, names), fmt::join(names, ", ")));
    }
    if (script_) {
      pine::check_override(name, value);
      overrides[name] = value;
    } else if (std::ranges::count(parameters_, name, &Parameter::name) > 0) {
      set(name, value);
    } else if (value.size() > lang::max_text_bytes ||
               value.find_first_of(std::string_view("\r\n\0", 3)) != std::string::npos) {
      throw Error(
          fmt::format("the value of {} must be one line of at most {} bytes", name, lang::max_text_bytes));
    } else {
      overrides[name] = value;
    }
  }
  if (script_) overrides_ = overrides;
  if (overrides == overrides_) return;
  auto program = std::make_shared<lang::Program>();
  program->source = {origin(), text() + "\n", text().size() + 1};
  program->supplied = program_->supplied;
  for (const auto& [setting, given] : overrides)
    program->source.text += fmt::format("{} = {}\n", setting, given);
  lang::compile(*program);
  program_ = std::move(program);
  overrides_ = std::move(overrides);
}

std::string Strategy::describe(std::span<const double> combination) const {
  std::string text;
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    // A script may have dozens of inputs, so those that stay at their default are left out.
    if (script_ && parameters_[i].values.size() == 1 && combination[i] == script_->inputs()[i].values.front())
      continue;
    text += fmt::format("{}{}={}", text.empty() ? "" : ", ", parameters_[i].name,
                        parameters_[i].spelling_of(combination[i]));
  }
  return script_ && text.empty() ? "every input at its default" : text;
}

}  // namespace hullspeed
