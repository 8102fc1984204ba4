plot(byId("loss"), { series: [{ x: column(DATA.loss, "step"), y: column(DATA.loss, "loss"), width: 1 }], xLabel: "Step", yLabel: "Loss per base" });
for (const [decoder, xLabel] of [["gha", "φ"], ["mea", "γ"]]) {
  const trials = DATA.thresholds.filter((row) => row.decoder === decoder), curve = { x: column(trials, "threshold"), y: column(trials, "f1"), colour: PALETTE[0] };
  plot(byId(decoder), { series: [curve, { ...curve, mark: "points" }], xLabel, yLabel: "Mean F1" });
}
