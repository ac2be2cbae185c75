// Writes down one combination's trades of a tile, for a Ledger to book.
#pragma once

#include <vector>

#include "engine/cpu/trading/exits.h"
#include "engine/cpu/trading/extremes.h"

namespace hullspeed::cpu {

/// What all the ledgers of a program share.
struct Books {
  explicit Books(const double* closes) : close(closes), extremes(closes) {}

  const double* close;
  std::span<const std::int32_t> day_ends;  ///< Empty if no metric needs days.
  Extremes extremes;
  // Each ledger uses these in its turn.
  std::vector<TradeRow> rows = std::vector<TradeRow>(64);
  std::vector<PerAccount<double>> equities;
};

/// What a Journal hands on to the next tile's.
struct Holding {
  double side = 0;  ///< 0 while flat.
  double price = 0;
  double size = 0;
  Bar entry_bar = 0;                     ///< Counted from the start of the tile.
  Bar ambiguous = 0;                     ///< A count of the closed trades.
  std::vector<Trade>* trades = nullptr;  ///< If they are kept.
};

class Journal {
 public:
  Journal(const Tile& tile, Books& books, std::size_t lane, const Holding& holding)
      : start_(tile.start),
        books_(&books),
        row_(books.rows.data()),
        last_row_(&books.rows.back()),
        lane_(lane),
        holding_(holding) {}

  double side() const { return holding_.side; }
  const Holding& holding() const { return holding_; }
  std::size_t closed() const { return row_ - books_->rows.data(); }

  void enter(Bar bar, double side, double price, double size) {
    holding_.side = side;
    holding_.price = price;
    holding_.size = size;
    holding_.entry_bar = bar;
  }

  [[gnu::always_inline]] void exit(Bar bar, double price) {
    exit(bar, Exit{.price = price}, Reason::signal, false);
  }

  [[gnu::always_inline]] void exit(Bar bar, const Exit& exit, Reason reason, bool ambiguous) {
    write_until(bar);
    row_->exit_price[lane_] = exit.price;
    holding_.ambiguous += ambiguous;
    if (holding_.trades) [[unlikely]] {
      holding_.trades->push_back({.entry_bar = std::size_t(start_ + holding_.entry_bar),
                                  .exit_bar = std::size_t(start_ + bar),
                                  .side = static_cast<int>(holding_.side),
                                  .reason = reason,
                                  .ambiguous = ambiguous});
    }
    holding_.side = 0;
    if (row_++ == last_row_) [[unlikely]] {
      const std::size_t full = books_->rows.size();
      books_->rows.resize(2 * full);
      row_ = &books_->rows[full];
      last_row_ = &books_->rows.back();
    }
  }

  /// Writes the open trade's row, as held at the closes before `end`.
  [[gnu::always_inline]] void write_until(Bar end) const {
    row_->begin[lane_] = static_cast<std::int32_t>(holding_.entry_bar);
    row_->end[lane_] = static_cast<std::int32_t>(end);
    row_->side[lane_] = holding_.side;
    row_->size[lane_] = holding_.size;
    row_->entry_price[lane_] = holding_.price;
  }

 private:
  Bar start_;
  Books* books_;
  TradeRow* row_;
  TradeRow* last_row_;
  std::size_t lane_;
  Holding holding_;
};

}  // namespace hullspeed::cpu
