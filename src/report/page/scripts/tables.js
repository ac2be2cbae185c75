// Tables.

/**
 * Fills a table, and returns its rows' elements. Each column has a `title`, and `text(row)` for its cells. It may
 * have `tone(row)`, a number whose sign colours the cell, and `decorate(cell, row)`.
 */
function fillTable(table, columns, rows) {
  table.replaceChildren();
  const head = table.createTHead().insertRow();
  for (const { title } of columns) add(head, "th", { scope: "col" }, title);
  const body = table.createTBody();
  return rows.map((row) => {
    const line = body.insertRow();
    for (const { text, tone, decorate } of columns) {
      const cell = add(line, "td", tone ? { class: toneOf(tone(row)) } : {}, text(row));
      decorate?.(cell, row);
    }
    return line;
  });
}

/** A column that shows one field of each row. */
const column = (title, key, format = formatFixed) => ({ title, key, text: (row) => format(row[key]) });
const signedColumn = (title, key) => ({ ...column(title, key), tone: (row) => row[key] });

/** A column of bars that go left and right from zero. */
function barColumn(key, rows) {
  const [low, high] = extent([0, ...rows.map((row) => row[key])]);
  const percent = (size) => `${(100 * size) / (high - low || 1)}%`;
  const decorate = (cell, row) => {
    cell.className = "bars";
    const { style } = add(cell, "div", { class: toneOf(row[key]) });
    style.marginLeft = percent(Math.min(row[key], 0) - low);
    style.width = percent(Math.abs(row[key]));
  };
  return { title: "", text: () => "", decorate };
}

/** A format that gives a whole column the same decimals, so that its figures line up. */
function columnFormat(cells) {
  const [, largest] = extent(cells.map(Math.abs));
  if (largest < 0.1 || largest >= 1e9) return formatNumber;
  const decimals = cells.every((value) => Number.isInteger(value ?? 0)) ? 0 : largest < 10 ? 3 : 2;
  return guarded(numberFormat({ minimumFractionDigits: decimals, maximumFractionDigits: decimals }), 0, Infinity);
}

/** `fields` are a result's columns: { name, kind, cells }. Parameters are shown unrounded. */
function fillResultTable(table, fields) {
  const withClock = fields.some(({ kind, cells }) => kind === "time" && hasClock(cells));
  const formats = {
    parameter: (value) => String(value ?? "–"),
    time: (time) => formatTime(time, withClock),
    text: String,
  };
  const columns = fields.map(({ name, kind, cells, labels }) => {
    const format = labels ? (value) => labels[value] ?? "–" : (formats[kind] ?? columnFormat(cells));
    return { title: name, text: (row) => format(cells[row]) };
  });
  return fillTable(table, columns, [...fields[0].cells.keys()]);
}
