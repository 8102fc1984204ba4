const COVARYING = "#4fc08d";
const CONSERVED = [[97, "conserved in 97% or more", DARK_BLUE], [75, "75–97%", "#8fc3e0"], [0, "under 75%", "#e3e8ec"]];
const HELIX_COLOURS = ["#a8d3ee", "#f8c78f", "#a9dfc3", "#eab5d8", "#cbc1ef", "#ece08f"];
const CAN_PAIR = new Set(["AU", "UA", "CG", "GC", "GU", "UG"]);
const LONGEST_LABEL = 30;
const share = (value) => `${whole(100 * value)}%`;

function drawConsensus(set) {
  const columns = [...set.consensus].flatMap((letter, k) => (letter === "-" ? [] : [k]));
  const covarying = new Set(set.pairRows.filter((pair) => pair.covaries).flatMap(({ i, j }) => [i - 1, j - 1]));
  const kept = (text) => columns.map((k) => text[k]).join("");
  const picture = drawStructure({ sequence: kept(set.consensus), structure: kept(set.structure), layout: set.layout },
    (k) => (covarying.has(columns[k]) ? COVARYING : CONSERVED.find(([least]) => set.conservation[columns[k]] >= least)[2]),
    (k) => `column ${columns[k] + 1}, in ${set.conservation[columns[k]]}% of members`);
  byId("drawing").replaceChildren(picture);
  byId("closer").onclick = () => picture.look?.(1.6);
  byId("farther").onclick = () => picture.look?.(1 / 1.6);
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
    return html("div", {}, html("span", { title: label, style: "position:sticky;left:-8px;background:var(--wash)" }, label.slice(0, width).padEnd(width + 2)),
      runs.map(([colour, letters]) => (colour ? html("span", { style: `background:${colour}` }, letters) : letters)));
  }
  const ruler = Array.from({ length: Math.floor(set.structure.length / 10) }, (_, k) => `${10 * (k + 1)}`.padStart(10)).join("");
  const lines = [line("column", ruler, () => false), line("structure", set.structure, () => true),
    ...set.rows.map(([id, row]) => line(id, row, (k, partner) => CAN_PAIR.has(row[k] + row[partner])))];
  byId("alignment").replaceChildren(html("div", { style: "width:max-content" }, lines));
  const aligned = set.members - set.left_out;
  byId("rowsShown").textContent = set.rows.length < aligned ? `The first ${whole(set.rows.length)} of ${whole(aligned)} rows.` : "";
  byId("file").textContent = set.alignment;
  byId("file").href = set.alignment.split("/").map(encodeURIComponent).join("/");
}

function verdictOf(set) {
  const aligned = set.members - set.left_out;
  if (aligned === 1) return "No two of its RNAs are related, so this is the fold of one RNA.";
  const members = `${whole(aligned)} members, on average ${share(set.identity)} identical to the consensus.`;
  const support = !set.pairs ? "They share no pair."
    : set.covarying ? `Of their ${whole(set.pairs)} shared pairs, ${whole(set.covarying)} covar${set.covarying === 1 ? "ies" : "y"}, which is evidence for the structure.`
    : `None of their ${whole(set.pairs)} shared pairs covaries significantly, so the structure is a prediction that more, or more varied, members could test.`;
  return `${members} ${support}${set.known_families && ` Known families: ${set.known_families}.`}`;
}

function showSet(set) {
  byId("name").textContent = set.set;
  byId("verdict").textContent = verdictOf(set);
  drawConsensus(set);
  drawAlignment(set);
  table(byId("pairs"), set.pairRows.toSorted((a, b) => a.p - b.p), [
    number("i", "Column", whole), number("j", "With", whole), { key: "bases", label: "Bases" }, number("probability", "Probability"),
    { ...number("conservation", "Conserved", share), help: "Members that have those two bases" },
    { ...number("can_pair", "Can pair", share), help: "Members whose two bases can pair" },
    { ...number("compensatory_changes", "Changes", whole), help: "Compensatory changes" }, number("q", "q", probability),
  ], { pageSize: 14 });
  byId("left").hidden = !set.leftOut.length;
  table(byId("leftOut"), set.leftOut, [{ key: 0, label: "RNA" }, { key: 1, label: "Why" }], { pageSize: 4 });
}

byId("scale").append(legend([["covarying pair", COVARYING], ...CONSERVED.map(([, label, colour]) => [label, colour])]));
table(byId("sets"), DATA, [
  { key: "set", label: "Set" }, number("members", "Members", whole), number("left_out", "Left out", whole),
  { ...number("identity", "Identity", share), help: "Of a member to the consensus, on average" },
  number("pairs", "Pairs", whole), number("covarying", "Covarying", whole), { key: "known_families", label: "Known families" },
], { pageSize: 6, searchText: (set) => `${set.set}\n${set.known_families}\n${column(set.rows, 0)}`, onChoose: showSet });
