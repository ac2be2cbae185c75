// The tables of the tear sheet: risk, calendar returns, drawdowns, and groups of trades.

const tableIn = (id) => reveal(id).querySelector("table");

function showRisk({ account, scores, hold, benchmark }) {
  const [own, held] = [{ ...scores, ...account.risk }, { ...hold, ...account.hold_risk }].map((one) => rowsOf(one)[0]);
  for (const one of [own, held]) one.ending = account.cash * (1 + (one.return_pct ?? NaN) / 100);
  for (const key of ["alpha_pct", "beta", "correlation"]) held[key] = null;
  const [period, day] = [account.annualised ? "year" : "bar", account.curves.time ? "day" : "bar"];
  const rows = Object.entries({
    return_pct: "Return, %",
    ending: `Equity, from ${formatNumber(account.cash)}`,
    cagr_pct: "Growth a year, %",
    volatility_pct: `Volatility a ${period}, %`,
    max_drawdown_pct: "Worst drawdown, %",
    sharpe: "Sharpe",
    sortino: "Sortino",
    calmar: "Calmar",
    best_day_pct: `Best ${day}, %`,
    worst_day_pct: `Worst ${day}, %`,
    alpha_pct: `Alpha a ${period}, %`,
    beta: "Beta",
    correlation: "Correlation",
  }).map(([key, title]) => ({ title, own: own[key], held: held[key] }));
  fillTable(tableIn("risk"), [column("", "title", String), column("Strategy", "own"), column(benchmark, "held")], rows);
}

function showCalendar({ account, benchmark }) {
  const inMoney = byId("calendar-unit").value === "money";
  const [own, held] = inMoney ? ["profit", "benchmark_profit"] : ["return_pct", "benchmark_pct"];
  const months = new Map(rowsOf(account.months).map((row) => [12 * row.year + row.month, row[own]]));
  const [, largest] = extent([...months.values()].map(Math.abs));
  const monthColumn = (title, index) => {
    const valueIn = ({ year }) => months.get(12 * year + index + 1);
    const decorate = (cell, row) => {
      cell.dataset.month = title;
      if (valueIn(row)) cell.className = shade(cell, "background", valueIn(row) / largest);
    };
    return { title, text: (row) => (valueIn(row) === undefined ? "" : formatFixed(valueIn(row))), decorate };
  };
  const columns = [column("Year", "year", String), signedColumn("Strategy", own), signedColumn(benchmark, held)];
  columns.push(..."Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ").map(monthColumn));
  fillTable(tableIn("calendar"), columns, rowsOf(account.years));
}

function showDrawdowns({ drawdowns }) {
  const rows = rowsOf(drawdowns).map((row, place) => ({ ...row, rank: place + 1 }));
  const withClock = hasClock(drawdowns.first_time) || hasClock(drawdowns.last_time);
  const moment = (point) => (row) => formatMoment(row[`${point}_bar`], row[`${point}_time`], withClock);
  const columns = [
    column("", "rank", String),
    column("Depth, %", "depth_pct"),
    column("Money", "money"),
    ...(drawdowns.days ? [column("Days", "days", formatNumber)] : []),
    column("Bars", "bars", formatNumber),
    { title: "From", text: moment("first") },
    { title: "Lowest", text: moment("trough") },
    { title: "To", text: (row) => (row.recovered ? moment("last")(row) : "not recovered") },
  ];
  fillTable(tableIn("drawdowns"), columns, rows);
}

function showTradeGroups(groups) {
  for (const [grouping, sums] of Object.entries(groups)) {
    const rows = rowsOf(sums);
    const isByTime = grouping === "weekday" || grouping === "hour";
    if (rows.length < (isByTime ? 2 : 1)) continue;
    const columns = [
      column("", "group", String),
      column("Trades", "trades", formatNumber),
      signedColumn("Profit", "pnl"),
      column("Won, %", "win_rate_pct"),
      signedColumn("Mean, %", "avg_trade_pct"),
      ...(isByTime ? [barColumn("pnl", rows)] : [column("MAE, %", "mae_pct"), column("MFE, %", "mfe_pct")]),
    ];
    fillTable(tableIn(`by-${grouping}`), columns, rows);
  }
}

function showSymbols({ count, shown }) {
  const rows = rowsOf(shown).map((row) => ({ ...row, profit: row.pnl + row.open_pnl }));
  const columns = [column("", "symbol", String), column("Trades", "trades", formatNumber), signedColumn("Profit", "profit")];
  fillTable(tableIn("by-symbol"), [...columns, barColumn("profit", rows)], rows);
  const some = rows.length < count ? ` Shown: the best and the worst ${rows.length / 2} of ${formatNumber(count)}.` : "";
  byId("symbol-note").textContent = `In money, after costs, with what is still open.${some}`;
}

function showTearSheet(report) {
  showRisk(report);
  if (report.account.years.year.length > 0) showCalendar(report);
  byId("calendar-unit").onchange = () => showCalendar(report);
  if (report.account.drawdowns.bars.length > 0) showDrawdowns(report.account);
  showTradeGroups(report.trades.by);
  if (report.trades.ruined) byId("group-note").append(" These tables end where the account had lost everything.");
  if (report.account.symbols) showSymbols(report.account.symbols);
}
