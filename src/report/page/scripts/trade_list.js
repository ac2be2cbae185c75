// The sortable list of trades, a page at a time.

const tradesOnPage = 100;

class TradeList {
  /** `select` is called with a trade that is clicked. */
  constructor(trades, closedCount, select) {
    Object.assign(this, { trades: [...trades], closedCount, select });
    const withClock = hasClock(trades.flatMap((trade) => [trade.entry_time ?? 0, trade.exit_time ?? 0]));
    const moment = (title, end) => ({
      title,
      key: `${end}_bar`,
      text: (trade) => (trade.isOpen && end === "exit" ? "–" : formatMoment(trade[`${end}_bar`], trade[`${end}_time`], withClock)),
    });
    this.columns = [
      ...(trades[0].symbol === undefined ? [] : [column("Symbol", "symbol", String)]),
      moment("Entry", "entry"),
      column("Side", "side", String),
      signedColumn("Net, %", "pnl_pct"),
      signedColumn("Profit", "pnl"),
      moment("Exit", "exit"),
      column("Reason", "reason", String),
      column("Entry price", "entry_price", formatPrice),
      column("Exit price", "exit_price", formatPrice),
      column("Units", "units", formatNumber),
      column("Bars", "bars", formatNumber),
      column("MAE, %", "mae_pct"),
      column("MFE, %", "mfe_pct"),
    ];
    byId("previous-trades").onclick = () => this.showPage(this.page - 1);
    byId("next-trades").onclick = () => this.showPage(this.page + 1);
    reveal("trades");
    this.sortBy("entry_bar", -1);
  }

  /** `direction` is 1 for rising and -1 for falling. Undefined values come last either way. */
  sortBy(key, direction) {
    Object.assign(this, { key, direction });
    const order = (a, b) => Number.isNaN(a) - Number.isNaN(b) || direction * ((a > b) - (a < b));
    this.trades.sort((a, b) => order(a[key], b[key]) || order(a.entry_bar, b.entry_bar) || order(a.exit_bar, b.exit_bar));
    this.showPage(0);
  }

  showPage(page) {
    this.page = page;
    const [first, table] = [page * tradesOnPage, byId("trades").querySelector("table")];
    const shown = this.trades.slice(first, first + tradesOnPage);
    this.lines = fillTable(table, this.columns, shown);
    this.lines.forEach((line, place) => {
      line.tabIndex = 0;
      line.onclick = () => this.select(shown[place]);
      line.onkeydown = (event) => event.key === "Enter" && line.onclick();
    });
    table.querySelectorAll("th").forEach((heading, place) => {
      const { key, title } = this.columns[place];
      if (key === this.key) heading.setAttribute("aria-sort", this.direction > 0 ? "ascending" : "descending");
      heading.replaceChildren();
      add(heading, "button", {}, title).onclick = () => {
        this.sortBy(key, key === this.key ? -this.direction : -1);
        table.querySelectorAll("button")[place].focus();
      };
    });
    table.parentElement.scrollTop = 0;
    byId("previous-trades").disabled = page === 0;
    byId("next-trades").disabled = first + tradesOnPage >= this.trades.length;
    const closed = this.trades.filter((trade) => !trade.isOpen).length;
    const some = closed < this.closedCount ? ` The largest ${formatNumber(closed)} gains and losses are listed.` : "";
    byId("trade-note").textContent =
      `Rows ${formatNumber(first + 1)} to ${formatNumber(first + shown.length)}. Closed trades: ${formatNumber(this.closedCount)}.${some}`;
    this.markSelected();
  }

  markSelected() {
    this.lines.forEach((line, place) => line.classList.toggle("picked", this.trades[this.page * tradesOnPage + place] === this.selected));
  }

  /** Marks the trade, and brings its row into the list's own view. */
  showTrade(trade) {
    this.selected = trade;
    const place = this.trades.indexOf(trade);
    const page = Math.floor(place / tradesOnPage);
    page === this.page ? this.markSelected() : this.showPage(page);
    const line = this.lines[place % tradesOnPage];
    const box = line.closest(".scroll");
    const above = line.offsetTop - box.scrollTop;
    if (above < line.offsetHeight || above > box.clientHeight - line.offsetHeight) box.scrollTop = line.offsetTop - box.clientHeight / 2;
  }
}
