// Elements, numbers and the tooltip. Text from the data only ever becomes a text node, never markup.
"use strict";

const byId = (id) => document.getElementById(id);

/** Appends a child, which is an SVG element inside a chart and an HTML one elsewhere. */
function add(parent, tag, attributes = {}, text = "") {
  const element = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

/** Unhides the section with that id, and returns it. */
function reveal(id) {
  byId(id).hidden = false;
  return byId(id);
}

/** Turns an object of equally long columns into a list of rows. */
function rowsOf(columns) {
  const present = Object.entries(columns).filter(([, cells]) => cells);
  return present[0][1].map((_, row) => Object.fromEntries(present.map(([name, cells]) => [name, cells[row]])));
}

/** The least and the greatest of the finite values, or [Infinity, -Infinity]. */
function extent(values) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) {
    if (Number.isFinite(value)) [low, high] = [Math.min(low, value), Math.max(high, value)];
  }
  return [low, high];
}

const numberFormat = (options) => new Intl.NumberFormat("en-US", { signDisplay: "negative", ...options }).format;
const plainNumber = numberFormat({ maximumFractionDigits: 2 });
const twoDecimals = numberFormat({ minimumFractionDigits: 2, maximumFractionDigits: 2 });
const threeDigits = numberFormat({ maximumSignificantDigits: 3 });
const sevenDigits = numberFormat({ maximumSignificantDigits: 7 });
const compactNumber = numberFormat({ notation: "compact", maximumSignificantDigits: 3 });

/** Makes a format show a dash for what is undefined, and an exponent for sizes outside `least` to `most`. */
function guarded(format, least, most) {
  return (value) => {
    if (!Number.isFinite(value)) return "–";
    const size = Math.abs(value);
    return size >= most || (size > 0 && size < least) ? value.toExponential(2) : format(value);
  };
}

const formatNumber = guarded((value) => (Math.abs(value) < 1 ? threeDigits : plainNumber)(value), 1e-5, 1e9);
const formatFixed = guarded(twoDecimals, 0, 1e12);
const formatPrice = guarded(sevenDigits, 1e-7, 1e12);
const formatBrief = guarded((value) => (Math.abs(value) < 10 ? twoDecimals : compactNumber)(value), 0, 1e15);

/** The data's times are already the clock's, so they are written as if they were UTC. */
function formatTime(milliseconds, withClock) {
  const text = new Date(milliseconds).toISOString().slice(0, 19).replace("T", " ");
  return withClock ? text.replace(/:00$/, "") : text.slice(0, 10);
}

const oneDay = 86400000;
const hasClock = (times) => times?.some((time) => time % oneDay !== 0) ?? false;
const formatMoment = (bar, time, withClock) =>
  time === undefined ? `bar ${formatNumber(bar)}` : formatTime(time, withClock);

const ignoresSize = (metric) => ["pnl_pct", "avg_trade_pct", "profit_factor"].includes(metric);

/** The class that colours a gain or a loss. */
const toneOf = (value) => (value > 0 ? "win" : value < 0 ? "loss" : "flat");

/** Colours a cell, from red at -1 through neutral to green at 1. Returns the class that keeps its text legible. */
function shade(element, property, share) {
  const size = Math.min(Math.abs(share), 1);
  element.style[property] = `color-mix(in srgb, var(${share < 0 ? "--loss-fill" : "--win-fill"}) ${100 * size}%, var(--neutral))`;
  return size > 0.75 ? "on-strong" : "on-weak";
}

function showTip(event, lines) {
  const tip = reveal("tip");
  tip.textContent = lines.join("\n");
  tip.style.left = 0;
  const fits = event.clientX + tip.offsetWidth + 30 < innerWidth;
  tip.style.left = `${Math.max(0, fits ? event.clientX + 14 : event.clientX - tip.offsetWidth - 14)}px`;
  tip.style.top = `${Math.min(event.clientY + 14, innerHeight - tip.offsetHeight)}px`;
}

function hideTip() {
  byId("tip").hidden = true;
}

/** Shows the lines that `linesOf` gives while a pointer is on the element, or after a tap on it. */
function addTip(element, linesOf) {
  element.onpointermove = element.onpointerdown = (event) => showTip(event, linesOf(event));
  element.onpointerleave = (event) => event.pointerType === "mouse" && hideTip();
}
