// Fills in each section for which the data has a part.

function showSummary({ summary, hold, account }) {
  for (const { name, cells } of summary) {
    const tile = add(byId("tiles"), "div");
    add(tile, "dt", {}, name);
    const text = formatNumber(Math.abs(cells[0]) >= 1e5 ? Math.round(cells[0]) : cells[0]);
    add(tile, "dd", text.length > 8 ? { class: "long" } : {}, text);
    if (hold[name]) add(tile, "dd", { class: "quiet" }, `${account.symbols ? "benchmark" : "buy and hold"} ${formatNumber(hold[name][0])}`);
    if (ignoresSize(name)) add(tile, "dd", { class: "quiet" }, "ignores size");
  }
}

function showVerdict({ tone, headline, findings }) {
  byId("outcome").className = tone;
  byId("headline").textContent = headline;
  for (const finding of findings) add(byId("findings"), "li", {}, finding);
  byId("verdict").hidden = findings.length === 0;
}

function showBest({ heading, fields, combinations }, chosen) {
  byId("best").querySelector("h2").textContent = heading;
  fillResultTable(tableIn("best"), fields).forEach((line, row) => {
    line.classList.toggle("picked", chosen.some((values) => String(values) === String(combinations[row])));
  });
}

/** Joins the candles, the list and the excursions, so that a click on a trade in one shows it in the others. */
function setUpTrades({ trades, candles }) {
  const rows = rowsOf({ ...trades.listed, chart: trades.chart }).map((row, place) => ({ ...row, isOpen: place < trades.open }));
  const closed = rows.filter(({ isOpen }) => !isOpen);
  const select = (trade) => {
    show(trade);
    hideTip();
    byId("price").scrollIntoView({ block: "nearest" });
  };
  const chart = new CandleChart(candles, rows, select);
  const list = rows.length > 0 && new TradeList(rows, trades.count, select);
  const show = (trade) => [chart, list].forEach((part) => part.showTrade(trade));
  if (list) show(list.trades.find(({ isOpen }) => !isOpen) ?? list.trades[0]);
  if (closed.length === 0) return [chart];
  for (const id of ["mae", "mfe"]) reveal(id);
  return [chart, { draw: () => drawExcursions(closed, select) }];
}

function showReport(report) {
  document.body.removeAttribute("aria-busy");
  // Each of these texts goes into the element of the same id.
  for (const [id, text] of Object.entries(report.texts)) byId(id).textContent = text;
  document.title = `${report.texts.title}: hullspeed ${report.texts.kind}`;
  for (const warning of report.warnings) add(byId("warnings"), "li", {}, warning);
  if (report.verdict) showVerdict(report.verdict);
  if (report.best) showBest(report.best, report.chosen);
  if (report.folds) fillResultTable(tableIn("folds"), report.folds);

  const charts = report.heat ? [new HeatMap(report.heat, report.chosen)] : [];
  if (report.account) {
    showSummary(report);
    showTearSheet(report);
    charts.push(new AccountCharts(report), ...setUpTrades(report));
  }
  let width = null;
  const drawCharts = () => {
    if (width !== document.body.clientWidth && hasWidth()) charts.forEach((chart) => chart.draw());
    width = document.body.clientWidth;
  };
  drawCharts();
  new ResizeObserver(drawCharts).observe(document.body);
  addEventListener("scroll", hideTip);
}

unpack(JSON.parse(byId("data").textContent)).then(showReport);
