// The heat map. Each map in the data has the scores along some parameters, with its first axis running fastest.

const parameterOrder = (value) => (value === "off" ? Infinity : value);
const binOf = (axis, value) => axis.lows.findLastIndex((low) => parameterOrder(low) <= parameterOrder(value));

class HeatMap {
  constructor(heat, chosen) {
    Object.assign(this, { heat, chosen });
    const [x, y, metric, fold] = (this.selects = ["x", "y", "metric", "fold"].map((name) => byId(`heat-${name}`)));
    for (const select of [x, y]) heat.parameters.forEach(({ name }) => add(select, "option", {}, name));
    heat.metrics.forEach(({ name }) => add(metric, "option", { value: name }, ignoresSize(name) ? `${name} (ignores size)` : name));
    y.selectedIndex = Math.min(1, heat.parameters.length - 1);
    metric.selectedIndex = heat.metrics.findIndex(({ name }) => name === heat.ranked_by);
    x.parentElement.hidden = y.parentElement.hidden = heat.parameters.length === 1;
    fold.parentElement.hidden = heat.parameters.length <= 2 && !heat.maps[0].scores.some(({ count }) => count);
    for (const select of this.selects) select.onchange = () => this.draw();

    // A slider's first position stands for all its values.
    this.sliders = heat.maps.at(-1).axes.map((axis) => {
      const label = add(byId("heat-sliders"), "label");
      const name = add(label, "span", {}, this.parameterOf(axis).name);
      const input = add(label, "input", { type: "range", min: 0, max: axis.lows.length, value: 0, "aria-label": name.textContent });
      input.oninput = () => this.draw();
      return { axis, label, input, output: add(label, "output") };
    });
    reveal("heat");
  }

  parameterOf = (axis) => this.heat.parameters.find(({ place }) => place === axis.place);

  valueLabel(axis, value) {
    return this.parameterOf(axis).labels[value] ?? (value === "off" ? value : formatPrice(value));
  }

  binLabel(axis, bin) {
    const [low, high] = [axis.lows[bin], axis.highs[bin]].map((value) => this.valueLabel(axis, value));
    return low === high ? low : `${low} to ${high}`;
  }

  /** The two axes, and the score of each cell among the combinations that the sliders let through. */
  gather(places, fixed, metricAt, useMean) {
    const has = ({ axes }, place) => axes.some((axis) => axis.place === place);
    const map = fixed.length > 0 ? this.heat.maps.at(-1) : this.heat.maps.find((one) => places.every((place) => has(one, place)));
    const [across, up] = places.map((place) => map.axes.find((axis) => axis.place === place));
    const binIn = (axis) => {
      const stride = map.axes.slice(0, map.axes.indexOf(axis)).reduce((product, { lows }) => product * lows.length, 1);
      return (cell) => Math.floor(cell / stride) % axis.lows.length;
    };
    const [columnOf, rowOf] = [binIn(across), across === up ? () => 0 : binIn(up)];
    const tests = fixed.map(({ axis, bin }) => [binIn(axis), bin]);
    const { best, mean = best, count } = map.scores[metricAt];
    const better = this.heat.metrics[metricAt].smallest_first ? Math.min : Math.max;
    const cells = new Map();
    best.forEach((score, cell) => {
      if (Number.isNaN(score) || tests.some(([binAt, bin]) => binAt(cell) !== bin)) return;
      const [column, row] = [columnOf(cell), rowOf(cell)];
      const key = row * across.lows.length + column;
      const own = cells.get(key) ?? cells.set(key, { column, row, best: score, sum: 0, count: 0 }).get(key);
      own.best = better(own.best, score);
      own.sum += mean[cell] * (count?.[cell] ?? 1);
      own.count += count?.[cell] ?? 1;
    });
    const inOrder = [...cells.values()].sort((a, b) => a.row - b.row || a.column - b.column);
    return { across, up, cells: inOrder.map((cell) => ({ ...cell, score: useMean ? cell.sum / cell.count : cell.best })) };
  }

  draw() {
    const [x, y, metric, fold] = this.selects;
    // Choosing the other axis's parameter swaps the two.
    if (this.shown && x.selectedIndex === y.selectedIndex) [y.selectedIndex, x.selectedIndex] = this.shown;
    this.shown = [x.selectedIndex, y.selectedIndex];
    const places = this.shown.map((index) => this.heat.parameters[index].place);
    const fixed = [];
    for (const { axis, label, input, output } of this.sliders) {
      const bin = input.valueAsNumber - 1;
      label.hidden = places.includes(axis.place);
      output.textContent = bin < 0 ? "all" : this.binLabel(axis, bin);
      if (!label.hidden && bin >= 0) fixed.push({ axis, bin });
    }
    const chosen = this.chosen.filter((values) => fixed.every(({ axis, bin }) => binOf(axis, values[axis.place]) === bin));
    const gathered = this.gather(places, fixed, metric.selectedIndex, fold.value === "mean");
    // One scale serves every position of the sliders, so that their maps can be compared.
    const scores = this.heat.maps.at(-1).scores[metric.selectedIndex].best;
    const scale = fixed.length > 0 ? scores : gathered.cells.map(({ score }) => score);
    this.drawCells(gathered, this.heat.metrics[metric.selectedIndex], extent(scale), chosen);
  }

