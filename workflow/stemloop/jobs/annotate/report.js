const MEMBERS = [...document.querySelectorAll(".member")].map((element) => element.textContent), TRIALS = DATA.weight_search;

function ternary(container) {
  const corners = [[200, 36], [40, 313], [360, 313]], [worst, best] = extent([column(TRIALS, "f1")], 0);
  const centre = (trial) => Object.fromEntries(["cx", "cy"].map((axis, a) => [axis, corners.reduce((sum, corner, k) => sum + corner[a] * trial[`weight_${k + 1}`], 0)]));
  const shade = (f1) => `hsl(203 70% ${94 - 70 * ((f1 - worst) / (best - worst)) ** 2}%)`;
  container.replaceChildren(
    svg("svg", { viewBox: "0 0 400 355", role: "img", "aria-label": "Ternary plot of F1", style: "max-height:400px" },
      TRIALS.map((trial) => svg("circle", { ...centre(trial), r: 15, fill: shade(trial.f1) }, svg("title", {}, `F1 ${trial.f1.toFixed(3)}`))),
      svg("circle", { ...centre(TRIALS[0]), r: 16, fill: "none", stroke: PALETTE[1], "stroke-width": 3 }),
      corners.map(([x, y], k) => svg("text", { x, y: y + (k ? 33 : -22), "text-anchor": "middle" }, MEMBERS[k]))),
    legend([worst, best].map((f1) => [`F1 ${f1.toFixed(3)}`, shade(f1)])));
}

function line(container) {
  const ordered = TRIALS.toSorted((a, b) => a.weight_1 - b.weight_1);
  plot(container, {
    series: [{ x: column(ordered, "weight_1"), y: column(ordered, "f1") }, { mark: "points", size: 10, x: [TRIALS[0].weight_1], y: [TRIALS[0].f1] }],
    xLabel: `Weight of ${MEMBERS[0]}`, yLabel: "Mean F1" });
}

show("simplex", TRIALS.length && [2, 3].includes(MEMBERS.length), MEMBERS.length === 3 ? ternary : line);
showTable("trials", TRIALS, [...MEMBERS.map((name, k) => number(`weight_${k + 1}`, name)), number("gamma", "γ"), number("f1", "F1", fixed(4))]);
for (const [measure, xLabel] of [["length", "Length"], ["paired", "Paired bases (%)"], ["confidence", "Confidence (%)"]]) {
  const rows = DATA.distributions.filter((row) => row.measure === measure), values = column(rows, "value");
  plot(byId(measure), { series: [histogram(values, column(rows, "rnas"), Math.ceil(values.at(-1) / 50) || 1)], xLabel, yLabel: "RNAs", height: 190 });
}
