// Charts, drawn by Plotly. Plotly reads tags in its labels, so every name and text is escaped here, in one place.
import { BLUE, GREY, INK } from "report/colours.js";
import { button, download, html, show } from "report/dom.js";
import { column, largest, shortened } from "report/values.js";

const { matchMedia, Plotly, ResizeObserver } = globalThis;
const IS_TOUCHED = matchMedia("(pointer: coarse)").matches;
const PRINT_SCALE = 3; // of a PNG, which gives 300 dpi at the width of a page
const LETTER_WIDTH = 7; // pixels

/** Text, or nested lists of it, as Plotly shows it unchanged. */
function literal(text) {
  if (Array.isArray(text)) return text.map(literal);
  return text == null
    ? text
    : String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;").replaceAll("\n", "<br>");
}

/** An axis from its title, or from Plotly's settings with a plain `title`. */
export function axis(given) {
  const { title = "", ticktext, ...settings } = typeof given === "string" ? { title: given } : given;
  const style = {
    automargin: true,
    zeroline: false,
    showline: true,
    linecolor: GREY,
    gridcolor: "#edf0f3",
    ticks: "outside",
    ticklen: 3,
  };
  return {
    ...style,
    hoverformat: ",.3~f",
    title: { text: literal(title), standoff: 6, font: { size: 12 } },
    ticktext: literal(ticktext),
    ...settings,
  };
}

/** An axis whose places 0, 1, 2 and so on have names, shortened to a share of the chart's width. */
export const namedAxis = (names, container, share = 0.3) => ({
  tickvals: names.map((_, k) => k),
  ticktext: names.map((name) =>
    shortened(name, Math.max(Math.floor(share * container.clientWidth / LETTER_WIDTH), 10))
  ),
  showgrid: false,
});

/** An axis of fold changes, on which halving and doubling look alike. It spans at least `least`-fold each way. */
export function foldAxis(title, values, least = 2) {
  const reach =
    largest(values.filter((value) => value > 0).map((value) => Math.abs(Math.log10(value))), Math.log10(least)) * 1.05;
  const steps = reach > 1.3 ? [10, 100, 1000] : [2, 4, 8, 16];
  return {
    title,
    type: "log",
    range: [-reach, reach],
    tickvals: [1, ...steps, ...steps.map((step) => 1 / step)],
    tickformat: ".3~g",
  };
}

export const line = (x, y, { colour = BLUE, dash, width = 1.6, ...rest } = {}) => ({
  x,
  y,
  mode: "lines",
  line: { color: colour, dash, width },
  ...rest,
});
export const area = (x, y, style) => line(x, y, { fill: "tozeroy", width: 1, ...style });
export const points = (x, y, { colour = BLUE, size = 6, marker, ...rest } = {}) => ({
  x,
  y,
  mode: "markers",
  marker: { color: colour, size, ...marker },
  ...rest,
});
/** A dashed line to compare with. */
export const guide = (x, y, style) =>
  line(x, y, { colour: GREY, dash: "dash", width: 1.2, hoverinfo: "skip", ...style });
export const ring = (x, y) =>
  points(x, y, { colour: INK, size: 16, marker: { symbol: "circle-open", line: { width: 2 } }, hoverinfo: "skip" });
export const colourBar = (title) => ({ title: { text: title, side: "right" }, thickness: 12, outlinewidth: 0 });

/** Bars of width `step` that count the values, each `weights` times. */
export function histogram(values, weights, step, { colour = BLUE, ...rest } = {}) {
  const counts = new Map();
  values.forEach((value, k) => {
    const bin = Math.floor(value / step);
    counts.set(bin, (counts.get(bin) ?? 0) + (weights?.[k] ?? 1));
  });
  const x = [...counts.keys()].map((bin) => (bin + 0.5) * step);
  return { type: "bar", x, y: [...counts.values()], width: step, marker: { color: colour }, ...rest };
}

function prepared(trace, container) {
  const name = trace.name && shortened(trace.name, Math.max(Math.floor(container.clientWidth / LETTER_WIDTH) - 14, 20));
  const hoverinfo = trace.hovertext ? "text" : trace.name ? "x+y+name" : "x+y";
  return { hoverinfo, showlegend: Boolean(name), ...trace, name: literal(name), hovertext: literal(trace.hovertext) };
}

