// What the charts share: a plot's rectangle, its axes, and a pointer that reads values and zooms.

/** A notebook may keep its output at no width until it is shown. */
const hasWidth = () => document.body.clientWidth > 200;

const textWidth = (text) => 7.2 * text.length;

/** Empties a chart, and returns the rectangle left for the plot once the margins are taken off. */
function clearChart(svg, height, margins) {
  svg.replaceChildren();
  svg.setAttribute("height", height);
  const [right, bottom] = [svg.clientWidth - margins.right, height - margins.bottom];
  return { ...margins, right, bottom, width: right - margins.left, height: bottom - margins.top };
}

/** Round numbers between two, at most about `most` of them. */
function roundTicks(low, high, most, log = false) {
  if (log && high / low > 5) {
    const ticks = [];
    const decades = Math.log10(high) - Math.log10(low);
    const digits = decades > 2.5 ? [1] : decades > 1.3 ? [1, 2, 5] : [1, 2, 3, 5, 7];
    for (let power = Math.floor(Math.log10(low)); 10 ** power <= high; power += Math.ceil(decades / 6)) {
      ticks.push(...digits.map((digit) => digit * 10 ** power));
    }
    return ticks.filter((tick) => tick >= low && tick <= high);
  }
  const unit = 10 ** Math.floor(Math.log10((high - low) / most));
  const step = unit * [1, 2, 5, 10].find((digit) => (high - low) / (digit * unit) <= most + 0.5);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step);
}

function formatTick(tick) {
  const size = Math.abs(tick);
  return size >= 1e7 || (size > 0 && size < 1e-4) ? Number(tick.toPrecision(3)).toExponential() : formatPrice(tick);
}

const percentTick = (tick) => `${formatTick(tick)}%`;

/** Draws a scale that holds the values, and returns the function from a value to its height on the chart. */
function drawValueAxis(svg, plot, values, { log = false, label = formatTick } = {}) {
  let [low, high] = extent(values);
  if (low > high) [low, high] = [0, 1];
  if (high - low <= 1e-6 * Math.abs(high)) low -= Math.abs(high) / 100 || 1;
  const isLog = log && low > 0;
  const warp = isLog ? (value) => Math.log(Math.max(value, Number.MIN_VALUE)) : (value) => value;
  const y = (value) => plot.bottom - ((warp(value) - warp(low)) / (warp(high) - warp(low))) * plot.height;
  for (const tick of roundTicks(low, high, Math.max(2, Math.round(plot.height / 42)), isLog)) {
    add(svg, "line", { class: "grid", x1: plot.left, x2: plot.right, y1: y(tick), y2: y(tick) });
    add(svg, "text", { x: plot.left - 6, y: y(tick) + 4, "text-anchor": "end" }, label(tick));
  }
  return y;
}

/** The place of the last of some rising numbers that is at or below `value`, or else the first place. */
function placeAtOrBefore(numbers, value, first = 0, last = numbers.length - 1) {
  while (first < last) {
    const middle = Math.ceil((first + last) / 2);
    if (numbers[middle] <= value) first = middle;
    else last = middle - 1;
  }
  return first;
}

/** A chart whose horizontal axis is the bars from `view[0]` to `view[1]`. Draw into `inside`, which clips. */
class BarChart {
  /** `points` has the lists `bar` and, if the data has times, `time`. */
  constructor(svg, height, view, points, dated = true) {
    Object.assign(this, { svg, view, points });
    this.plot = clearChart(svg, height, { left: 58, right: 6, top: 10, bottom: dated ? 24 : 8 });
    if (dated) this.drawDates();
  }

  x = (bar) => this.plot.left + ((bar - this.view[0]) / (this.view[1] - this.view[0] || 1)) * this.plot.width;
  barAt = (pixel) => this.view[0] + ((pixel - this.plot.left) / this.plot.width) * (this.view[1] - this.view[0]);

  /** Labels the first point of each year, month, day, hour or minute: the longest of those that gives a few. */
  drawDates() {
    const { bar, time } = this.points;
    const [first, last] = this.view.map((end) => placeAtOrBefore(bar, end));
    const inView = Array.from({ length: last - first + 1 }, (_, i) => first + i);
    const texts = inView.map((point) => (time ? formatTime(time[point], true) : formatMoment(Math.floor(bar[point]))));
    let labels = [];
    for (const [compared, shown] of time ? [[4, 4], [7, 7], [10, 10], [13, 16], [19, 19]] : [[99, 99]]) {
      const begins = (text, i) => i > 0 && text.slice(0, compared) !== texts[i - 1].slice(0, compared);
      labels = texts.flatMap((text, i) => (begins(text, i) ? [[this.x(bar[inView[i]]), text.slice(0, shown)]] : []));
      if (labels.length >= 3) break;
    }
    let free = 0;
    for (const [x, whole] of labels) {
      const text = whole.replace(/ 00:00$/, "");
      const half = textWidth(text) / 2;
      if (x - half < free || x < this.plot.left || x + half > this.plot.right) continue;
      add(this.svg, "text", { x, y: this.plot.bottom + 18, "text-anchor": "middle" }, text);
      free = x + half + 24;
    }
  }

  /** Call this before drawing anything. */
  scaleTo(values, options) {
    this.y = drawValueAxis(this.svg, this.plot, values, options);
    const { left: x, top, width, height } = this.plot;
    const box = { x, y: top - 8, width: Math.max(width, 0), height: height + 16 };
    this.inside = add(this.svg, "svg", { ...box, viewBox: Object.values(box).join(" ") });
  }

  at = (bar, value) => `${this.x(bar).toFixed(1)},${Math.max(-1e4, Math.min(this.y(value), 1e4)).toFixed(1)}`;

  /** A line through the points, broken where a value is undefined. */
  pathThrough(bars, values) {
    const step = (value, i) => (Number.isFinite(values[i - 1]) ? "L" : "M") + this.at(bars[i], value);
    return values.map((value, i) => (Number.isFinite(value) ? step(value, i) : "")).join("");
  }

  drawBand(from, to, style) {
    const width = Math.max(this.x(to) - this.x(from), 1);
    add(this.inside, "rect", { class: style, x: this.x(from), y: this.plot.top, width, height: this.plot.height });
  }

  /** `readOut(bar, event)` gives the tooltip's lines. `zoom` is given two bars, or nothing to show them all. */
  followPointer(readOut, zoom) {
    const { svg, plot } = this;
    const cursor = add(svg, "rect", { class: "cursor", y: plot.top, height: plot.height });
    const under = (event) => Math.max(plot.left, Math.min(event.clientX - svg.getBoundingClientRect().left, plot.right));
    let anchor = null;
    svg.onpointermove = (event) => {
      cursor.setAttribute("x", Math.min(anchor ?? Infinity, under(event)));
      cursor.setAttribute("width", Math.abs(under(event) - (anchor ?? under(event))) + 1);
      showTip(event, readOut(this.barAt(under(event)), event));
    };
    svg.onpointerdown = (event) => {
      anchor = under(event);
      svg.onpointermove(event);
    };
    svg.onpointerup = (event) => {
      const ends = [anchor ?? under(event), under(event)].sort((a, b) => a - b);
      anchor = null;
      if (ends[1] - ends[0] > 5) zoom(ends.map(this.barAt));
    };
    svg.onpointerleave = (event) => {
      anchor = null;
      cursor.setAttribute("width", 0);
      if (event.pointerType === "mouse") hideTip();
    };
    svg.ondblclick = () => zoom();
  }
}