  drawCells({ across, up, cells }, metric, ends, chosen) {
    const svg = byId("heat-map");
    const isStrip = across === up;
    const [columns, rows] = [across.lows.length, isStrip ? 1 : up.lows.length];
    const labelsOf = (axis) => axis.lows.map((low) => this.valueLabel(axis, low).slice(0, 14));
    const widest = (axis) => Math.max(...labelsOf(axis).map(textWidth));
    const plot = clearChart(svg, 350, { left: isStrip ? 8 : widest(up) + 28, right: 8, top: 4, bottom: 76 });
    const [width, height] = [plot.width / columns, plot.height / rows];
    const [xOf, yOf] = [(column) => plot.left + (column + 0.5) * width, (row) => plot.bottom - (row + 0.5) * height];
    const label = (x, y, text, more) => add(svg, "text", { x, y, "text-anchor": "middle", ...more }, text);
    const reach = Math.max(...ends.map((end) => Math.abs(end - metric.neutral))) || 1;
    const paint = (element, score) => shade(element, "fill", ((metric.smallest_first ? -1 : 1) * (score - metric.neutral)) / reach);
    const hasRoom = height >= 16 && cells.every(({ score }) => textWidth(formatBrief(score)) + 2 <= width);

    // With one parameter there is room to show the score as a height too.
    const stripY = (score) => plot.top + (plot.height / 2) * (1 - (0.9 * (score - metric.neutral)) / reach);
    for (const { column, row, score } of cells) {
      const cell = add(svg, "rect", { class: "cell", x: xOf(column) - width / 2, y: yOf(row) - height / 2, width, height });
      const style = paint(cell, score);
      if (hasRoom) label(xOf(column), yOf(row) + 4, formatBrief(score), { class: `score ${style}` });
      else if (isStrip) add(svg, "circle", { class: `score ${style}`, cx: xOf(column), cy: stripY(score), r: 2 });
      const place = (axis, bin) => `${this.parameterOf(axis).name} = ${this.binLabel(axis, bin)}`;
      addTip(cell, () => [place(across, column), ...(isStrip ? [] : [place(up, row)]), `${metric.name} ${formatNumber(score)}`]);
    }
    for (const values of chosen) {
      const [x, y] = [xOf(binOf(across, values[across.place])), yOf(isStrip ? 0 : binOf(up, values[up.place]))];
      const [wide, tall] = [Math.max(width - 2, 8), Math.max(height - 2, 8)];
      add(svg, "rect", { class: "chosen", x: x - wide / 2, y: y - tall / 2, width: wide, height: tall, rx: 3 });
    }

    const everyFor = (needed, room) => Math.ceil(needed / room);
    labelsOf(across).forEach((text, bin) => {
      const fits = xOf(bin) + textWidth(text) / 2 <= svg.clientWidth && xOf(bin) >= textWidth(text) / 2;
      if (fits && bin % everyFor(widest(across) + 10, width) === 0) label(xOf(bin), plot.bottom + 16, text, { class: "tick" });
    });
    label(plot.left + plot.width / 2, plot.bottom + 33, this.parameterOf(across).name, { class: "name" });
    if (!isStrip) {
      labelsOf(up).forEach((text, bin) => {
        if (bin % everyFor(18, height) === 0) label(plot.left - 6, yOf(bin) + 4, text, { class: "tick", "text-anchor": "end" });
      });
      label(-(plot.top + plot.height / 2), 12, this.parameterOf(up).name, { class: "name", transform: "rotate(-90)" });
    }
    if (cells.length > 0) this.drawLegend(svg, plot, metric, reach, paint);
  }

  drawLegend(svg, plot, { neutral, may_be_negative }, reach, paint) {
    const [low, high] = [Math.max(neutral - reach, may_be_negative ? -Infinity : 0), neutral + reach];
    const [steps, width, y] = [40, Math.min(plot.width - 60, 260), plot.bottom + 44];
    const x = (score) => plot.left + plot.width / 2 + width * ((score - low) / (high - low) - 0.5);
    for (let step = 0; step < steps; ++step) {
      const score = low + (step * (high - low)) / steps;
      paint(add(svg, "rect", { class: "legend", x: x(score), y, width: width / steps + 1, height: 9 }), score + (high - low) / steps / 2);
    }
    for (const score of x(neutral) - x(low) > 35 ? [low, neutral, high] : [neutral, high]) {
      add(svg, "text", { class: "legend", x: x(score), y: y + 24, "text-anchor": "middle" }, formatNumber(score));
    }
  }
}
