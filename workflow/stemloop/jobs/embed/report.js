import { select } from "report/address.js";
import { area, chart, points, ring, showChart } from "report/charts.js";
import { colourOf, GREY, PALETTE } from "report/colours.js";
import { byId, DATA, say } from "report/dom.js";
import { filled, number, showTable, table, text } from "report/table.js";
import { TERMS } from "report/terms.js";
import { column, fixed, groupBy, whole } from "report/values.js";

const MOST_AS_SVG = 5000; // points, beyond which WebGL draws them
const byFamily = groupBy(DATA.rnas, "family");
const commonest = [...byFamily.keys()].filter(Boolean).sort((a, b) => byFamily.get(b).length - byFamily.get(a).length)
  .slice(0, PALETTE.length);
const type = DATA.rnas.length > MOST_AS_SVG ? "scattergl" : "scatter";
const dots = (rnas, style) =>
  points(column(rnas, "x"), column(rnas, "y"), {
    type,
    hovertext: rnas.map(({ id, family }) => `${id}\n${family ?? ""}`),
    customdata: column(rnas, "id"),
    ...style,
  });
const cloud = [
  dots(DATA.rnas.filter(({ family }) => !commonest.includes(family)), { colour: GREY }),
  ...commonest.map((name, k) => dots(byFamily.get(name), { name, colour: colourOf(k) })),
];

function showRna(rna) {
  showChart("map", rna.x != null, () => ({
    traces: [...cloud, { ...ring([rna.x], [rna.y]), type }],
    x: "UMAP 1",
    y: "UMAP 2",
    height: 460,
    keepViewOf: "map",
    onClick: (id) => select("rna", id),
  }));
  const neighbours = rna.neighbours.map(([id, family, similarity]) => ({ id, family, similarity }));
  say("name", `Nearest to ${rna.id}`);
  showTable(
    "neighbours",
    neighbours,
    filled(neighbours, [
      text("id", "RNA"),
      text("family", "Family"),
      number("similarity", "Similarity", fixed(3), "the cosine between their features, where 1 is the same"),
    ]),
  );
}

table(
  byId("rnas"),
  DATA.rnas,
  filled(DATA.rnas, [text("id", "RNA"), text("family", "Family"), number("length", "Length", whole)]),
  {
    pageSize: 6,
    search: { hint: "Search by id or family", words: ({ id, family }) => [id, family] },
    choice: { key: "rna", idOf: ({ id }) => id, draw: showRna },
  },
);
for (const [feature, rows] of groupBy(DATA.homology, "feature")) {
  const density = ([key, name], k) =>
    area(column(rows, "similarity"), column(rows, key), { name, colour: colourOf(k) });
  chart(byId(feature), {
    traces: [["same_family", "Same family"], ["other_family", "Different families"]].map(density),
    x: "Cosine similarity",
    y: "Density",
  });
}
showTable("heads", DATA.heads, [
  number("layer", "Layer", whole),
  number("head", "Head", whole),
  number("threshold", "Threshold", fixed(3), "the attention from which two bases count as paired"),
  number("inf", "INF", fixed(3), TERMS.inf),
]);
