import { chart, line } from "report/charts.js";
import { byId, DATA } from "report/dom.js";
import { column } from "report/values.js";

chart(byId("loss"), {
  traces: [line(column(DATA.loss, "step"), column(DATA.loss, "loss"), { width: 1 })],
  x: "Step",
  y: "Loss per base",
});
for (const [decoder, x] of [["gha", "φ"], ["mea", "γ"]]) {
  const trials = DATA.thresholds.filter((row) => row.decoder === decoder);
  chart(byId(decoder), {
    traces: [line(column(trials, "threshold"), column(trials, "f1"), { mode: "lines+markers" })],
    x,
    y: "Mean F1",
  });
}
