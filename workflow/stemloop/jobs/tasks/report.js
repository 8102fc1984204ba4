const LABELS = { loss: "Loss", accuracy: "Accuracy", f1: "F1", macro_f1: "Macro-F1", precision: "Precision", recall: "Recall", mcc: "MCC", auroc: "AUROC", auprc: "AUPRC",
  r2: "R²", rmse: "RMSE", mae: "MAE", pearson: "Pearson", spearman: "Spearman" };
const LARGEST_MATRIX = 30, sets = groupBy(DATA.metrics, "set");
byId("set").append(...[...sets.keys()].map((name) => html("option", {}, name)));
(byId("set").onchange = () => {
  const rows = sets.get(byId("set").value), keys = Object.keys(LABELS).filter((key) => rows.some((row) => row[key] != null));
  showTable("metrics", rows, [{ key: "model", label: "Model" }, number("rnas", "RNAs", whole), ...keys.map((key) => number(key, LABELS[key], fixed(3)))]);
})();

function confusionMatrix(classes) {
  const byLabel = groupBy(DATA.confusion, "label");
  const cells = (label) => {
    const counts = classes.map((name) => byLabel.get(label)?.find((row) => row.predicted === name)?.items ?? 0), total = counts.reduce((a, b) => a + b) || 1;
    return counts.map((count) => html("td", { style: `background:rgb(86 180 233 / ${count / total})` }, count ? whole(count) : "·"));
  };
  return html("div", { class: "scroll" }, html("table", {},
    html("thead", {}, html("tr", {}, html("th", { class: "text" }, "True \\ predicted"), classes.map((name) => html("th", {}, name)))),
    html("tbody", {}, classes.map((label) => html("tr", {}, html("th", { class: "text" }, label), cells(label))))));
}

const classes = [...new Set([...column(DATA.confusion, "label"), ...column(DATA.confusion, "predicted")])];
if ("rmse" in DATA.metrics[0]) {
  const [x, y] = ["label", "predicted"].map((key) => column(DATA.confusion, key).map(Number)), span = extent([x], 0);
  plot(byId("confusion"), { series: [{ mark: "points", x, y, size: 4 }, { x: span, y: span, dash: true, colour: GREY }], xLabel: "Label", yLabel: "Prediction", height: 380 });
} else if (classes.length <= LARGEST_MATRIX) byId("confusion").append(confusionMatrix(classes));
else showTable("confusion", DATA.confusion, [{ key: "label", label: "True" }, { key: "predicted", label: "Predicted" }, number("items", "Count", whole)]);

for (const [id, x, y, xLabel, yLabel] of [["roc", "false_positive_rate", "recall", "False positive rate", "Recall"], ["pr", "recall", "precision", "Recall", "Precision"]])
  show(id, DATA.curves.length, (container) => plot(container, {
    series: [...groupBy(DATA.curves, "label")].map(([label, rows], k) => ({ x: column(rows, x), y: column(rows, y), label, dash: k >= PALETTE.length })),
    xLabel, yLabel, xRange: [0, 1], yRange: [0, 1.02], height: 320 }));
