// Users' text only ever enters the page as text nodes.
const DATA = JSON.parse(document.getElementById("data").textContent);
const PALETTE = ["#17638f", "#d9730d", "#2a9070", "#b5498c", "#7b66c4", "#b89b00", "#56b4e9", "#8a5a3c"];
const GREY = "#8b97a2";
const byId = (id) => document.getElementById(id);

function fill(element, attributes, children) {
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === "function") element[key] = value;
    else if (value != null) element.setAttribute(key, value);
  }
  for (const child of children.flat()) if (child != null) element.append(child);
  return element;
}
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const fixed = (digits) => (value) => value.toFixed(digits);
const whole = (value) => Math.round(value).toLocaleString("en");
const percent = (value) => `${(100 * value).toFixed(1)}%`;
const column = (rows, key) => rows.map((row) => row[key]);
const groupBy = (rows, key) => rows.reduce((groups, row) => { (groups.get(row[key]) ?? groups.set(row[key], []).get(row[key])).push(row); return groups; }, new Map());
const probability = (p) => (p < 1e-15 ? "< 1e-15" : p < 0.001 ? p.toExponential(0) : p.toFixed(3));
const number = (key, label, format = fixed(2)) => ({ key, label, format });
const legend = (entries) =>
  html("div", { class: "legend" }, entries.map(([label, colour]) => html("span", {}, html("i", { style: `background:${colour}` }), label)));

/** A sortable table. A column is { key, label, format, help }; one without a format holds text. */
function table(container, rows, columns, { pageSize = 10, searchText, onChoose } = {}) {
  let shown = rows, page = 0, sortedBy = null, direction = 1, chosen = rows[0];
  const collator = new Intl.Collator("en", { numeric: true });
  const body = html("tbody"), place = html("span");
  const turn = (label, by) => html("button", { onclick: () => { page += by; draw(); } }, label);
  const previous = turn("Previous", -1), next = turn("Next", 1);
  const search = html("input", { type: "search", placeholder: "Search", "aria-label": "Search", oninput: arrange });
  const heads = columns.map((column) =>
    html("th", { class: column.format ? null : "text", title: column.help }, html("button", { onclick: () => sort(column) }, column.label)));

  function sort(column) {
    direction = sortedBy === column ? -direction : 1;
    sortedBy = column;
    heads.forEach((head, k) => head.setAttribute("aria-sort", columns[k] !== column ? "none" : direction > 0 ? "ascending" : "descending"));
    arrange();
  }
  function arrange() {
    const wanted = search.value.trim().toLowerCase();
    shown = rows.filter((row) => !wanted || searchText(row).toLowerCase().includes(wanted));
    if (sortedBy) {
      const { key, format } = sortedBy, compare = format ? (a, b) => a - b : collator.compare;
      shown.sort((a, b) => (a[key] == null) - (b[key] == null) || direction * compare(a[key], b[key]));
    }
    page = 0;
    draw();
  }
  function draw() {
    const start = page * pageSize, visible = shown.slice(start, start + pageSize);
    body.replaceChildren(...visible.map((row) => {
      const choose = () => { chosen = row; draw(); onChoose(row); };
      const choosable = { tabindex: 0, class: row === chosen ? "chosen" : null, onclick: choose, onkeydown: (event) => { if (event.key === "Enter") choose(); } };
      return html("tr", onChoose ? choosable : {}, columns.map(({ key, format }) =>
        format ? html("td", {}, row[key] == null ? "–" : format(row[key])) : html("td", { class: "text", title: row[key] }, row[key] ?? "–")));
    }));
    place.textContent = shown.length ? `${whole(start + 1)}–${whole(start + visible.length)} of ${whole(shown.length)}` : "Nothing found";
    previous.disabled = page === 0;
    next.disabled = start + pageSize >= shown.length;
  }
  const controls = [searchText ? search : null, ...(rows.length > pageSize ? [place, previous, next] : [])];
  container.replaceChildren(html("div", { class: "controls" }, controls), html("div", { class: "scroll" }, html("table", {}, html("thead", {}, html("tr", {}, heads)), body)));
  draw();
  if (onChoose && chosen) onChoose(chosen);
}

function ticks(low, high, count) {
  const rough = (high - low) / count, power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((multiple) => multiple * power >= rough), values = [];
  for (let k = Math.ceil(low / step); k * step <= high + step * 1e-9; k++) values.push(Number((k * step).toPrecision(12)));
  return values;
}

function extent(lists, margin) {
  let low = Infinity, high = -Infinity;
  for (const list of lists) for (const value of list ?? []) if (value != null) { low = Math.min(low, value); high = Math.max(high, value); }
  if (low > high) return [0, 1];
  const room = (high - low) * margin || (low === high ? 1 : 0);
  return [low === 0 ? 0 : low - room, high + room];
}

