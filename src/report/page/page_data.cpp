#include "report/page/page_data.h"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <cmath>

#include "data/time/zone.h"
#include "hullspeed/strategy.h"

namespace hullspeed::report {
namespace {

/// The nearest number of ten significant digits, which JSON then writes in as few.
double shortened(double value) {
  constexpr int digits = 10;
  if (value == 0 || !std::isfinite(value)) return value;
  const double places = digits - 1 - std::floor(std::log10(std::abs(value)));
  const double scale = std::pow(10, std::min(std::abs(places), 300.0));
  return places > 0 ? std::round(value * scale) / scale : std::round(value / scale) * scale;
}

std::string deflated_base64(const std::string& text) {
  uLongf size = compressBound(text.size());
  std::vector<Bytef> bytes(size);
  if (compress2(bytes.data(), &size, reinterpret_cast<const Bytef*>(text.data()), text.size(), 4) != Z_OK)
    throw std::bad_alloc();
  namespace iterators = boost::archive::iterators;
  using Base64 = iterators::base64_from_binary<iterators::transform_width<const Bytef*, 6, 8>>;
  return {Base64(bytes.data()), Base64(bytes.data() + size)};
}

/// Counts each value in steps of 1 / `scale`, where that is precise enough.
PageJson packed_by(double scale, std::span<const double> values) {
  std::string text;
  double before = 0;
  for (const double value : values) {
    const double steps = std::round(value * scale);
    if (std::abs(steps) < 0x1p50 && std::abs(steps - value * scale) <= 1e-5 * std::abs(steps)) {
      text += fmt::format_int(static_cast<std::int64_t>(steps - before)).c_str();
      before = steps;
    } else if (std::isfinite(value)) {
      fmt::format_to(std::back_inserter(text), "={:.7g}", value);
    }
    text += ',';
  }
  return {{"scale", scale}, {"packed", deflated_base64(text)}};
}

}  // namespace

std::string cut_short(const std::string& text, std::size_t most, const char* mark) {
  if (text.size() <= most) return text;
  while (most > 0 && (text[most] & 0xC0) == 0x80) --most;
  return text.substr(0, most) + mark;
}

PageJson page_parameters(std::span<const double> values) {
  PageJson list = PageJson::array();
  for (const double value : values) list.push_back(value == off ? PageJson("off") : PageJson(value));
  return list;
}

PageJson page_table(const ResultTable& table, const std::string& timezone, std::size_t first_parameter,
                    std::size_t parameters) {
  PageJson fields = PageJson::array();
  data::Zone zone(timezone);
  std::size_t place = 0;
  for (const Field& field : table.fields) {
    const bool is_parameter = place >= first_parameter && place < first_parameter + parameters;
    ++place;
    if (field.is_fixed_input) continue;
    PageJson cells = field.texts;
    for (const double number : field.numbers) cells.push_back(shortened(number));
    if (is_parameter) cells = page_parameters(field.numbers);
    for (const Time time : field.times) cells.push_back(data::milliseconds_of(zone.clock(time)));
    const char* kind = is_parameter                      ? "parameter"
                       : field.numeric()                 ? "number"
                       : field.kind == Field::Kind::time ? "time"
                                                         : "text";
    fields.push_back({{"name", field.name}, {"kind", kind}, {"cells", std::move(cells)}});
    if (!field.labels.empty()) fields.back()["labels"] = field.labels;
  }
  return fields;
}

PageJson page_columns(const ResultTable& table) {
  PageJson columns = PageJson::object();
  for (const Field& field : table.fields) {
    PageJson& cells = columns[field.name] = PageJson::array();
    for (const double number : field.numbers) cells.push_back(shortened(number));
    for (const std::string& text : field.texts) cells.push_back(cut_short(text));
  }
  return columns;
}

PageJson packed(std::span<const double> values) {
  std::vector<double> sizes;
  for (std::size_t i = 0; i < values.size(); i += values.size() / 1000 + 1) {
    if (std::isnormal(values[i])) sizes.push_back(std::abs(values[i]));
  }
  std::ranges::sort(sizes);
  const double typical = sizes.empty() ? 1 : sizes[sizes.size() / 2];
  return packed_by(std::pow(10, std::min(6 - std::floor(std::log10(typical)), 300.0)), values);
}

PageJson packed_wholes(std::span<const double> values) { return packed_by(1, values); }

PageJson packed_times(const Bars& bars, std::span<const double> numbers) {
  if (bars.times.empty()) return nullptr;
  data::Zone zone(bars.timezone);
  std::vector<double> times(numbers.size());
  std::ranges::transform(numbers, times.begin(), [&](double bar) {
    return data::milliseconds_of(zone.clock(bars.times[static_cast<std::size_t>(bar)]));
  });
  return packed_wholes(times);
}

std::string page_json_text(const PageJson& json) {
  std::string text;
  for (const char c : json.dump(-1, ' ', false, PageJson::error_handler_t::replace))
    text += c == '<' ? std::string_view("\\u003c") : std::string_view(&c, 1);
  return text;
}

}  // namespace hullspeed::report
