const score = (key, label) => number(key, label, fixed(3));
const STATES = [["paired as in the reference", DARK_BLUE], ["wrongly paired", "#ec8a50"], ["missed", "#f5d36b"], ["unpaired in both", "#dbe1e7"]];
const perPredictor = (prefix) => DATA.predictors.map((name, k) => score(`${prefix}${k}`, name));

function showSummary() {
  const rows = DATA.predictors.map((name) => {
    const own = DATA.summary.filter((row) => row.predictor === name && row.average === byId("average").value);
    return { ...own.find((row) => row.metric === "f1"), ...Object.fromEntries(own.map((row) => [row.metric, row.value])) };
  });
  showTable("summary", rows, [{ key: "predictor", label: "Predictor" }, score("f1", "F1"), score("low", "From"), score("high", "To"),
    score("precision", "Precision"), score("recall", "Recall"), score("mcc", "MCC"), score("inf", "INF"), number("missing", "Missing", whole)]);
}

function showGroups() {
  const groups = new Map();
  for (const row of DATA.groups.filter(({ grouping }) => grouping === byId("grouping").value))
    groups.set(row.group, { ...groups.get(row.group), ...row, [`f1_${DATA.predictors.indexOf(row.predictor)}`]: row.f1 });
  showTable("groups", [...groups.values()], [{ key: "group", label: "Group" }, number("rnas", "RNAs", whole), ...perPredictor("f1_")]);
}

function partnersOf(structure) {
  const partners = [];
  for (const { i, j } of pairsOf(structure)) [partners[i], partners[j]] = [j, i];
  return partners;
}

function showRna(rna) {
  const known = partnersOf(rna.structure);
  const panel = (title, { structure, layout }) => {
    const partners = partnersOf(structure), state = (k) => STATES[partners[k] == null ? (known[k] == null ? 3 : 2) : +(partners[k] !== known[k])];
    const picture = structure ? drawStructure({ sequence: rna.sequence, structure, layout }, (k) => state(k)[1], (k) => state(k)[0], 340) : "No prediction";
    return html("div", {}, html("h3", {}, title), picture);
  };
  byId("name").textContent = rna.id;
  byId("drawings").replaceChildren(panel("Reference", rna), ...rna.predicted.map((predicted, k) => panel(DATA.predictors[k], predicted)));
}

const means = DATA.summary.filter((row) => row.average === "mean" && row.metric === "f1");
const violin = (name, k) => (_, X, Y, colour) => {
  const rows = DATA.densities.filter((row) => row.predictor === name), widest = extent([column(rows, "density")], 0)[1];
  const side = (sign) => rows.map((row) => `${X(k + (sign * 0.42 * row.density) / widest)} ${Y(row.f1)}`);
  return svg("path", { d: `M${[...side(1), ...side(-1).reverse()].join("L")}z`, fill: colour, "fill-opacity": 0.4 });
};
plot(byId("violins"), {
  series: [...DATA.predictors.map((name, k) => ({ mark: violin(name, k) })),
    { mark: "points", colour: "#1c2733", x: means.map((_, k) => k), y: column(means, "value"), low: column(means, "low"), high: column(means, "high") }],
  xNames: DATA.predictors, xLabel: "Predictor", yLabel: "F1", yRange: [0, 1], height: 280 });
showTable("comparisons", DATA.comparisons, [{ key: "predictor", label: "First" }, { key: "other", label: "Second" }, score("difference", "Gap"),
  score("low", "From"), score("high", "To"), number("cohens_d", "Cohen's d"), number("q", "q", probability)]);
byId("grouping").append(...[...new Set(column(DATA.groups, "grouping"))].map((name) => html("option", {}, name)));
(byId("average").onchange = showSummary)();
(byId("grouping").onchange = showGroups)();
byId("scale").append(legend(STATES));
table(byId("rnas"), DATA.rnas, [{ key: "id", label: "RNA" }, { key: "family", label: "Family" }, number("length", "Length", whole), ...perPredictor("f1_")],
  { pageSize: 6, searchText: (rna) => `${rna.id}\n${rna.family}`, onChoose: showRna });