const MARKS = {
  line: ({ x, y, dash, width }, X, Y, colour) => svg("path", {
    d: Array.from(x, (_, k) => (y[k] == null ? "" : `${k && y[k - 1] != null ? "L" : "M"}${X(x[k])} ${Y(y[k])}`)).join(""),
    fill: "none", stroke: colour, "stroke-width": width ?? 1.6, "stroke-dasharray": dash ? "5 4" : null, "stroke-linejoin": "round" }),
  area: ({ x, y, opacity }, X, Y, colour) => svg("path", {
    d: `M${X(x[0])} ${Y(0)}${Array.from(x, (_, k) => `L${X(x[k])} ${Y(y[k] ?? 0)}`).join("")}V${Y(0)}z`, fill: colour, "fill-opacity": opacity ?? 0.45 }),
  points: ({ x, y, size, low, high }, X, Y, colour) => svg("g", { stroke: colour, "stroke-linecap": "round" },
    svg("path", { d: Array.from(x, (_, k) => (y[k] == null ? "" : `M${X(x[k])} ${Y(y[k])}h0`)).join(""), "stroke-width": size ?? 6 }),
    low && svg("path", { d: Array.from(x, (_, k) => (low[k] == null ? "" : `M${X(x[k])} ${Y(low[k])}V${Y(high[k])}`)).join("") })),
};

/** A plot with labelled axes. A series is { mark, x, y, label, colour }; a mark is a key of MARKS or a function. */
function plot(container, { series, xLabel, yLabel, height = 230, xRange, yRange, xNames, yTicks = true }) {
  function draw() {
    const width = container.clientWidth || 600, left = 60, right = width - 16, top = 8, bottom = height - 40;
    const [x0, x1] = xRange ?? (xNames ? [-0.5, xNames.length - 0.5] : extent(series.map((s) => s.x), 0.02));
    const [y0, y1] = yRange ?? extent(series.flatMap((s) => [s.y, s.low, s.high, s.mark === "area" ? [0] : []]), 0.06);
    const X = (x) => +(left + ((x - x0) / (x1 - x0)) * (right - left)).toFixed(1);
    const Y = (y) => +(bottom - ((y - y0) / (y1 - y0)) * (bottom - top)).toFixed(1);
    const colours = series.map((s, k) => s.colour ?? PALETTE[k % PALETTE.length]);
    const label = (text, attributes) => svg("text", { fill: "#5a6875", "text-anchor": "middle", ...attributes }, text);
    const tick = (value) => value.toLocaleString("en", { maximumSignificantDigits: 7, notation: Math.abs(value) >= 1e5 ? "compact" : "standard" });
    const xTicks = xNames ? xNames.map((name, k) => [k, name]) : ticks(x0, x1, Math.max(2, width / 100)).map((x) => [x, tick(x)]);
    container.replaceChildren(
      svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${yLabel} against ${xLabel}` },
        (yTicks ? ticks(y0, y1, height / 55) : []).flatMap((y) => [
          svg("path", { d: `M${left} ${Y(y)}H${right}`, stroke: "#e9edf0" }), label(tick(y), { x: left - 6, y: Y(y) + 4, "text-anchor": "end" })]),
        xTicks.flatMap(([x, text]) => [svg("path", { d: `M${X(x)} ${bottom}v4`, stroke: GREY }), label(text, { x: X(x), y: bottom + 17 })]),
        svg("path", { d: `M${left} ${bottom}H${right}`, stroke: GREY }),
        svg("svg", { x: left, width: right - left, height: bottom + 3, viewBox: `${left} 0 ${right - left} ${bottom + 3}`, style: `width:${right - left}px` },
          series.map((s, k) => (MARKS[s.mark ?? "line"] ?? s.mark)(s, X, Y, colours[k]))),
        label(xLabel, { x: (left + right) / 2, y: height - 5 }),
        label(yLabel, { transform: `translate(12 ${(top + bottom) / 2}) rotate(-90)` })),
      legend(series.flatMap((s, k) => (s.label ? [[s.label, colours[k]]] : []))));
  }
  container.classList.add("plot");
  container.redraw = draw;
  draw();
}
addEventListener("resize", () => document.querySelectorAll(".plot").forEach((container) => container.redraw()));

/** Fill a figure, or hide it if this run has nothing for it. */
function show(id, isAvailable, draw) {
  const container = byId(id);
  if (!container) return;
  container.parentElement.hidden = !isAvailable;
  if (isAvailable) draw(container);
}
const showTable = (id, rows, columns) => show(id, rows.length, (container) => table(container, rows, columns));

/** A histogram of `values`, each counted `weights` times, as the x and y of an area. */
function histogram(values, weights, step) {
  const counts = Array(Math.floor(extent([values], 0)[1] / step) + 1).fill(0);
  values.forEach((value, k) => { counts[Math.floor(value / step)] += weights?.[k] ?? 1; });
  return { mark: "area", x: counts.flatMap((_, k) => [k * step, (k + 1) * step]), y: counts.flatMap((count) => [count, count]) };
}

/** Validation losses as solid lines and training losses as dashed ones, in a colour for each `model`. */
const trainingCurves = (id, curves) => show(id, curves.length, (container) => plot(container, {
  series: [...groupBy(curves, "model")].flatMap(([label, rows], k) => {
    const line = { x: column(rows, "step"), colour: PALETTE[k % PALETTE.length] }, validation = { ...line, y: column(rows, "validation") };
    return [{ ...validation, label }, { ...validation, mark: "points" }, { ...line, y: column(rows, "training"), dash: true }];
  }),
  xLabel: "Step", yLabel: "Loss", height: 320 }));
