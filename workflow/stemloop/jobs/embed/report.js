const byFamily = groupBy(DATA.rnas, "family");
const commonest = [...byFamily.keys()].filter(Boolean).sort((a, b) => byFamily.get(b).length - byFamily.get(a).length).slice(0, PALETTE.length);
const points = (rnas, style) => ({ mark: "points", x: column(rnas, "x"), y: column(rnas, "y"), ...style });
const drawMap = (chosen) => plot(byId("map"), {
  series: [points(DATA.rnas.filter((rna) => !commonest.includes(rna.family)), { colour: GREY }),
    ...commonest.map((label, k) => points(byFamily.get(label), { label, colour: PALETTE[k] })),
    { mark: (_, X, Y) => svg("circle", { cx: X(chosen.x), cy: Y(chosen.y), r: 8, fill: "none", stroke: "#1c2733", "stroke-width": 2 }) }],
  xLabel: "t-SNE 1", yLabel: "t-SNE 2", height: 440 });
show("map", DATA.rnas.length, () => {});
show("rnas", DATA.rnas.length, (container) => table(container, DATA.rnas,
  [{ key: "id", label: "RNA" }, { key: "family", label: "Family" }, number("length", "Length", whole)],
  { pageSize: 5, searchText: (rna) => `${rna.id}\n${rna.family}`, onChoose: drawMap }));
for (const [feature, rows] of groupBy(DATA.homology, "feature"))
  plot(byId(feature), {
    series: [["same_family", "Same family"], ["other_family", "Other families"]].map(([key, label]) => ({ mark: "area", x: column(rows, "similarity"), y: column(rows, key), label })),
    xLabel: "Cosine similarity", yLabel: "Density" });
showTable("heads", DATA.heads, [number("layer", "Layer", whole), number("head", "Head", whole), number("threshold", "Threshold", fixed(3)), number("inf", "INF", fixed(3))]);
