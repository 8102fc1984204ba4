const LEVELS = [[90, "over 90%", DARK_BLUE], [70, "70–90%", "#6fb3d9"], [50, "50–70%", "#f5d36b"], [0, "under 50%", "#ec8a50"]];
const levelOf = (confidence) => LEVELS.findIndex(([least]) => confidence >= least);

function drawAlong(rna, pairs, confidence) {
  const from = Math.min(Math.max(Math.round(byId("from").value) || 1, 1), rna.length);
  const to = Math.min(Math.max(Math.round(byId("to").value) || rna.length, from), rna.length), xRange = [from - 1, to + 1];
  const visible = pairs.filter(({ i, j }) => j + 1 >= from && i < to);
  const widest = visible.reduce((most, { i, j }) => Math.max(most, j - i), 1);
  const arcs = (level) => (_, X, Y, colour) => svg("path", {
    d: visible.filter(({ i }) => levelOf(confidence[i]) === level).map(({ i, j, knot }) =>
      `M${X(i + 1)} ${Y(0)}A${(X(j) - X(i)) / 2} ${Y(0) - Y(j - i)} 0 0 ${knot ? 0 : 1} ${X(j + 1)} ${Y(0)}`).join(""),
    fill: "none", stroke: colour, "stroke-width": 1.4 });
  const deepest = visible.reduce((most, { i, j, knot }) => Math.max(most, knot ? j - i : 0), 0);
  plot(byId("arcs"), {
    series: [{ x: xRange, y: [0, 0], colour: GREY, width: 1 }, ...LEVELS.map(([, , colour], level) => ({ mark: arcs(level), colour }))],
    xLabel: "Position", yLabel: "Span of pair", xRange, yRange: [-deepest * 1.05, widest * 1.05], yTicks: false, height: 190 });
  const bits = Array.from(unpack(rna.baseEntropy).slice(from - 1, to), (steps) => steps / DATA.entropyStepsPerBit);
  plot(byId("entropy"), {
    series: [{ mark: "area", x: bits.map((_, k) => from + k), y: bits }],
    xLabel: "Position", yLabel: "Entropy (bits)", xRange, yRange: [0, extent([bits, [1]], 0)[1]], height: 140 });
}

function show(rna) {
  const pairs = pairsOf(rna.structure), confidence = unpack(rna.baseConfidence);
  byId("name").textContent = rna.id;
  const support = rna.families.length ? "Known families in it, with their positions:" : `Supported by the family ${rna.supported_by}.`;
  byId("support").textContent = rna.supported_by === "none" ? "No known family supports this structure, so trust it less." : rna.supported_by && support;
  byId("trust").textContent = (pairs.length ? `Expect about ${whole(100 * rna.pair_confidence)}% of its ${whole(pairs.length)} pairs to be right.` : "No pair is predicted.") +
    (rna.probing_agreement == null ? "" : ` Its agreement with the probing data is ${rna.probing_agreement.toFixed(2)}, where 0.5 is none and 1 is full.`) +
    ` The mean confidence of its bases, unpaired ones included, is ${rna.confidence.toFixed(2)}.`;
  byId("families").replaceChildren(...rna.families.map((hit) => html("li", {},
    `${hit.start}–${hit.end}: ${`${hit.accession} ${hit.name}`.trim()}${hit.description && ` (${hit.description})`}, E-value ${hit.evalue}` +
    (hit.coverage < 0.8 ? `, ${Math.round(100 * hit.coverage)}% of the family` : ""))));
  const picture = drawStructure(rna, (k) => LEVELS[levelOf(confidence[k])][2], (k) => `${confidence[k]}%`);
  byId("drawing").replaceChildren(picture);
  byId("closer").onclick = () => picture.look?.(1.6);
  byId("farther").onclick = () => picture.look?.(1 / 1.6);
  byId("from").value = 1;
  byId("to").value = rna.length;
  (byId("from").oninput = byId("to").oninput = () => drawAlong(rna, pairs, confidence))();
  const lines = [["sequence", rna.sequence], ["predicted", rna.structure], ...rna.commonest.map(([share, structure]) => [percent(share), structure])];
  byId("text").textContent = lines.map(([label, line]) => label.padEnd(10) + line).join("\n");
}

byId("scale").append(legend(LEVELS.map(([, label, colour]) => [label, colour])));
table(byId("rnas"), DATA.rnas, [
  { key: "id", label: "RNA" },
  { key: "length", label: "Length", format: whole },
  { key: "pair_confidence", label: "Pairs right", format: (share) => `${whole(100 * share)}%`, help: "The share of the predicted pairs that the model expects to be right" },
  ...(DATA.rnas.some((rna) => rna.probing_agreement != null)
    ? [{ key: "probing_agreement", label: "Probing fit", format: fixed(2), help: "The chance that an unpaired base is more reactive than a paired one; 0.5 is no agreement" }] : []),
  { key: "entropy", label: "Entropy", format: fixed(2), help: "The mean entropy of a base, in bits" },
  { key: "psdi", label: "PSDI", format: fixed(1), help: "The mean number of pairs by which two samples differ" },
  { key: "conformations", label: "Forms", format: whole, help: "Distinct conformations among the samples" },
], { pageSize: 8, searchText: (rna) => `${rna.id}\n${rna.supported_by}\n${column(rna.families, "description")}\n${rna.sequence}\n${rna.sequence.replaceAll("U", "T")}`, onChoose: show });
