const [HIT_COLOUR, STRETCH_COLOUR] = [PALETTE[0], PALETTE[1]];
const STRANDS = { "+": ["plus strand", PALETTE[2]], "-": ["minus strand", PALETTE[4]] };
const MOST_MARKS = 3000;
const LETTER_WIDTH = 7;
const isHit = (feature) => "evalue" in feature;
const colourOf = (feature) => (isHit(feature) ? HIT_COLOUR : STRETCH_COLOUR);
const nameOf = (feature) => (isHit(feature) ? feature.name || feature.accession : "Structured stretch");
const placeOf = (feature) => `${feature.id}, ${whole(feature.start)}–${whole(feature.end)}, ${STRANDS[feature.strand][0]}`;
const small = (value) => (value === 0 ? "< 1e-300" : value < 0.001 ? value.toExponential(0) : value.toPrecision(2));
const sequences = new Map(DATA.sequences.map((sequence) => [sequence.id, sequence]));
const featuresOn = groupBy([...DATA.hits, ...DATA.stretches], "id");
let mapped = null, chosen = null;

/** Bars for the features, the best first, and the names of as many hits as have room. */
const bars = (features, from, to) => (_, X, Y) => {
  const named = { "+": [], "-": [] };
  return svg("g", {}, features.flatMap((feature) => {
    const side = feature.strand === "+" ? 1 : -1, middle = Y(side * (isHit(feature) && DATA.isStructured ? 1.5 : 0.7));
    const [left, right] = [X(Math.max(feature.start, from)), X(Math.min(feature.end, to) + 1)], width = Math.max(right - left, 4);
    const bar = svg("rect", {
      x: Math.min(left, X(to + 1) - width), y: middle - 6, width, height: 12, fill: colourOf(feature), "fill-opacity": 0.8,
      stroke: feature === chosen ? "#1c2733" : null, "stroke-width": 2.5, style: "cursor:pointer", onclick: () => choose(feature),
    }, svg("title", {}, `${nameOf(feature)}: ${placeOf(feature)}`));
    const name = nameOf(feature).slice(0, 24), half = (name.length * LETTER_WIDTH) / 2 + 3;
    const x = Math.min(Math.max(left + width / 2, X(from) + half), X(to) - half);
    if (!isHit(feature) || named[feature.strand].some(([other, room]) => Math.abs(x - other) < half + room)) return [bar];
    named[feature.strand].push([x, half]);
    return [bar, svg("text", { x, y: middle + 4 - side * 16, "text-anchor": "middle" }, name)];
  }));
};

function drawMap() {
  const from = Math.min(Math.max(Math.round(byId("from").value) || 1, 1), mapped.length);
  const to = Math.min(Math.max(Math.round(byId("to").value) || mapped.length, from), mapped.length), xRange = [from, to + 1];
  const visible = (featuresOn.get(mapped.id) ?? []).filter(({ start, end }) => end >= from && start <= to);
  const marked = visible.filter((feature, k) => k < MOST_MARKS || feature === chosen);
  const keys = [{ label: "family", colour: HIT_COLOUR }, ...(DATA.isStructured ? [{ label: "structured stretch", colour: STRETCH_COLOUR }] : [])];
  plot(byId("map"), {
    series: [{ x: xRange, y: [0, 0], colour: GREY }, ...keys.map((key) => ({ x: [], y: [], ...key })), { mark: bars(marked, from, to) }],
    xLabel: marked.length < visible.length ? `Position (the best ${whole(MOST_MARKS)} marks; zoom for more)` : "Position",
    yLabel: "Strand", xRange, yRange: [-3, 3], yTicks: false, height: 165 });
  show("scores", mapped.track, (container) => {
    const series = Object.entries(mapped.track).map(([strand, points]) => {
      const within = points.filter(([x]) => x >= from && x <= to), [label, colour] = STRANDS[strand];
      return { mark: "points", size: within.length > 300 ? 3 : 5, x: column(within, 0), y: column(within, 1), label, colour };
    });
    if (DATA.threshold != null) series.push({ x: xRange, y: [DATA.threshold, DATA.threshold], dash: true, colour: STRETCH_COLOUR, label: "significant at or below" });
    plot(container, { series, xLabel: "Position", yLabel: "z-score", xRange, height: 190 });
  });
}

