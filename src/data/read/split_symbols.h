// Takes a source of several symbols apart into the rows of each.
#pragma once

#include "data/read/columns.h"
#include "data/read/names.h"

namespace hullspeed::data {

/// The columns of a table that has its symbols side by side: a close for each, or several fields.
class WideColumns {
 public:
  /// `symbols` has the one that a header row puts above each column, or is empty. `holds_prices` says whether
  /// a column has neither times nor words.
  WideColumns(const std::vector<std::string>& headings, std::vector<std::string> symbols,
              const std::function<bool(std::size_t)>& holds_prices, const ReadOptions& options);

  /// Whether the table is of that kind.
  explicit operator bool() const { return !columns_.empty(); }
  /// Gives the symbols' columns headings that mean nothing to the reader, as `LOW` or `T` would.
  void mask(std::vector<std::string>& headings) const;
  /// Once the names are worked out, makes messages call those columns by their symbols.
  void unmask(std::vector<std::string>& names) const;
  /// Fills SourceRows::of_symbols from rows that were read under the masked or the unmasked names.
  void split(SourceRows& rows, const ReadOptions& options, Content content) const;

 private:
  struct OfSymbol {
    std::size_t place;
    std::string field, symbol;

    std::string masked() const { return std::string(masked_column_prefix) + std::to_string(place + 1); }
    std::string shown() const { return field == "close" ? symbol : field + " " + symbol; }
  };
  std::vector<OfSymbol> columns_;
};

/// The rows that each symbol has, by name, given each row's symbol. Throws Error for a row without one.
std::vector<std::pair<std::string, std::vector<std::size_t>>> rows_by_symbol(const PackedStrings& symbols,
                                                                             const SourceRows& rows);

/// Some of the rows, as a source of their own that holds one symbol.
SourceRows rows_for_symbol(const SourceRows& all, const std::string& symbol,
                           std::span<const std::size_t> kept);

/// As table_rows(), with SourceRows::of_symbols if the table holds several.
SourceRows table_rows_by_symbol(Table table, const ReadOptions& options, Content content,
                                const std::string& source);

}  // namespace hullspeed::data
