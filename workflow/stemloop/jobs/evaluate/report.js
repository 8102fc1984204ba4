import { chooser } from "report/address.js";
import { area, chart, intervals, namedAxis, points } from "report/charts.js";
import { colourOf, INK } from "report/colours.js";
import { byId, DATA, say } from "report/dom.js";
import { byDifference, byPairing, classed, parsed } from "report/structure.js";
import { estimate, filled, number, showTable, table, text } from "report/table.js";
import { TERMS } from "report/terms.js";
import { column, distinct, fixed, largest, probability, whole } from "report/values.js";
import { showSideBySide } from "report/viewer.js";

const AVERAGES = [["mean", "over RNAs"], ["pooled", "over all pairs, pooled"]];
const VIOLIN_WIDTH = 0.42;
const score = (key, label, help) => number(key, label, fixed(3), help);
const perPredictor = DATA.predictors.map((name, k) => score(`f1_${k}`, name));

/** A row for each predictor, with every metric, and with the interval of F1. */
const scoresOf = (average) =>
  DATA.predictors.map((name) => {
    const own = DATA.summary.filter((row) => row.predictor === name && row.average === average);
    return {
      ...own.find((row) => row.metric === "f1"),
      ...Object.fromEntries(own.map((row) => [row.metric, row.value])),
    };
  });

function showScores(chosen) {
  const [average, words] = AVERAGES[chosen], rows = scoresOf(average);
  table(byId("summary"), rows.toSorted((a, b) => b.f1 - a.f1), [
    text("predictor", "Predictor"),
    estimate("f1", "F1", fixed(3), TERMS.f1),
    score("precision", "Precision", "the share of predicted pairs that are right"),
    score("recall", "Recall", "the share of known pairs that were found"),
    score("mcc", "MCC", TERMS.mcc),
    score("inf", "INF", TERMS.inf),
    number("missing", "Missing", whole, "RNAs without a prediction"),
  ]);
  const estimates = rows.map((row, k) => ({
    ...row,
    label: row.predictor,
    colour: colourOf(k),
    note: `F1 ${row.f1.toFixed(3)}`,
  }));
  chart(
    byId("intervals"),
    intervals(byId("intervals"), estimates, { title: `F1 ${words}, with its 95% interval`, range: [0, 1.01] }),
  );
}

function showViolins(container) {
  const violins = DATA.predictors.map((name, k) => {
    const rows = DATA.densities.filter((row) => row.predictor === name),
      widest = largest(column(rows, "density")),
      f1s = column(rows, "f1");
    const side = (sign) => rows.map((row) => k + sign * VIOLIN_WIDTH * row.density / widest);
    return area([...f1s, ...f1s.toReversed()], [...side(1), ...side(-1).reverse()], {
      fill: "toself",
      colour: colourOf(k),
      hoverinfo: "skip",
    });
  });
  const means = scoresOf("mean"), hovertext = means.map((row) => `${row.predictor}\nmean F1 ${row.f1.toFixed(3)}`);
  chart(container, {
    traces: [...violins, points(column(means, "f1"), means.map((_, k) => k), { colour: INK, hovertext })],
    x: { title: "F1 of an RNA", range: [0, 1.01] },
    y: { ...namedAxis(DATA.predictors, container), range: [means.length - 0.5, -0.5] },
    height: 70 + 60 * means.length,
  });
}

function showGroups(grouping) {
  const groups = new Map();
  for (const row of DATA.groups.filter((own) => own.grouping === grouping)) {
    groups.set(row.group, {
      ...groups.get(row.group),
      ...row,
      [`f1_${DATA.predictors.indexOf(row.predictor)}`]: row.f1,
    });
  }
  showTable("groups", [...groups.values()], [text("group", "Group"), number("rnas", "RNAs", whole), ...perPredictor]);
}

function showRna(row) {
  const known = parsed({ ...row, title: row.id });
  const predictions = row.predicted.map((own, k) => {
    if (!own.structure) return { heading: DATA.predictors[k], note: "No prediction" };
    const rna = parsed({ ...own, sequence: row.sequence, title: `${row.id} ${DATA.predictors[k]}` });
    return {
      heading: `${DATA.predictors[k]}: F1 ${row[`f1_${k}`].toFixed(2)}`,
      rna,
      colouring: byDifference(rna, (base) => known.partners[base], "wrongly paired", "missed"),
    };
  });
  // The reference has the predictions' colours for paired and unpaired, which their legend already shows.
  const { levels, levelOf } = byPairing(known),
    colouring = classed("Pairing", predictions.some(({ rna }) => rna) ? [] : levels, levelOf);
  say("name", row.id);
  showSideBySide(byId("drawings"), [{ heading: "Reference", rna: known, colouring }, ...predictions], 340);
}

chooser(byId("average"), AVERAGES, showScores);
showViolins(byId("violins"));
showTable("comparisons", DATA.comparisons.map((row) => ({ ...row, real: row.is_significant ? "yes" : "no" })), [
  text("predictor", "Ahead"),
  text("other", "Behind"),
  estimate("difference", "Gap in F1", fixed(3)),
  text("real", "Significant"),
  number("q", "q", probability, TERMS.q),
  number("cohens_d", "Cohen's d", fixed(2), "the gap over its standard deviation; 0.2 is small and 0.8 large"),
]);
const groupings = distinct(column(DATA.groups, "grouping"));
chooser(byId("grouping"), groupings.map((name) => [name]), (chosen) => showGroups(groupings[chosen]));
table(
  byId("rnas"),
  DATA.rnas,
  filled(DATA.rnas, [text("id", "RNA"), text("family", "Family"), number("length", "Length", whole), ...perPredictor]),
  {
    pageSize: 6,
    search: { hint: "Search by id or family", words: ({ id, family }) => [id, family] },
    choice: { key: "rna", idOf: ({ id }) => id, draw: showRna },
  },
);