function mount(container) {
  const plot = Object.assign(html("div", { class: "plot" }), { resets: 0 });
  const save = (format) => async () => {
    const size = { width: plot.clientWidth, height: plot.clientHeight, scale: format === "png" ? PRINT_SCALE : 1 };
    download(`${container.id || "chart"}.${format}`, await Plotly.toImage(plot, { format, ...size }));
  };
  // On a touch screen a drag scrolls the page, until zooming is asked for.
  const zoom = IS_TOUCHED && button("Zoom by dragging", () => Plotly.relayout(plot, { dragmode: "zoom" }));
  const tools = [
    zoom,
    button("Reset view", () => plot.reset()),
    button("Save SVG", save("svg")),
    button("Save PNG", save("png")),
  ];
  container.replaceChildren(plot, html("div", { class: "tools" }, tools));
  let width = plot.clientWidth;
  new ResizeObserver(() => {
    if (plot.clientWidth && plot.clientWidth !== width) Plotly.relayout(plot, { width: width = plot.clientWidth });
  }).observe(plot);
  return plot;
}

/**
 * Draw or redraw a chart. `x` and `y` are axes, and `layout` holds more of Plotly's settings.
 * `onClick` takes the `customdata` of a point. With `onRange(from, to)`, the caller redraws when x is zoomed or reset.
 * The user's view outlasts a redraw as long as `keepViewOf` is the same.
 */
export function chart(container, settings) {
  const { traces, x = {}, y = {}, height = 260, annotations = [], layout, keepViewOf, onClick, onRange } = settings;
  const isNew = !container.querySelector(".plot"), plot = isNew ? mount(container) : container.querySelector(".plot");
  const frame = {
    height,
    width: plot.clientWidth,
    margin: { l: 52, r: 14, t: 10, b: 40 },
    font: { family: "Helvetica, Arial, sans-serif", size: 12, color: INK },
    xaxis: axis(x),
    yaxis: axis(y),
    legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom", itemsizing: "constant", maxheight: 0.35 },
    showlegend: traces.some((trace) => trace.name),
    barmode: "overlay",
    hovermode: "closest",
    hoverlabel: { namelength: -1 },
    dragmode: IS_TOUCHED ? false : "zoom",
    annotations: annotations.map((note) => ({ showarrow: false, ...note, text: literal(note.text) })),
    uirevision: keepViewOf && `${keepViewOf} ${plot.resets}`,
    ...layout,
  };
  const config = { displayModeBar: false, showTips: false, doubleClick: false };
  // Plotly writes the zoom into the layout that it is given, and the original is needed for a reset.
  Plotly.react(plot, traces.map((trace) => prepared(trace, container)), structuredClone(frame), config);
  plot.reset = () => {
    plot.resets += 1;
    if (onRange) onRange();
    else chart(container, settings);
  };
  plot.handlers = { onClick, onRange };
  if (!isNew) return plot;
  // A handler may redraw, which must wait until Plotly has finished with the event.
  plot.on("plotly_click", ({ points: [{ customdata }] }) => {
    if (customdata != null) setTimeout(() => plot.handlers.onClick?.(customdata));
  });
  plot.on("plotly_relayout", (change) => {
    if ("xaxis.range[0]" in change || "xaxis.range[1]" in change) {
      setTimeout(() => plot.handlers.onRange?.(...plot.layout.xaxis.range));
    }
  });
  plot.on("plotly_doubleclick", () => setTimeout(() => plot.reset()));
  return plot;
}

/** A chart in the figure `id`, which is hidden if there is nothing for it. `settings` takes the container. */
export const showChart = (id, isAvailable, settings) =>
  show(id, isAvailable, (container) => chart(container, settings(container)));

/** The settings of a chart of estimates, one a line. A row is { label, value, low, high, colour, note }. */
export function intervals(container, rows, x, reference) {
  const places = rows.map((_, k) => k), range = [rows.length - 0.5, -0.5];
  const bars = {
    array: rows.map((row) => row.high - row.value),
    arrayminus: rows.map((row) => row.value - row.low),
    color: GREY,
    width: 0,
  };
  const estimates = points(column(rows, "value"), places, {
    colour: rows.map((row) => row.colour ?? BLUE),
    size: 9,
    error_x: {
      ...bars,
      array: bars.array.map((reach) => Math.max(reach, 0)),
      arrayminus: bars.arrayminus.map((reach, k) => rows[k].low == null ? 0 : reach),
    },
    hovertext: rows.map((row) => `${row.label}\n${row.note}`),
  });
  return {
    traces: [...(reference == null ? [] : [guide([reference, reference], range)]), estimates],
    x,
    y: { ...namedAxis(column(rows, "label"), container), range },
    height: 60 + rows.length * (rows.length > 12 ? 16 : 30),
  };
}
