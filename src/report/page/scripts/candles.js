// Candles with the strategy's series, its fills, and its stops and targets. Bar n lies from n to n + 1 on the axis.

const mostTradesDrawn = 150;
const leastCandlePixels = 5;
const leastBarsShown = 12;

function describeTrade({ symbol, side, units, entry_bar, exit_bar, entry_price, exit_price, pnl_pct, reason }) {
  const amount = Number.isFinite(units) ? ` ${formatNumber(units)} units` : "";
  return [
    `${side}${amount}${symbol ? ` of ${symbol}` : ""}, bars ${formatNumber(entry_bar)} to ${formatNumber(exit_bar)}`,
    `${formatPrice(entry_price)} to ${formatPrice(exit_price)}: ${formatNumber(pnl_pct)}%, ${reason}`,
  ];
}

class CandleChart {
  /** The trades come largest first. `select` is called with one that is clicked. */
  constructor(candles, trades, select) {
    Object.assign(this, { candles, trades, select });
    this.withClock = hasClock(candles.time);
    this.panels = new Map([[0, byId("price")]]);
    candles.lines.forEach((line, place) => {
      line.style = `series-${place}`;
      const key = add(byId("series-keys"), "label", { class: `key ${line.style}` });
      line.box = add(key, "input", { type: "checkbox", checked: "" });
      line.box.onchange = () => this.draw();
      key.append(line.name);
      if (!this.panels.has(line.panel)) this.panels.set(line.panel, byId("panels").appendChild(byId("price").cloneNode()));
    });
    for (const [panel, svg] of this.panels) svg.id = panel === 0 ? "price" : `panel-${panel}`;
    byId("stop-key").hidden = !candles.stop.some(Number.isFinite);
    byId("target-key").hidden = !candles.target.some(Number.isFinite);
    const moves = { earlier: [-0.5, -0.5], later: [0.5, 0.5], closer: [0.25, -0.25], wider: [-0.5, 0.5] };
    for (const [id, shares] of Object.entries(moves)) {
      byId(id).onclick = () => this.zoom(this.view.map((end, i) => end + shares[i] * (this.view[1] - this.view[0])));
    }
    byId("all-bars").onclick = () => this.zoom();
    reveal("trading");
    this.useChart(candles.charts[0]);
    this.view = this.whole;
  }

  /** Turns to the candles of the symbol with that number. */
  useChart(number) {
    const { charts, firsts, bar, last_bar } = this.candles;
    const place = charts.indexOf(number);
    this.chart = number;
    this.rows = [firsts[place], (firsts[place + 1] ?? bar.length) - 1];
    this.whole = [bar[this.rows[0]] ?? 0, (last_bar[this.rows[1]] ?? 0) + 1];
  }

  showTrade(trade) {
    this.selected = trade;
    this.useChart(trade.chart);
    byId("charted-symbol").textContent = trade.symbol ? `: ${trade.symbol}` : "";
    const margin = Math.max(byId("price").clientWidth < 600 ? 15 : 30, (trade.exit_bar - trade.entry_bar) / 5);
    this.zoom([trade.entry_bar - margin, trade.exit_bar + 1 + margin]);
  }

  zoom([from, to] = this.whole) {
    const [first, last] = this.whole;
    const length = Math.min(Math.max(to - from, leastBarsShown), last - first);
    const start = Math.max(first, Math.min((from + to - length) / 2, last - length));
    this.view = [start, start + length];
    if (hasWidth()) this.draw();
  }

  /** The candles in view, merged so that each has room. */
  candlesInView() {
    const { bar, last_bar, time, open, high, low, close, stop, target, lines } = this.candles;
    const barsEach = Math.ceil(((this.view[1] - this.view[0]) * leastCandlePixels) / (byId("price").clientWidth - 64));
    const [first, last] = this.view.map((end) => placeAtOrBefore(bar, end, ...this.rows));
    const latest = (earlier, later) => (Number.isFinite(later) ? later : earlier);
    const merged = [];
    for (let row = first; row <= last; ++row) {
      const group = Math.floor(bar[row] / barsEach);
      if (merged.at(-1)?.group !== group) {
        merged.push({ group, bar: bar[row], time: time?.[row], open: open[row], high: high[row], low: low[row], lines: [] });
      }
      const candle = merged.at(-1);
      candle.end = last_bar[row] + 1;
      candle.high = Math.max(candle.high, high[row]);
      candle.low = Math.min(candle.low, low[row]);
      candle.close = close[row];
      candle.stop = latest(candle.stop, stop[row]);
      candle.target = latest(candle.target, target[row]);
      lines.forEach(({ values }, i) => (candle.lines[i] = latest(candle.lines[i], values[row])));
    }
    return merged;
  }

