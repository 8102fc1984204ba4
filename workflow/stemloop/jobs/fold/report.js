// The table of RNAs, and what is said of the chosen one.
import { showEnsemble } from "job/report_ensemble.js";
import { showFold } from "job/report_fold.js";
import { showVariants } from "job/report_variants.js";
import { byId, DATA, html, say } from "report/dom.js";
import { parsed } from "report/structure.js";
import { filled, number, spellings, table, text } from "report/table.js";
import { counted, fixed, percent, whole } from "report/values.js";

const PARTIAL = 0.8; // of a family, below which a hit says how much it covers

function describeHit({ start, end, accession, name, description, evalue, coverage }) {
  const family = `${accession} ${name}`.trim() + (description && ` (${description})`);
  return `${start}–${end}: ${family}, E-value ${evalue}${
    coverage < PARTIAL ? `, ${percent(coverage)} of the family` : ""
  }`;
}

function describeBinding({ binding_energy: energy, pairs, first_start, first_end, second_start, second_end }) {
  if (!pairs) return "The two strands are not predicted to pair with each other.";
  const sites = `bases ${first_start}–${first_end} of the first strand and ${second_start}–${second_end} of the second`;
  const strength = energy == null
    ? ""
    : ` Binding changes the free energy by ${energy.toFixed(1)} kcal/mol; the lower, the tighter.`;
  return `The strands bind with ${
    counted(pairs, "pair")
  }, between ${sites}.${strength} The figures number on through both strands.`;
}

function describePairs(count, confidence) {
  if (!count) return "No pair is predicted.";
  if (DATA.isCalibrated) return `Expect about ${percent(confidence)} of its ${counted(count, "pair")} to be right.`;
  return `The mean probability of its ${counted(count, "pair")} is ${percent(confidence)}; expect fewer to be right.`;
}

function describeSupport({ supported_by: family, families }) {
  if (families) return "Known families in it. An E-value is the number of hits as good that chance would give.";
  if (family === "none") return "No known family supports this structure, so trust it less.";
  return family && `Supported by the family ${family}.`;
}

function showRna(row) {
  const rna = parsed({ ...row, title: row.id });
  say("name", row.id);
  say(
    "trust",
    describePairs(rna.pairs.length, row.pair_confidence),
    row.probing_agreement != null &&
      `Its agreement with the probing data is ${row.probing_agreement.toFixed(2)}, where 0.5 is none and 1 is full.`,
    `It has ${counted(row.length, "base")}${
      row.energy == null ? "" : `, and a free energy of ${row.energy.toFixed(1)} kcal/mol`
    }.`,
  );
  say("binding", row.binding && describeBinding(row.binding));
  say("support", describeSupport(row));
  byId("families").replaceChildren(...(row.families ?? []).map((hit) => html("li", {}, describeHit(hit))));
  showFold(row, rna);
  showEnsemble(row);
  showVariants(row);
}

const rows = DATA.rnas.map((row) => ({ ...row, stateCount: row.states?.length ?? 1 }));
const columns = [
  text("id", "RNA"),
  number("length", "Length", whole),
  DATA.isCalibrated
    ? number(
      "pair_confidence",
      "Pairs right",
      percent,
      "the share of the predicted pairs that the model expects to be right",
    )
    : number("pair_confidence", "Pair probability", percent, "the mean over the predicted pairs"),
  number(
    "probing_agreement",
    "Probing fit",
    fixed(2),
    "the chance that an unpaired base is more reactive than a paired one",
  ),
  number("energy", "Energy", fixed(1), "the structure's free energy, in kcal/mol"),
  number("entropy", "Entropy", fixed(2), "how undecided a base's partner is on average, in bits"),
  number(
    "psdi",
    "PSDI",
    fixed(1),
    "the structural diversity, as the mean number of pairs by which two sampled structures differ",
  ),
  ...rows.some((row) => row.states)
    ? [number("stateCount", "States", whole, "the distinct folds that it switches between")]
    : [],
  text("supported_by", "Family"),
];
const words = (
  row,
) => [row.id, row.supported_by, ...(row.families ?? []).map((hit) => hit.description), ...spellings(row.sequence)];
table(byId("rnas"), rows, filled(rows, columns), {
  pageSize: 6,
  search: { hint: "Search by id, family or sequence", words },
  choice: { key: "rna", idOf: (row) => row.id, draw: showRna },
});
