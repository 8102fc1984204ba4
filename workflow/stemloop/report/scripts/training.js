// The losses of a training run.
import { line, showChart } from "report/charts.js";
import { colourOf } from "report/colours.js";
import { column, groupBy } from "report/values.js";

/** Validation losses as solid lines and training losses as dashed ones, in a colour for each `model`. */
export function showTrainingCurves(id, curves) {
  const traces = [...groupBy(curves, "model")].flatMap(([model, rows], k) => {
    const curve = (kind, style) =>
      line(column(rows, "step"), column(rows, kind), {
        name: model ? `${model}, ${kind}` : kind,
        colour: colourOf(k),
        ...style,
      });
    return [curve("validation", { mode: "lines+markers" }), curve("training", { dash: "dash" })];
  });
  showChart(id, curves.length, () => ({ traces, x: "Training step", y: "Loss", height: 340 }));
}
