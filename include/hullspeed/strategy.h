#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace hullspeed {

struct Bars;
namespace lang {
struct Program;
}
namespace pine {
class ParsedScript;
}

/// As a parameter's value, `off`: no stop, no target, or no limit on the bars held.
inline constexpr double off = std::numeric_limits<double>::infinity();

struct Parameter {
  /// An `option`, a `text` and a `source` have labels. A `time` is in milliseconds since 1970.
  enum class Type : std::uint8_t { number, whole, boolean, time, option, text, source };

  std::string name;
  std::vector<double> values;

  // Only the inputs of a Pine script have these.
  std::string title;
  Type type = Type::number;
  std::vector<std::string> labels;  ///< If there are any, each value is a place among them.
  double least = -off, most = off, step = 0;
  std::vector<double> options;  ///< The numbers that the script offers, if it lists them.

  /// As a user would write it: `14`, `off` or `EMA`.
  std::string spelling_of(double value) const;

  /// Lets `const auto& [name, values] = parameter` take just those two.
  template <std::size_t place>
  decltype(auto) get() const& {
    return std::get<place>(std::tie(name, values));
  }
  template <std::size_t place>
  decltype(auto) get() & {
    return std::get<place>(std::tie(name, values));
  }
  template <std::size_t place>
  decltype(auto) get() && {
    return std::move(get<place>());
  }
};

/// A list of combinations, each with one value for every parameter, in the strategy's order.
struct Combinations {
  std::size_t count = 0;
  std::size_t width = 0;
  std::vector<double> values;

  std::span<const double> operator[](std::size_t index) const {
    return std::span(values).subspan(index * width, width);
  }
  void push_back(std::span<const double> combination) {
    width = combination.size();
    values.insert(values.end(), combination.begin(), combination.end());
    ++count;
  }
};

/// An indicator that is computed outside the strategy. It gives a value for each bar, with NaN for none.
/// Calls may come from any thread, but only one at a time.
using SuppliedFunction = std::function<std::vector<double>(const Bars&, std::span<const double> arguments)>;
/// By the names that a strategy calls them.
using SuppliedFunctions = std::map<std::string, SuppliedFunction, std::less<>>;

/// A parsed strategy and its grid. Copies are cheap. Every fault in it is reported as an Error.
class Strategy {
 public:
  /// Takes our own language, or a Pine script. `origin` stands for the file in error messages.
  static Strategy parse(std::string_view text, std::string_view origin = "strategy");
  static Strategy load(const std::filesystem::path& file);
  /// The same, for one that may call these. It and its copies call each once for the same bars and arguments,
  /// and keep the values.
  static Strategy parse_with(const SuppliedFunctions& functions, std::string_view text,
                             std::string_view origin = "strategy");
  static Strategy load_with(const SuppliedFunctions& functions, const std::filesystem::path& file);

  const std::string& text() const;
  const std::string& origin() const;
  const std::vector<Parameter>& parameters() const { return parameters_; }

  bool is_pine() const { return script_ != nullptr; }
  /// 0 for our own language.
  int pine_version() const;
  /// The parameter of that name. That of a script may be given in any case, or by its title.
  const Parameter& parameter(std::string_view name) const;

  /// Replaces a parameter's values. Text takes the forms of a `param` line, such as `5..50 step 5`.
  void set(std::string_view name, std::string_view values);
  void set(std::string_view name, std::vector<double> values);

  /// For a parameter that has labels. One of Type::text gains those that it lacks.
  std::vector<double> values_of_labels(std::string_view name, std::span<const std::string> labels);

  /// Spreads each numeric parameter that has one value from `1 - share` to `1 + share` times that, within its
  /// bounds. Those in `except` stay, and so do those that change no trade or only say when to trade.
  void spread_around(double share, std::span<const std::string> except = {});

  /// Overrides a setting, as if the strategy had the line `name = value` in place of its own. `none` takes
  /// the setting away. One that is a parameter gets those values instead.
  void override_setting(std::string_view name, std::string_view value) {
    override_settings({{std::string(name), std::string(value)}});
  }
  /// The same for several at once, which may then read each other.
  void override_settings(const std::map<std::string, std::string>& values);
  /// The overrides so far, by name, but for those of parameters. text() does not show them.
  const std::map<std::string, std::string>& overrides() const { return overrides_; }

  /// Points in the grid, counting those that `require` leaves out. The grid is never built.
  std::uint64_t grid_size() const;
  /// The combination at a point of the grid. The last parameter runs fastest.
  std::vector<double> combination_at(std::uint64_t point) const;
  /// Whether a combination meets every `require`.
  bool allows(std::span<const double> combination) const;
  /// The allowed combinations among grid points `begin` up to `end`.
  Combinations combinations(std::uint64_t begin, std::uint64_t end) const;
  /// A combination as messages name it: `fast=5, slow=20`.
  std::string describe(std::span<const double> combination) const;

  /// For engines. A script's program is empty until it is fitted to bars, and then serves only its present
  /// grid.
  const lang::Program& program() const { return *program_; }
  Strategy fitted_to(const Bars& bars) const { return fitted(&bars); }
  Strategy fitted_to_any_bars() const { return fitted(nullptr); }
  /// For a script, the smallest grid that holds those combinations.
  Strategy narrowed_to(const Combinations& combinations) const;

 private:
  Strategy fitted(const Bars* bars) const;
  Parameter& find(std::string_view name) { return parameters_[&parameter(name) - parameters_.data()]; }

  std::shared_ptr<const pine::ParsedScript> script_;
  std::shared_ptr<const lang::Program> program_;
  std::vector<Parameter> parameters_;
  std::shared_ptr<const std::string> text_;
  std::map<std::string, std::string> overrides_;
};

/// A function that every strategy can call.
struct Indicator {
  std::string signature;
  std::string summary;
};
std::vector<Indicator> indicators();

}  // namespace hullspeed

template <>
struct std::tuple_size<hullspeed::Parameter> : std::integral_constant<std::size_t, 2> {};
template <std::size_t place>
struct std::tuple_element<place, hullspeed::Parameter>
    : std::tuple_element<place, std::tuple<std::string, std::vector<double>>> {};
