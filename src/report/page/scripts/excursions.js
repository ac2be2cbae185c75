// Each trade's result against the furthest that the price went against it (MAE), and in its favour (MFE).

const mostExcursionsDrawn = 1500;

function drawExcursions(closedTrades, select) {
  const every = Math.ceil(closedTrades.length / mostExcursionsDrawn);
  const trades = closedTrades.filter((_, place) => place % every === 0);
  for (const name of ["mae", "mfe"]) {
    const svg = byId(name).querySelector("svg");
    const key = `${name}_pct`;
    const plot = clearChart(svg, 240, { left: 58, right: 16, top: 10, bottom: 40 });
    const y = drawValueAxis(svg, plot, [0, ...trades.map((trade) => trade.pnl_pct)], { label: percentTick });
    const most = extent(trades.map((trade) => trade[key]))[1] || 1;
    const x = (value) => plot.left + (value / most) * plot.width;
    const label = (at, down, text) => add(svg, "text", { x: at, y: plot.bottom + down, "text-anchor": "middle" }, text);
    for (const tick of roundTicks(0, most, Math.round(plot.width / 75))) label(x(tick), 18, percentTick(tick));
    const drawn = every > 1 ? `, for one trade in ${every}` : "";
    label(x(most / 2), 35, `${name.toUpperCase()} across, and the net result up${drawn}`);
    for (const trade of trades) {
      if (!Number.isFinite(trade[key] + trade.pnl_pct)) continue;
      const dot = add(svg, "circle", { class: `dot ${toneOf(trade.pnl_pct)}`, cx: x(trade[key]), cy: y(trade.pnl_pct), r: 3 });
      addTip(dot, () => [...describeTrade(trade), `${name.toUpperCase()} ${formatNumber(trade[key])}%`]);
      dot.onclick = () => select(trade);
    }
  }
}
