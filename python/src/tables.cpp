// Tables of results: to and from numpy, ranked, as text and as files.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "bindings.h"
#include "hullspeed/study.h"
#include "table/file_format.h"
#include "table/overwriting.h"

namespace hullspeed::python {

namespace {

template <typename T>
std::vector<T> copy_of(nb::handle array) {
  const auto typed = nb::cast<Array<T>>(array);
  return {typed.data(), typed.data() + typed.size()};
}

/// The rows with the best scores, best first. Ties go to the earlier row.
nb::any rank(const std::string& metric_name, const Array<double>& scores, std::size_t top) {
  const Metric metric = metric_named(metric_name);
  std::vector<std::int64_t> rows(scores.size());
  std::iota(rows.begin(), rows.end(), 0);
  top = std::min(top, rows.size());
  std::ranges::partial_sort(rows, rows.begin() + top, [&](std::int64_t a, std::int64_t b) {
    return a < b ? !ranks_ahead(metric, scores(b), scores(a)) : ranks_ahead(metric, scores(a), scores(b));
  });
  return to_numpy(std::move(rows), {top});
}

/// Text is written in parts, so that a long table is never copied whole. Arrow's formats would show the cuts.
void write_columns(const Dict& columns, const std::filesystem::path& file) {
  std::size_t rows = 0;
  for (const auto [name, cells] : columns) rows = std::max(rows, nb::len(cells));
  const std::size_t part = table::is_arrow_format(table::format_by_extension(file)) ? rows : 65536;
  const std::unique_ptr<TableWriter> writer = open_table(file, {}, arrow_formats());
  std::size_t first = 0;
  do {
    Dict some;
    for (const auto [name, cells] : columns) some[name] = cells[nb::slice(first, first + part)];
    writer->append(from_columns(some));
    first += part;
  } while (first < rows);
  writer->finish();
}

}  // namespace

nb::object column_of(Field field) {
  const std::size_t rows = field.size();
  const auto fits_int64 = [](double number) { return std::abs(number) < 0x1p63; };
  if (!field.labels.empty()) {
    nb::list labels;
    for (std::size_t row = 0; row < rows; ++row)
      labels.append(field.text_at(row) ? nb::object(to_str(*field.text_at(row))) : nb::none());
    return nb::module_::import_("numpy").attr("array")(labels, "object");
  }
  if (field.kind == Field::Kind::text)
    return nb::module_::import_("numpy").attr("array")(to_list(field.texts), "object");
  if (field.kind == Field::Kind::time) return to_numpy(std::move(field.times)).attr("view")("datetime64[ns]");
  if (field.kind == Field::Kind::whole && std::ranges::all_of(field.numbers, fits_int64))
    return to_numpy(std::vector<std::int64_t>(field.numbers.begin(), field.numbers.end()));
  return to_numpy(std::move(field.numbers));
}

Dict to_columns(ResultTable table) {
  Dict columns;
  for (Field& field : table.fields) {
    const nb::str name = to_str(field.name);
    columns[name] = column_of(std::move(field));
  }
  return columns;
}

ResultTable from_columns(const Dict& columns) {
  ResultTable table;
  for (const auto [key, array] : columns) {
    auto name = nb::cast<std::string>(key);
    switch (nb::cast<char>(array.attr("dtype").attr("kind"))) {
      case 'f': table.add_numbers(std::move(name), copy_of<double>(array)); break;
      case 'b':
      case 'i':
      case 'u': table.add_wholes(std::move(name), copy_of<double>(array)); break;
      case 'M':
        table.add_times(std::move(name), copy_of<Time>(array.attr("astype")("M8[ns]").attr("view")("int64")));
        break;
      default:
        table.add_texts(std::move(name),
                        nb::cast<std::vector<std::string>>(array.attr("astype")("str").attr("tolist")()));
    }
  }
  return table;
}

ResultTable rows_of(Strategy strategy, const Dict& columns) {
  ResultTable rows = from_columns(columns);
  for (Field& field : rows.fields) {
    if (field.kind != Field::Kind::text) continue;
    field = {.name = field.name,
             .kind = Field::Kind::whole,
             .numbers = strategy.values_of_labels(field.name, field.texts)};
    field.labels = strategy.parameter(field.name).labels;
  }
  return rows;
}

std::vector<Metric> metrics_named(const std::vector<std::string>& names) {
  std::vector<Metric> metrics;
  metrics.reserve(names.size());
  for (const std::string& name : names) {
    const std::vector<Metric> named = name == "all"       ? all_metrics()
                                      : name == "default" ? default_metrics()
                                                          : std::vector{metric_named(name)};
    metrics.insert(metrics.end(), named.begin(), named.end());
  }
  return metrics;
}

std::vector<std::string> names_of(std::span<const Metric> metrics) {
  std::vector<std::string> names;
  for (const Metric metric : metrics) names.emplace_back(name_of(metric));
  return names;
}

void bind_tables(nb::module_& module) {
  module.def("metric_names", [] { return names_of(all_metrics()); });
  module.def(
      "default_ranking",
      [](const std::optional<std::vector<std::string>>& names) {
        if (names && names->empty()) throw Error("no metric was asked for");
        return to_str(name_of(default_ranking(names ? metrics_named(*names) : default_metrics())));
      },
      "metrics"_a.none());
  module.def("rank", rank, "metric"_a, "scores"_a, "top"_a);
  module.def("to_text", [](const Dict& columns) { return to_str(to_text(from_columns(columns))); });
  module.def("write_table", write_columns);
  module.def("refuse_overwriting",
             [](const std::vector<std::filesystem::path>& inputs, const std::filesystem::path& output) {
               table::refuse_overwriting(inputs, {&output, 1});
             });
  module.def("read_table",
             [](const std::filesystem::path& file) { return to_columns(read_table(file, arrow_formats())); });
}

}  // namespace hullspeed::python
