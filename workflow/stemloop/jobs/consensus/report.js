import { INK, PALE } from "report/colours.js";
import { byId, DATA, html, say } from "report/dom.js";
import { graded, level, parsed } from "report/structure.js";
import { number, showTable, table, text } from "report/table.js";
import { TERMS } from "report/terms.js";
import { column, percent, probability, shortened, whole } from "report/values.js";
import { showStructure } from "report/viewer.js";

const { innerWidth } = globalThis;
const COVARYING = level("covarying pair", "#4fc08d");
const CONSERVED = [
  level("conserved in 97% or more", "#2166ac", "#ffffff", 97),
  level("75–97%", "#8fc3e0", INK, 75),
  level("under 75%", PALE, INK, 0),
];
const HELIX_COLOURS = ["#a8d3ee", "#f8c78f", "#a9dfc3", "#eab5d8", "#cbc1ef", "#ece08f"];
const CAN_PAIR = new Set(["AU", "UA", "CG", "GC", "GU", "UG"]);
const LONGEST_LABEL = innerWidth < 600 ? 14 : 30;

function drawConsensus(set) {
  const numbers = [...set.consensus].flatMap((letter, k) => letter === "-" ? [] : [k + 1]),
    kept = (all) => numbers.map((place) => all[place - 1]);
  const covarying = new Set(set.pairRows.filter((pair) => pair.covaries).flatMap(({ i, j }) => [i, j])),
    conserved = kept(set.conservation);
  const conservation = graded("Conservation", CONSERVED, conserved, (k) => `in ${conserved[k]}% of members`);
  const covariation = {
    name: "Covariation",
    levels: [COVARYING, ...CONSERVED],
    levelOf: (k) => covarying.has(numbers[k]) ? COVARYING : conservation.levelOf(k),
    noteOf: (k) => covarying.has(numbers[k]) ? "the pair covaries" : "",
  };
  const rna = parsed({
    title: set.set,
    sequence: kept(set.consensus).join(""),
    structure: kept(set.structure).join(""),
    layout: set.layout,
    numbers,
  });
  showStructure(byId("drawing"), rna, [covariation, conservation]);
}

/** For each paired column, its partner and the colour of its helix. A helix runs on across small loops and gaps. */
function helicesOf(set) {
  let count = 0;
  const rank = [...set.consensus].map((letter) => (count += letter !== "-")), byColumn = new Map();
  let helix = -1, last = null;
  for (const { i, j } of set.pairRows) {
    const inward = last && [rank[i - 1] - rank[last.i - 1], rank[last.j - 1] - rank[j - 1]];
    if (!inward || inward.some((step) => step < 1 || step > 3)) helix += 1;
    const colour = HELIX_COLOURS[helix % HELIX_COLOURS.length];
    byColumn.set(i - 1, [j - 1, colour]).set(j - 1, [i - 1, colour]);
    last = { i, j };
  }
  return byColumn;
}

function drawAlignment(set) {
  const helices = helicesOf(set), width = Math.min(Math.max(9, ...set.rows.map(([id]) => id.length)), LONGEST_LABEL);
  function line(label, text, isPaired) {
    const runs = [];
    [...text].forEach((letter, k) => {
      const [partner, colour] = helices.get(k) ?? [], shown = colour && isPaired(k, partner) ? colour : null;
      if (runs.at(-1)?.[0] === shown) runs.at(-1)[1] += letter;
      else runs.push([shown, letter]);
    });
    return html(
      "div",
      {},
      html("span", { title: label, class: "label" }, shortened(label, width).padEnd(width + 2)),
      runs.map(([colour, letters]) => (colour ? html("span", { style: `background:${colour}` }, letters) : letters)),
    );
  }
  const ruler = Array.from({ length: Math.floor(set.structure.length / 10) }, (_, k) => `${10 * (k + 1)}`.padStart(10))
    .join("");
  const lines = [
    line("column", ruler, () => false),
    line("structure", set.structure, () => true),
    ...set.rows.map(([id, row]) => line(id, row, (k, partner) => CAN_PAIR.has(row[k] + row[partner]))),
  ];
  byId("alignment").replaceChildren(html("div", {}, lines));
  const aligned = set.members - set.left_out;
  byId("rowsShown").textContent = set.rows.length < aligned
    ? `The first ${whole(set.rows.length)} of ${whole(aligned)} rows.`
    : "";
  byId("file").textContent = set.alignment;
  byId("file").href = set.alignment.split("/").map(encodeURIComponent).join("/");
}

function verdictOf(set) {
  const aligned = set.members - set.left_out;
  if (aligned === 1) return "No two of its RNAs are related, so this is the fold of one RNA.";
  const members = `${whole(aligned)} members, on average ${percent(set.identity)} identical to the consensus.`;
  const support = !set.pairs
    ? "They share no pair."
    : set.covarying
    ? `Of their ${whole(set.pairs)} shared pairs, ${whole(set.covarying)} covar${
      set.covarying === 1 ? "ies" : "y"
    }, which is evidence for the structure.`
    : `None of their ${
      whole(set.pairs)
    } shared pairs covaries significantly, so the structure is a prediction that more, or more varied, members could test.`;
  return `${members} ${support}${set.known_families && ` Known families: ${set.known_families}.`}`;
}

function showSet(set) {
  say("name", set.set);
  say("verdict", verdictOf(set));
  drawConsensus(set);
  drawAlignment(set);
  table(byId("pairs"), set.pairRows.toSorted((a, b) => a.p - b.p), [
    number("i", "Columns", (i, { j }) => `${i}·${j}`),
    text("bases", "Bases"),
    number("probability", "Probability"),
    number("conservation", "Conserved", percent, "members that have those two bases"),
    number("can_pair", "Can pair", percent, "members whose two bases can pair"),
    number(
      "compensatory_changes",
      "Changes",
      whole,
      "changes of both bases that keep the pair, each counted once however many members inherit it",
    ),
    number("q", "q", probability, TERMS.q),
  ], { pageSize: 14 });
  showTable("leftOut", set.leftOut, [text(0, "RNA"), text(1, "Why")], { pageSize: 4 });
}

table(byId("sets"), DATA, [
  text("set", "Set"),
  number("members", "Members", whole),
  number("left_out", "Left out", whole),
  number("identity", "Identity", percent, "of a member to the consensus, on average"),
  number("pairs", "Pairs", whole),
  number("covarying", "Covarying", whole, "pairs whose two bases change together more often than chance"),
  text("known_families", "Known families"),
], {
  pageSize: 6,
  search: {
    hint: "Search by set, family or member",
    words: (set) => [set.set, set.known_families, ...column(set.rows, 0)],
  },
  choice: { key: "set", idOf: ({ set }) => set, draw: showSet },
});