  draw() {
    const shown = this.candlesInView();
    const points = { bar: shown.map(({ bar, end }) => (bar + end) / 2), time: this.candles.time && shown.map(({ time }) => time) };
    const inView = this.trades.filter((trade) => trade.chart === this.chart && trade.exit_bar + 1 > this.view[0] && trade.entry_bar < this.view[1]);
    const drawn = inView.filter((trade, place) => place < mostTradesDrawn || trade === this.selected);
    for (const [panel, svg] of this.panels) {
      const lines = this.candles.lines
        .map((line, i) => ({ ...line, values: shown.map((candle) => candle.lines[i]) }))
        .filter((line) => line.panel === panel && line.box.checked);
      svg.toggleAttribute("hidden", panel > 0 && lines.length === 0);
      const chart = new BarChart(svg, panel === 0 ? 360 : 95, this.view, points, panel === 0);
      const values = lines.flatMap((line) => line.values);
      panel === 0 ? this.drawPrices(chart, shown, values, drawn) : chart.scaleTo(values);
      for (const { style, values } of lines) {
        add(chart.inside, "path", { class: `line ${style}`, d: chart.pathThrough(points.bar, values) });
      }
      if (panel === 0) this.drawLevels(chart, shown);
      if (panel === 0) drawn.forEach((trade) => this.drawTrade(chart, trade));
      const readOut = (bar, event) => event.target.closest(".trade")?.lines ?? this.describe(shown.findLast((one) => one.bar <= bar) ?? shown[0]);
      chart.followPointer(readOut, (view) => this.zoom(view));
    }
    const [, widest] = extent(shown.map(({ bar, end }) => end - bar));
    byId("price-note").textContent =
      (widest > 1 ? `A candle here joins up to ${formatNumber(widest)} bars. ` : "") +
      (drawn.length < inView.length ? `Drawn: the ${mostTradesDrawn} largest gains and losses in view. ` : "");
  }

  drawPrices(chart, shown, lineValues, trades) {
    const [low, high] = extent(shown.flatMap((candle) => [candle.low, candle.high]));
    // A line or a level far from the prices would squash the candles.
    const isNear = (value) => value > Math.max(0, 2 * low - high) && value < 2 * high - low;
    const others = [lineValues, shown.flatMap(({ stop, target }) => [stop, target]), trades.flatMap((trade) => [trade.entry_price, trade.exit_price])];
    chart.scaleTo([low, high, ...others.flat().filter(isNear)], { log: high / low > 10 });
    if (this.selected) chart.drawBand(this.selected.entry_bar, this.selected.exit_bar + 1, "selection");

    if (shown.every((candle) => candle.low === candle.high)) {
      const d = chart.pathThrough(shown.map(({ bar, end }) => (bar + end) / 2), shown.map(({ close }) => close));
      return add(chart.inside, "path", { class: "closes", d });
    }
    const paths = { "candles up": "", "candles down": "" };
    for (const candle of shown) {
      const middle = (candle.bar + candle.end) / 2;
      const [left, right] = [-0.33, 0.33].map((share) => middle + share * (candle.end - candle.bar));
      const body = [chart.at(left, candle.open), chart.at(right, candle.open), chart.at(right, candle.close), chart.at(left, candle.close)];
      paths[candle.close >= candle.open ? "candles up" : "candles down"] +=
        `M${chart.at(middle, candle.high)}L${chart.at(middle, candle.low)}M${body.join("L")}Z`;
    }
    for (const [style, d] of Object.entries(paths)) add(chart.inside, "path", { class: style, d });
  }

  drawLevels(chart, shown) {
    for (const kind of ["stop", "target"]) {
      const standing = shown.filter((candle) => Number.isFinite(candle[kind]));
      const d = standing.map((candle) => `M${chart.at(candle.bar, candle[kind])}H${chart.x(candle.end)}`).join("");
      add(chart.inside, "path", { class: `level ${kind}`, d });
    }
  }

  drawTrade(chart, trade) {
    const mark = add(chart.inside, "g", { class: `${trade.isOpen ? "open " : ""}trade ${toneOf(trade.pnl_pct)}` });
    const entry = chart.at(trade.entry_bar + 0.5, trade.entry_price);
    if (!trade.isOpen) {
      const [cx, cy] = chart.at(trade.exit_bar + 0.5, trade.exit_price).split(",");
      add(mark, "path", { class: "held", d: `M${entry}L${cx},${cy}` });
      add(mark, "circle", { cx, cy, r: 4 });
    }
    add(mark, "path", { d: `M${entry}l6,${trade.side === "long" ? 11 : -11}h-12z` });
    mark.lines = describeTrade(trade);
    mark.onclick = () => this.select(trade);
  }

  describe(candle) {
    const named = [
      ...["open", "high", "low", "close", "stop", "target"].map((name) => [name, candle[name]]),
      ...this.candles.lines.map(({ name }, i) => [name, candle.lines[i]]),
    ];
    const merged = candle.end - candle.bar > 1 ? `, ${formatNumber(candle.end - candle.bar)} bars` : "";
    return [
      formatMoment(candle.bar, candle.time, this.withClock) + merged,
      ...named.filter(([, value]) => Number.isFinite(value)).map(([name, value]) => `${name} ${formatPrice(value)}`),
    ];
  }
}
