import { chooser } from "report/address.js";
import { colourBar, guide, intervals, line, namedAxis, points, showChart } from "report/charts.js";
import { BLUE, colourOf, GREY, INK, PALETTE } from "report/colours.js";
import { byId, DATA } from "report/dom.js";
import { estimate, filled, number, showTable, text } from "report/table.js";
import { TERMS } from "report/terms.js";
import { column, distinct, fixed, groupBy, largest, smallest, sum, whole } from "report/values.js";

const MEASURES = {
  loss: ["Loss", "what the models minimise; lower is better"],
  accuracy: ["Accuracy"],
  f1: ["F1", `${TERMS.f1}; with more than two classes, the mean over them`],
  macro_f1: ["Macro-F1", "the mean F1 of all classes"],
  precision: ["Precision", "the share of calls that are right"],
  recall: ["Recall", "the share of true cases that were found"],
  mcc: ["MCC", TERMS.mcc],
  auroc: ["AUROC", "the area under the ROC curve, where 0.5 is chance"],
  auprc: ["AUPRC", "the area under the curve of precision against recall"],
  r2: ["R²", "the share of the labels' variance that is explained"],
  rmse: ["RMSE", "the root of the mean squared error; lower is better"],
  mae: ["MAE", "the mean absolute error"],
  pearson: ["Pearson's r"],
  spearman: ["Spearman's ρ"],
};
const MOST_NUMBERED = 14; // classes whose counts fit into the matrix
const isRegression = "rmse" in DATA.metrics[0], main = isRegression ? "rmse" : "f1";

function showSet(name, rows) {
  const [label, help] = MEASURES[main], hasIntervals = rows.some((row) => row.low != null);
  const others = Object.entries(MEASURES).filter(([key]) => key !== main).map(([key, [own, meaning]]) =>
    number(key, own, fixed(3), meaning)
  );
  showTable(
    "metrics",
    rows,
    filled(rows, [
      text("model", "Model"),
      number("rnas", "RNAs", whole),
      (hasIntervals ? estimate : number)(main, label, fixed(3), help),
      estimate("margin", "Margin", fixed(3), "how much better the kept model is than this one", [
        "margin_low",
        "margin_high",
      ]),
      ...others,
    ]),
  );
  const estimates = rows.map((row) => ({
    ...row,
    label: row.model,
    value: row[main],
    colour: hasIntervals && row.model !== "kept" ? GREY : BLUE,
    note: `${label} ${row[main]?.toFixed(3)}`,
  }));
  showChart("scores", true, (container) => intervals(container, estimates, `${label}: ${name}`));
}

function regressionChart() {
  const [x, y] = ["label", "predicted"].map((key) => column(DATA.confusion, key).map(Number)),
    span = [smallest(x), largest(x)];
  return { traces: [points(x, y, { size: 4 }), guide(span, span)], x: "Label", y: "Prediction", height: 380 };
}

function showConfusion() {
  const classes = distinct([...column(DATA.confusion, "label"), ...column(DATA.confusion, "predicted")]),
    placeOf = new Map(classes.map((name, k) => [name, k]));
  const counts = classes.map(() => classes.map(() => 0));
  for (const { label, predicted, items } of DATA.confusion) counts[placeOf.get(label)][placeOf.get(predicted)] = items;
  const totals = counts.map(sum), z = counts.map((row, k) => row.map((count) => count / (totals[k] || 1)));
  const hovertext = counts.map((row, y) =>
    row.map((count, x) => `${classes[y]} called ${classes[x]}: ${whole(count)}`)
  );
  const numbers = counts.flatMap((row, y) =>
    row.flatMap((count, x) =>
      count ? [{ x, y, text: whole(count), font: { size: 11, color: z[y][x] > 0.5 ? "#ffffff" : INK } }] : []
    )
  );
  showChart("confusion", true, (container) => ({
    traces: [{
      type: "heatmap",
      z,
      zmin: 0,
      zmax: 1,
      hovertext,
      colorscale: [[0, "#ffffff"], [1, BLUE]],
      colorbar: colourBar("Share of the true class"),
    }],
    x: { title: "Predicted", ...namedAxis(classes, container, 0.2) },
    y: { title: "True", ...namedAxis(classes, container, 0.2), range: [classes.length - 0.5, -0.5] },
    annotations: classes.length <= MOST_NUMBERED ? numbers : [],
    height: Math.min(260 + 18 * classes.length, 800),
  }));
  return classes.map((name, k) => {
    const called = sum(column(counts, k)), right = counts[k][k];
    return {
      name,
      items: totals[k],
      precision: called ? right / called : null,
      recall: totals[k] ? right / totals[k] : null,
      f1: 2 * right / (called + totals[k]),
    };
  });
}

function showCurves(id, [x, xTitle], [y, yTitle], ...guides) {
  const traces = [...groupBy(DATA.curves, "label")].map(([name, rows], k) =>
    line(column(rows, x), column(rows, y), { name, colour: colourOf(k), dash: k < PALETTE.length ? "solid" : "dot" })
  );
  showChart(
    id,
    traces.length,
    () => ({
      traces: [...traces, ...guides],
      x: { title: xTitle, range: [-0.01, 1.01] },
      y: { title: yTitle, range: [0, 1.02] },
      height: traces.length > 4 ? 420 : 320,
    }),
  );
}

const sets = [...groupBy(DATA.metrics, "set")];
chooser(byId("set"), sets.map(([name]) => [name]), (chosen) => showSet(...sets[chosen]));
if (isRegression) showChart("confusion", true, regressionChart);
const classColumns = [
  text("name", "Class"),
  number("items", "In the test", whole),
  ...["precision", "recall", "f1"].map((key) => number(key, MEASURES[key][0], fixed(3))),
];
showTable("classes", isRegression ? [] : showConfusion(), classColumns, { pageSize: MOST_NUMBERED });
showCurves("roc", ["false_positive_rate", "False positive rate"], ["recall", "Recall"], guide([0, 1], [0, 1]));
showCurves("pr", ["recall", "Recall"], ["precision", "Precision"]);
