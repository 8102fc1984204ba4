import { chart, histogram, showChart } from "report/charts.js";
import { colourOf, GREY } from "report/colours.js";
import { byId, DATA } from "report/dom.js";
import { number, showTable, text } from "report/table.js";
import { column, groupBy, largest, whole } from "report/values.js";

const BARS = 50;
const keptOf = (row) => row.train + row.valid + row.test;

// One box searches both tables, so a dropped record is found wherever its id is typed.
const box = byId("search");
showTable("dropped", DATA.dropped, [text("id", "Record"), text("step", "Step"), text("reason", "Reason")], {
  pageSize: 8,
  search: { box, words: Object.values },
});
const families = DATA.families.map((row) => ({ ...row, family: row.family || "(none)" })).sort((a, b) =>
  b.train - a.train
);
showTable("families", families, [
  text("family", "Family"),
  number("train", "Training", whole),
  number("valid", "Validation", whole),
  number("test", "Test", whole),
], {
  pageSize: 8,
  search: { box, words: ({ family }) => [family] },
});
showTable("steps", DATA.steps, [
  text("step", "Step"),
  number("dropped", "Dropped", whole),
  number("left", "Left", whole),
], { pageSize: 20 });

// A few very long RNAs that were dropped would squeeze the rest into one bar.
const longest = Math.min(2 * largest(column(DATA.lengths.filter(keptOf), "length"), 1), DATA.lengths.at(-1).length);
const lengths = DATA.lengths.filter((row) => row.length <= longest);
const byLength = (counts, style) => histogram(column(lengths, "length"), counts, Math.ceil(longest / BARS), style);
chart(byId("lengths"), {
  traces: [
    byLength(lengths.map((row) => keptOf(row) + row.dropped), { name: "before", colour: GREY }),
    byLength(lengths.map(keptOf), { name: "after" }),
  ],
  x: "Length",
  y: "RNAs",
  height: 300,
});

showChart("identity", DATA.neighbours.length, () => ({
  traces: [...groupBy(DATA.neighbours, "split")].map(([name, rows], k) =>
    histogram(rows.map((row) => 100 * row.identity), null, 1, { name, colour: colourOf(k) })
  ),
  x: { title: "Identity to the nearest training RNA (%)", range: [40, 100] },
  y: "RNAs",
  height: 300,
  layout: {
    barmode: "stack",
    shapes: [{
      type: "line",
      x0: 100 * DATA.limit,
      x1: 100 * DATA.limit,
      yref: "paper",
      y0: 0,
      y1: 1,
      line: { color: GREY, dash: "dash" },
    }],
  },
}));
