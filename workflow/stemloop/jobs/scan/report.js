import { follow, select } from "report/address.js";
import { guide, points } from "report/charts.js";
import { BLUE, GREY, ORANGE, PALETTE } from "report/colours.js";
import { byId, DATA, say, show, svg } from "report/dom.js";
import { byPairing, parsed } from "report/structure.js";
import { number, spellings, table, text } from "report/table.js";
import { TERMS } from "report/terms.js";
import { featureLane, showTracks } from "report/tracks.js";
import { column, fixed, groupBy, percent, probability, whole } from "report/values.js";
import { showStructure } from "report/viewer.js";

const STRANDS = { "+": { name: "plus strand", colour: PALETTE[2] }, "-": { name: "minus strand", colour: PALETTE[4] } };
const STRIP = { width: 200, marks: 1000 };
const isHit = (feature) => "evalue" in feature;
const colourOf = (feature) => isHit(feature) ? BLUE : ORANGE;
const placeOf = (feature) =>
  `${feature.id}, ${whole(feature.start)}–${whole(feature.end)}, ${STRANDS[feature.strand].name}`;

const features = [...DATA.hits, ...DATA.stretches], featuresOn = groupBy(features, "id");
for (const feature of features) {
  feature.family = isHit(feature) ? feature.name || feature.accession : "Structured stretch";
  feature.key = `${feature.id}:${feature.start}-${feature.end}${feature.strand}${isHit(feature) ? feature.family : ""}`;
}
const sequences = DATA.sequences.toSorted((a, b) => b.hits - a.hits || b.stretches - a.stretches);
const lists = [];
let mapped = null, tracks = null, chosen = null;

const scoreLane = (track) => ({
  title: "z-score",
  height: 150,
  draw(from, to) {
    const traces = Object.entries(track).map(([strand, windows]) => {
      const within = windows.filter(([x]) => x >= from && x <= to);
      return points(column(within, 0), column(within, 1), {
        ...STRANDS[strand],
        size: within.length > 300 ? 3 : 5,
        type: within.length > 20000 ? "scattergl" : "scatter",
      });
    });
    return {
      traces: [
        ...traces,
        ...DATA.threshold == null ? [] : [guide([from, to], [DATA.threshold, DATA.threshold], { colour: ORANGE })],
      ],
    };
  },
});

function showMap(sequence) {
  if (sequence === mapped) return tracks.draw();
  mapped = sequence;
  say(
    "header",
    sequence.header.split(" ")[0] === sequence.id ? sequence.header : `${sequence.id} (${sequence.header})`,
  );
  const rows = DATA.isStructured ? ["− family", "− stretch", "+ stretch", "+ family"] : ["− family", "+ family"];
  const marks = (featuresOn.get(sequence.id) ?? []).map((own) => ({
    start: own.start,
    end: own.end,
    row: rows.indexOf(`${own.strand === "+" ? "+" : "−"} ${isHit(own) ? "family" : "stretch"}`),
    colour: colourOf(own),
    label: isHit(own) && own.family,
    note: `${own.family}\n${placeOf(own)}`,
    pick: own.key,
  }));
  const lanes = [
    featureLane("Strand", marks, { rows, isChosen: ({ pick }) => pick === chosen?.key }),
    ...sequence.track ? [scoreLane(sequence.track)] : [],
  ];
  tracks = showTracks(byId("map"), sequence.length, lanes, (key) => select("show", key));
  tracks.draw();
}

function showFeature(feature) {
  const facts = isHit(feature)
    ? [
      feature.description,
      placeOf(feature),
      `E-value ${probability(feature.evalue)}, ${feature.score} bits, ${
        percent(feature.coverage)
      } of the family's model`,
      feature.also_matches && `Also matches ${feature.also_matches}`,
    ]
    : [placeOf(feature), `z-score ${feature.z}, q value ${probability(feature.q)}`];
  say("name", [feature.accession, feature.name].filter(Boolean).join(" ") || feature.family);
  say("about", ...facts.filter(Boolean).map((fact) => `${fact}.`));
  const numbers = Array.from(feature.sequence, (_, k) => feature.strand === "+" ? feature.start + k : feature.end - k);
  const rna = parsed({ ...feature, title: feature.key, numbers });
  showStructure(byId("drawing"), rna, [byPairing(rna)], { height: 460 });
}

/** A sequence's whole map, small enough for a row of a table. */
function strip(_, { id, length }) {
  const X = (position) => (position / length) * (STRIP.width - 2);
  const marks = (featuresOn.get(id) ?? []).slice(0, STRIP.marks).reverse().map((own) =>
    svg("rect", {
      x: X(own.start - 1),
      y: own.strand === "+" ? 0 : 9,
      width: Math.max(X(own.end - own.start + 1), 2),
      height: 7,
      fill: colourOf(own),
    })
  );
  return svg("svg", { width: STRIP.width, height: 16 }, svg("path", { d: `M0 8H${STRIP.width}`, stroke: GREY }), marks);
}

// The address names a feature or a sequence under one key, so the map and the drawing never disagree with it.
const sequenceTable = table(byId("sequences"), sequences, [
  text("id", "Sequence"),
  number("length", "Length", whole),
  number("hits", "Hits", whole),
  ...DATA.isStructured ? [number("stretches", "Stretches", whole)] : [],
  number("hits", "Map", strip),
], {
  pageSize: 5,
  search: { hint: "Search by id", words: ({ id, header }) => [id, header] },
  choice: { key: "show", idOf: ({ id }) => id },
});

function listFeatures(id, rows, columns) {
  const place = [
    ...sequences.length > 1 ? [text("id", "Sequence")] : [],
    number("start", "Start", whole),
    number("end", "End", whole),
    text("strand", "Strand"),
  ];
  const words = (
    row,
  ) => [row.id, row.accession, row.name, row.description, row.also_matches, ...spellings(row.sequence)];
  const options = {
    pageSize: 8,
    search: { hint: "Search by family, id or sequence", words },
    choice: { key: "show", idOf: ({ key }) => key },
  };
  show(id, rows.length, (container) => lists.push(table(container, rows, [...columns, ...place], options)));
}
listFeatures("hits", DATA.hits, [
  text("family", "Family"),
  number("evalue", "E-value", probability, TERMS.evalue),
  number("coverage", "Coverage", percent, "the share of the family's model that matches"),
]);
listFeatures("stretches", DATA.stretches, [
  number("z", "z-score", fixed(2), "the standard deviations by which its energy lies below that of its shuffles"),
  number("q", "q", probability, TERMS.q),
]);

follow("show", (key) => {
  const named = sequences.find(({ id }) => id === key);
  chosen = named ? featuresOn.get(key)?.[0] : features.find((own) => own.key === key) ?? features[0];
  const sequence = named ?? sequences.find(({ id }) => id === chosen?.id) ?? sequences[0];
  sequenceTable.mark(sequence);
  for (const list of lists) list.mark(chosen);
  byId("chosen").hidden = !chosen;
  if (chosen) showFeature(chosen);
  showMap(sequence);
  if (chosen && !tracks.overlaps(chosen.start, chosen.end)) tracks.setRange();
});

byId("locate").onclick = () => {
  const margin = 5 * chosen.sequence.length;
  tracks.setRange(chosen.start - margin, chosen.end + margin);
  byId("header").scrollIntoView();
};
