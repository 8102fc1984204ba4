import { chart, colourBar, histogram, line, points, ring, showChart } from "report/charts.js";
import { byId, DATA } from "report/dom.js";
import { number, showTable } from "report/table.js";
import { TERMS } from "report/terms.js";
import { column, fixed, shortened, sum } from "report/values.js";

const { document } = globalThis;
const MEMBERS = [...document.querySelectorAll(".member")].map((element) => element.textContent),
  TRIALS = DATA.weight_search;
const CORNERS = { x: [0.5, 0, 1], y: [Math.sqrt(0.75), 0, 0] };
const BARS = 50;
const weightsOf = (trial) => MEMBERS.map((_, k) => trial[`weight_${k + 1}`]);

function triangle(container) {
  const [x, y] = [CORNERS.x, CORNERS.y].map((corners) =>
    TRIALS.map((trial) => sum(weightsOf(trial).map((weight, k) => weight * corners[k])))
  );
  const hovertext = TRIALS.map((trial) =>
    [`F1 ${trial.f1.toFixed(3)}`, ...weightsOf(trial).map((weight, k) => `${MEMBERS[k]}: ${weight}`)].join("\n")
  );
  const marker = { colorscale: "Viridis", colorbar: colourBar("Mean F1") }, used = ring([x[0]], [y[0]]);
  used.marker.size = 26;
  return {
    traces: [
      points(x, y, { colour: column(TRIALS, "f1"), size: Math.min(container.clientWidth / 28, 19), marker, hovertext }),
      used,
    ],
    x: { visible: false },
    y: { visible: false, scaleanchor: "x" },
    annotations: MEMBERS.map((name, k) => ({
      text: shortened(name, 20),
      x: CORNERS.x[k],
      y: CORNERS.y[k],
      yshift: k ? -24 : 24,
    })),
    height: 380,
  };
}

function curve() {
  const ordered = TRIALS.toSorted((a, b) => a.weight_1 - b.weight_1);
  return {
    traces: [line(column(ordered, "weight_1"), column(ordered, "f1")), ring([TRIALS[0].weight_1], [TRIALS[0].f1])],
    x: `Weight of ${MEMBERS[0]}`,
    y: "Mean F1",
  };
}

showChart("simplex", TRIALS.length && [2, 3].includes(MEMBERS.length), MEMBERS.length === 3 ? triangle : curve);
showTable("trials", TRIALS, [
  ...MEMBERS.map((name, k) => number(`weight_${k + 1}`, name)),
  number("gamma", "γ", fixed(2), "the best for that mix"),
  number("f1", "F1", fixed(4), TERMS.f1),
]);
for (const [measure, x] of [["length", "Length"], ["paired", "Paired bases (%)"], ["confidence", "Confidence (%)"]]) {
  const rows = DATA.distributions.filter((row) => row.measure === measure), values = column(rows, "value");
  chart(byId(measure), {
    traces: [histogram(values, column(rows, "rnas"), Math.ceil(values.at(-1) / BARS) || 1)],
    x,
    y: "RNAs",
    height: 200,
  });
}
