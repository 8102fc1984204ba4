// Lanes along a sequence that zoom together: arcs, values and features. Positions count from 1.
// A lane is { title, height, draw }, and draw(from, to, width) gives its { traces, y, annotations }.
import { area, axis, chart, line, points } from "report/charts.js";
import { BLUE, INK, PALE, RED } from "report/colours.js";
import { html } from "report/dom.js";
import { column, groupBy, largest, shortened, sum, whole } from "report/values.js";

const GAP = 16, FRAME = 50; // pixels between lanes, and for the axis beneath them
const MOST_POINTS = 1500; // of a lane of values
const MOST_FEATURES = 3000;
const LETTER_WIDTH = 7;
const UNLABELLED = { showticklabels: false, ticks: "", showgrid: false };

function arcs(pairs, segments, colour, describe) {
  const x = [], y = [], customdata = [], hovertext = [];
  for (const pair of pairs) {
    const { i, j, isKnot } = pair, radius = (j - i) / 2, note = describe(pair);
    for (let step = 0; step <= segments + 1; step++) {
      const angle = Math.PI * step / segments, isBreak = step > segments;
      x.push(isBreak ? null : i + 1 + radius * (1 - Math.cos(angle)));
      y.push(isBreak ? null : radius * Math.sin(angle) * (isKnot ? -1 : 1));
      customdata.push((2 * step <= segments ? i : j) + 1);
      hovertext.push(note);
    }
  }
  return line(x, y, { colour, width: 1.4, customdata, hovertext });
}

/** The pairs that lie wholly in view fill the lane, and those that lead out of it are pale. */
export const arcLane = (rna, colouringNow) => ({
  title: "Pairs",
  height: 190,
  draw(from, to) {
    const isIn = (k) => from <= k + 1 && k < to, { levelOf, noteOf } = colouringNow();
    const inside = rna.pairs.filter(({ i, j }) => isIn(i) && isIn(j)).map((pair) => ({
      ...pair,
      colour: levelOf(pair.i).fill,
    }));
    const leaving = rna.pairs.filter(({ i, j }) => isIn(i) !== isIn(j)), segments = inside.length > 1500 ? 6 : 24;
    const describe = ({ i, j }) => `${rna.letters[i]}${i + 1} with ${rna.letters[j]}${j + 1}\n${noteOf(i)}`;
    const reach = (isKnot) =>
      largest(
        (inside.length ? inside : leaving).filter((pair) => pair.isKnot === isKnot).map(({ i, j }) => (j - i) / 2),
        0,
      );
    const [up, down] = [reach(false), reach(true)], margin = 0.03 * (up + down) || 1;
    const coloured = [...groupBy(inside, "colour")].map(([colour, pairs]) => arcs(pairs, segments, colour, describe));
    const backbone = line([from - 0.5, to + 0.5], [0, 0], { colour: INK, width: 1, hoverinfo: "skip" });
    return {
      traces: [arcs(leaving, 60, PALE, describe), ...coloured, backbone],
      y: { ...UNLABELLED, range: [-down - margin, up + margin] },
    };
  },
});

/** A value for each position, or null. Far out, neighbours are averaged. The lane reaches at least to `top`. */
export const valueLane = (title, values, { top = 1, colour = BLUE } = {}) => ({
  title,
  height: 80,
  draw(from, to) {
    const step = Math.ceil((to - from + 1) / MOST_POINTS), x = [], y = [];
    for (let start = from; start <= to; start += step) {
      const own = values.slice(start - 1, Math.min(start - 1 + step, to)).filter((value) => value != null);
      x.push(start + Math.floor(step / 2));
      y.push(own.length ? sum(own) / own.length : null);
    }
    const trace = area(x, y.map((value) => value ?? 0), {
      colour,
      customdata: x,
      hovertext: x.map((place, k) => `${whole(place)}: ${y[k]?.toPrecision(2) ?? "no data"}`),
    });
    trace.line.shape = "hvh";
    return { traces: [trace], y: { range: [0, 1.05 * largest(y, top)], nticks: 3 } };
  },
});

/** The labels of as many features as have room, the first ones first. */
function labelsOf(features, from, to, width) {
  const perLetter = LETTER_WIDTH * (to - from + 1) / width, placed = [];
  for (const feature of features.filter(({ label }) => label)) {
    const text = shortened(feature.label, 24), half = perLetter * (text.length + 1) / 2, y = feature.row;
    const x = Math.min(Math.max(feature.middle, from + half), to - half);
    if (!placed.some((other) => other.y === y && Math.abs(other.x - x) < other.half + half)) {
      placed.push({ text, x, y, half });
    }
  }
  return placed.map(({ text, x, y }) => ({ text, x, y, yshift: 14 }));
}

