// The verdicts and libraries of all samples, and the choice of one sample and target.
import { showPaper } from "job/report_paper.js";
import { showProject } from "job/report_project.js";
import { showProfiles, showSample } from "job/report_sample.js";
import { CAUSES, TEST, withCause } from "job/report_tests.js";
import { chooser } from "report/address.js";
import { foldAxis, intervals, showChart } from "report/charts.js";
import { GREEN, GREY, ORANGE } from "report/colours.js";
import { byId, DATA, say } from "report/dom.js";
import { filled, number, showTable, table, text } from "report/table.js";
import { column, finePercent, fixed, whole } from "report/values.js";

const VERDICT_COLOURS = { "biased": ORANGE, "no bias found": GREEN };
const HAS_PROFILES = Boolean(byId("counts")); // spike-ins are counted whole
const targetName = ({ transcript, gene_name: gene }) => transcript === gene ? transcript : `${gene} (${transcript})`;

function showEffects(factor) {
  const rows = DATA.verdicts.filter((row) => row.factor === factor && row.fold != null).map((row) => ({
    ...row,
    label: row.sample,
    value: row.fold,
    colour: VERDICT_COLOURS[row.verdict] ?? GREY,
    note: `${row.fold.toFixed(2)}-fold: ${row.verdict}`,
  }));
  showChart(
    "effects",
    rows.length,
    (container) =>
      intervals(
        container,
        rows,
        foldAxis(`${CAUSES[factor]} (fold)`, column(rows, "fold").map((fold) => fold ** 1.3)),
        1,
      ),
  );
}

function showChoice() {
  const s = byId("sample").selectedIndex,
    t = byId("target").selectedIndex,
    sample = DATA.samples[s],
    target = DATA.targets[t];
  const rowsOf = (name) => DATA[name].filter((row) => row.sample === sample && row.transcript === target.transcript);
  const choice = { s, t, sample, transcript: target.transcript, rowsOf };
  say("target-name", `${targetName(target)}, in ${sample}`);
  showTable("tests", withCause(rowsOf("tests")), [...TEST, number("fragments", "Fragments", whole)]);
  if (HAS_PROFILES) showProfiles(choice);
  showPaper(choice);
}

// The cause that biases most samples is shown first.
const biasedBy = (factor) =>
  DATA.verdicts.filter((row) => row.factor === factor && row.verdict === "biased").length * (factor !== "any");
const factors = Object.keys(CAUSES).filter((factor) => DATA.verdicts.some((row) => row.factor === factor)).sort((
  a,
  b,
) => biasedBy(b) - biasedBy(a));
chooser(byId("cause"), factors.map((factor) => [factor, CAUSES[factor]]), (chosen) => showEffects(factors[chosen]));
table(
  byId("verdicts"),
  withCause(DATA.verdicts),
  filled(withCause(DATA.verdicts), [
    text("sample", "Sample"),
    ...TEST,
    number("bend", "Bend", fixed(2), "the fold of the cause's middle over its two extremes"),
    number("genes", "Genes", whole),
  ]),
  { search: { hint: "Search by sample, cause or verdict", words: (row) => [row.sample, row.cause, row.verdict] } },
);
if (HAS_PROFILES) showProject(DATA.project);
table(
  byId("libraries"),
  DATA.libraries,
  filled(DATA.libraries, [
    text("sample", "Sample"),
    number("raw_reads", "Raw reads", whole),
    number("reads", "After trimming", whole),
    number("aligned_share", "Aligned", finePercent),
    number("duplicate_share", "Duplicates", finePercent),
    number("multimapper_share", "Multimappers", finePercent, "reads that fit several places"),
    number("counted_reads", "Counted", whole),
    number("shorter_than_k", "Too short", whole, "reads shorter than a k-mer"),
    text("layout", "Layout"),
    text("strandedness", "Strand"),
    number("sense_share", "Sense", finePercent, "first reads that lie on their transcript's own strand"),
  ]),
);

// The first menu draws no target while the second is still empty.
chooser(byId("sample"), DATA.samples.map((name) => [name]), (chosen) => {
  if (HAS_PROFILES) showSample(DATA.samples[chosen]);
  if (byId("target").length) showChoice();
});
chooser(byId("target"), DATA.targets.map((target) => [target.transcript, targetName(target)]), showChoice);