function showMap(sequence, from = 1, to = sequence.length) {
  mapped = sequence;
  byId("header").textContent = sequence.header.split(" ")[0] === sequence.id ? sequence.header : `${sequence.id} (${sequence.header})`;
  byId("from").value = Math.max(from, 1);
  byId("to").value = Math.min(to, sequence.length);
  drawMap();
}

function choose(feature) {
  chosen = feature;
  byId(isHit(feature) ? "stretches" : "hits").querySelector(".chosen")?.classList.remove("chosen");
  byId("name").textContent = [feature.accession, feature.name].filter(Boolean).join(" ") || nameOf(feature);
  byId("about").textContent = (isHit(feature)
    ? [feature.description, placeOf(feature), `E-value ${small(feature.evalue)}, ${feature.score} bits, ${whole(100 * feature.coverage)}% of the family's model`, feature.also_matches && `Also matches ${feature.also_matches}`]
    : [placeOf(feature), `z-score ${feature.z}, q value ${small(feature.q)}`]).filter(Boolean).map((sentence) => `${sentence}.`).join(" ");
  const position = (k) => (feature.strand === "+" ? feature.start + k : feature.end - k);
  const picture = drawStructure(feature, (k) => (feature.structure[k] === "." ? "#dbe1e7" : "#6fb3d9"), (k) => `position ${whole(position(k))}`, 460);
  byId("drawing").replaceChildren(picture);
  byId("closer").onclick = () => picture.look?.(1.6);
  byId("farther").onclick = () => picture.look?.(1 / 1.6);
  byId("text").textContent = `${feature.sequence}\n${feature.structure}`;
  const isInView = mapped?.id === feature.id && feature.end >= byId("from").value && feature.start <= byId("to").value;
  if (isInView) drawMap();
  else showMap(sequences.get(feature.id));
}

/** A sequence's whole map, small enough for a row of a table. */
function strip(index) {
  const { id, length } = DATA.sequences[index], width = 240, X = (position) => (position / length) * (width - 2);
  const marks = (featuresOn.get(id) ?? []).slice(0, MOST_MARKS).reverse().map((feature) => svg("rect", {
    x: X(feature.start - 1), y: feature.strand === "+" ? 0 : 9, width: Math.max(X(feature.end - feature.start + 1), 2), height: 7, fill: colourOf(feature) }));
  return svg("svg", { viewBox: `0 0 ${width} 16`, style: `width:${width}px;margin-left:auto` }, svg("path", { d: `M0 8H${width}`, stroke: GREY }), marks);
}

byId("from").oninput = byId("to").oninput = drawMap;
byId("all").onclick = () => showMap(mapped);
byId("locate").onclick = () => {
  const margin = 5 * chosen.sequence.length;
  showMap(sequences.get(chosen.id), chosen.start - margin, chosen.end + margin);
  byId("header").scrollIntoView();
};

DATA.sequences.sort((a, b) => b.hits - a.hits || b.stretches - a.stretches).forEach((sequence, index) => { sequence.index = index; });
table(byId("sequences"), DATA.sequences, [
  { key: "id", label: "Sequence" }, number("length", "Length", whole), number("hits", "Hits", whole),
  ...(DATA.isStructured ? [number("stretches", "Stretches", whole)] : []), number("index", "Map", strip),
], { pageSize: 5, searchText: ({ id, header }) => `${id}\n${header}`, onChoose: (sequence) => showMap(sequence) });

const PLACE = [...(sequences.size > 1 ? [{ key: "id", label: "Sequence" }] : []), number("start", "Start", whole), number("end", "End", whole), { key: "strand", label: "Strand" }];
const searchText = (row) => [row.id, row.accession, row.name, row.description, row.also_matches, row.sequence, row.sequence.replaceAll("U", "T")].join("\n");
// A table chooses its first row, so the hits come last.
show("stretches", DATA.stretches.length, (container) => table(container, DATA.stretches,
  [number("z", "z-score"), number("q", "q value", small), ...PLACE], { pageSize: 8, searchText, onChoose: choose }));
show("hits", DATA.hits.length, (container) => table(container, DATA.hits.map((hit) => Object.assign(hit, { family: nameOf(hit) })),
  [{ key: "family", label: "Family" }, number("evalue", "E-value", small), ...PLACE, { ...number("coverage", "Coverage"), help: "The share of the family's model that matches" }],
  { pageSize: 8, searchText, onChoose: choose }));