/**
 * A feature is { start, end, colour, note, label, row, pick }, and the first are shown if there are too many.
 * `rows` names the rows from the bottom. `isChosen` says which feature to outline.
 */
export const featureLane = (title, features, { rows = [""], isChosen = () => false } = {}) => ({
  title,
  height: 20 + 36 * rows.length,
  draw(from, to, width) {
    const visible = features.filter(({ start, end }) => end >= from && start <= to).filter((own, k) =>
      k < MOST_FEATURES || isChosen(own)
    )
      .map((own) => ({ row: 0, ...own, middle: (Math.max(own.start, from) + Math.min(own.end, to)) / 2 }));
    const bars = (own, colour, thickness) => [
      line(
        own.flatMap(({ start, end }) => [start - 0.5, end + 0.5, null]),
        own.flatMap(({ row }) => [row, row, null]),
        { colour, width: thickness, hoverinfo: "skip" },
      ),
      // A short feature on a long sequence would otherwise be too thin to see or choose.
      points(column(own, "middle"), column(own, "row"), {
        size: thickness / 1.4,
        marker: { symbol: "line-ns", line: { color: colour, width: thickness - 8 } },
        hovertext: column(own, "note"),
        customdata: column(own, "pick"),
      }),
    ];
    return {
      traces: [
        ...bars(visible.filter(isChosen), RED, 16),
        ...[...groupBy(visible, "colour")].flatMap(([colour, own]) => bars(own, colour, 11)),
      ],
      y: {
        range: [-0.5, rows.length - 0.2],
        tickvals: rows.map((_, k) => k),
        ticktext: rows,
        ticks: "",
        showgrid: false,
      },
      annotations: labelsOf(visible, from, to, width),
    };
  },
});

/** `onPick` takes a position, or a feature's `pick`. */
export function showTracks(container, length, lanes, onPick) {
  if (!container.firstChild) {
    const box = (label) => html("label", {}, label, html("input", { type: "number", min: 1, autocomplete: "off" }));
    container.append(
      html("div", { class: "controls" }, box("Show from"), box("to")),
      html("div", { id: `${container.id}-chart` }),
    );
  }
  const [fromBox, toBox] = container.querySelectorAll("input"), figure = container.lastChild;
  const inner = sum(column(lanes, "height")) + GAP * (lanes.length - 1);
  let from = 1, to = length, marked = [];

  function draw() {
    const traces = [], annotations = [], axes = [];
    let top = inner;
    lanes.forEach((lane, k) => {
      const drawn = lane.draw(from, to, figure.clientWidth - 80), name = k ? `y${k + 1}` : "y";
      axes.push({
        title: lane.title,
        domain: [Math.max(top - lane.height, 0) / inner, top / inner],
        fixedrange: true,
        ...drawn.y,
      });
      traces.push(...drawn.traces.map((trace) => ({ ...trace, yaxis: name })));
      annotations.push(...(drawn.annotations ?? []).map((note) => ({ ...note, yref: name })));
      top -= lane.height + GAP;
    });
    const shapes = marked.map((x) => ({
      type: "line",
      x0: x,
      x1: x,
      yref: "paper",
      y0: 0,
      y1: 1,
      line: { color: RED, width: 1 },
    }));
    chart(figure, {
      traces,
      annotations,
      x: {
        title: "Position",
        range: [from - 0.5, to + 0.5],
        anchor: "free",
        position: 0,
        showgrid: false,
        tickformat: length < 1e5 ? ",d" : undefined,
      },
      y: axes[0],
      height: inner + FRAME,
      layout: { shapes, ...Object.fromEntries(axes.slice(1).map((own, k) => [`yaxis${k + 2}`, axis(own)])) },
      onClick: onPick,
      onRange: setRange,
    });
  }

  function setRange(first = 1, last = length) {
    from = fromBox.value = Math.min(Math.max(Math.round(first), 1), length);
    to = toBox.value = Math.min(Math.max(Math.round(last), from), length);
    draw();
  }

  fromBox.onchange = toBox.onchange = () => {
    const first = Number(fromBox.value) || 1, last = Number(toBox.value) || length;
    setRange(first, last < first ? length : last);
  };
  [fromBox.value, toBox.value] = [from, to];
  return {
    draw,
    setRange,
    forget: () => marked = [],
    overlaps: (start, end) => end >= from && start <= to,
    mark(places) {
      marked = places;
      draw();
    },
  };
}
