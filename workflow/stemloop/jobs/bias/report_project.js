// The samples together.
import { withCause } from "job/report_tests.js";
import { line, showChart } from "report/charts.js";
import { colourOf, PALETTE } from "report/colours.js";
import { filled, number, showTable, text } from "report/table.js";
import { column, distinct, fixed, groupBy, largest, probability, whole } from "report/values.js";

const yesOrNo = (rows, key) => rows.map((row) => ({ ...row, [key]: row[key] ? "yes" : "no" }));

export function showProject({ samples, curves, gene_body: geneBody, confounding, corrections }) {
  const groupOf = new Map(samples.map(({ sample, condition }) => [sample, condition || sample])),
    groups = distinct(groupOf.values());

  function overlay(id, rows, [x, xTitle], [y, yTitle]) {
    const named = new Set();
    const traces = [...groupBy(rows, "sample")].map(([sample, own]) => {
      const group = groupOf.get(sample), name = named.has(group) || groups.length > PALETTE.length ? undefined : group;
      named.add(group);
      const hovertext = own.map((row) => `${sample}\n${row[y]?.toFixed(2)} at ${row[x].toFixed(1)}`);
      return line(column(own, x), column(own, y), {
        name,
        legendgroup: String(groups.indexOf(group)),
        colour: colourOf(groups.indexOf(group)),
        hovertext,
      });
    });
    showChart(
      id,
      rows.length,
      () => ({ traces, x: xTitle, y: { title: yTitle, range: [0, 1.05 * largest(column(rows, y), 2)] } }),
    );
  }

  for (
    const [cause, title] of [["gc", "GC of the fragment (%)"], ["structure", "Free energy (kcal/mol)"], [
      "hexamer",
      "Position in the read",
    ]]
  ) {
    overlay(`curve-${cause}`, curves.filter((row) => row.cause === cause), ["value", title], ["fold", "Fold"]);
  }
  overlay("gene_body", geneBody.filter((row) => row.coverage != null), ["percentile", "From 5′ to 3′ (%)"], [
    "coverage",
    "Relative coverage",
  ]);
  showTable(
    "samples",
    yesOrNo(samples, "outlier"),
    filled(samples, [
      text("sample", "Sample"),
      text("condition", "Condition"),
      text("batch", "Batch"),
      number("fragments", "Fragments assigned", whole),
      number("correction", "Correction", fixed(2), "the fold by which a typical gene moves from salmon's abundance"),
      number(
        "distance",
        "Distance",
        fixed(2),
        "the fold by which that differs from the other samples' correction of the same gene",
      ),
      text("outlier", "Outlier"),
    ]),
  );
  showTable("confounding", withCause(yesOrNo(confounding, "confounded")), [
    text("design", "Between"),
    text("cause", "Cause"),
    text("confounded", "Confounded"),
    text("higher", "Highest in"),
    text("lower", "Lowest in"),
    number("fold", "Fold"),
    number("p", "P", probability),
  ]);
  showTable(
    "corrections",
    corrections,
    filled(corrections, [
      text("gene_name", "Gene"),
      number("reads", "Mean reads", whole),
      number("fold", "Fold", fixed(2), "above 1, bias hid the gene"),
      number("between_samples", "Fold between samples"),
      number("between_conditions", "Fold between conditions"),
    ]),
    { search: { hint: "Search for a gene", words: (row) => [row.gene, row.gene_name] } },
  );
}
