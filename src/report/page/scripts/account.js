// Equity, drawdown, the rolling Sharpe ratio and a portfolio's positions. These charts share one zoom.

/** The money by which `values` lie below their peak, given that in percent. */
function fallsInMoney(values, percents) {
  let peak = values[0];
  return values.map((value, i) => {
    if (percents[i] < 99) peak = value / (1 - percents[i] / 100); // Near ruin the division loses its digits.
    return (-peak * percents[i]) / 100;
  });
}

class AccountCharts {
  constructor({ account, tests, benchmark }) {
    Object.assign(this, { account, tests, benchmark });
    const { bar, time, close, equity, positions } = account.curves;
    this.view = this.whole = [bar[0], bar.at(-1)];
    this.withClock = hasClock(time);
    const spread = (values) => extent(values).reduce((low, high) => high / low);
    byId("log-scale").checked = Math.max(spread(equity), spread(close)) > 10;
    byId("log-scale").onchange = byId("growth-unit").onchange = byId("show-hold").onchange = () => this.draw();
    byId("hold-key").textContent = benchmark;
    reveal("growth");
    if (positions) reveal("holding");
    if (account.rolling) reveal("rolling").querySelector("h2").append(`, over ${account.rolling.window} ${time ? "days" : "bars"}`);
  }

  draw() {
    const { cash, curves, rolling, drawdowns } = this.account;
    const inMoney = byId("growth-unit").value === "money";
    const beside = (held, own) => [
      ...(byId("show-hold").checked ? [{ name: this.benchmark, style: "hold", values: held }] : []),
      { name: "Strategy", style: "strategy", values: own },
    ];
    const start = inMoney ? cash : 1;
    const held = curves.close.map((price) => (start * price) / curves.close[0]);
    const own = curves.equity.map((value) => start * value);
    const growth = (value) => `${formatFixed(100 * (value / start - 1))}%, ${formatFixed((cash * value) / start)}`;
    const log = byId("log-scale").checked;
    const growthTick = (tick) => (log ? `${formatTick(tick)}×` : percentTick(Number((100 * tick - 100).toFixed(8))));
    const label = inMoney ? formatTick : growthTick;
    this.drawLines("equity", 250, curves, beside(held, own), { log, label, dated: false, format: growth });

    const falls = (values, percents) => (inMoney ? fallsInMoney(values, percents) : percents.map((fall) => -fall));
    const lines = beside(falls(held, curves.hold_drawdown), falls(own, curves.drawdown));
    const underwater = this.drawLines("drawdown", 150, curves, lines, {
      filled: true,
      reaching: [0],
      ...(inMoney ? {} : { label: percentTick, format: (fall) => `${formatFixed(fall)}%` }),
    });
    drawdowns.trough_bar.forEach((bar, rank) => {
      const depth = -(inMoney ? drawdowns.money : drawdowns.depth_pct)[rank];
      const [x, y] = [underwater.x(bar), underwater.y(depth)];
      if (bar < this.view[0] || bar > this.view[1]) return;
      add(underwater.svg, "circle", { class: "rank", cx: x, cy: y, r: 7 });
      add(underwater.svg, "text", { class: "rank", x, y: y + 4, "text-anchor": "middle" }, rank + 1);
    });

    const alone = (name, values) => [{ name, style: "strategy", values }];
    if (rolling) this.drawLines("rolling-sharpe", 210, rolling, alone("Sharpe", rolling.sharpe), { reaching: [0] });
    if (curves.positions) this.drawLines("positions", 210, curves, alone("Positions", curves.positions), { reaching: [0, 5] });
  }

  drawLines(id, height, points, lines, { dated, filled, reaching = [], log, label, format = formatFixed }) {
    const chart = new BarChart(byId(id), height, this.view, this.account.curves, dated);
    const [first, last] = this.view.map((end) => placeAtOrBefore(points.bar, end));
    const inView = (values) => values.slice(first, last + 2);
    chart.scaleTo([...reaching, ...lines.flatMap(({ values }) => inView(values))], { log, label });
    this.tests.forEach(([begin, end], fold) => fold % 2 === 1 && chart.drawBand(begin, end, "band"));
    for (const { style, values } of lines) {
      const d = chart.pathThrough(inView(points.bar), inView(values));
      if (filled && d) add(chart.inside, "path", { class: `area ${style}`, d: `${d}V${chart.y(0)}H${chart.plot.left}` });
      add(chart.inside, "path", { class: `line ${style}`, d });
    }
    const readOut = (bar) => {
      const point = placeAtOrBefore(points.bar, bar + 0.5);
      const moment = formatMoment(points.bar[point], points.time?.[point], this.withClock);
      return [moment, ...lines.map(({ name, values }) => `${name} ${format(values[point])}`)];
    };
    chart.followPointer(readOut, (view = this.whole) => {
      if (view[1] - view[0] >= 2) this.view = view;
      this.draw();
    });
    return chart;
  }
}
