// One RNA's drawing and tracks, which mark the same base. A genome-length RNA is drawn element by element.
import { select } from "report/address.js";
import { BLUE, GREEN, INK, ORANGE, PALE, PALETTE } from "report/colours.js";
import { byId, DATA, say, show } from "report/dom.js";
import { byStretch, classed, graded, level, parsed, shifted, STYLE } from "report/structure.js";
import { filled, number, table, text } from "report/table.js";
import { arcLane, featureLane, showTracks, valueLane } from "report/tracks.js";
import { percent, sum, unpack, whole } from "report/values.js";
import { showStructure } from "report/viewer.js";

// The limits that SHAPE papers use.
const REACTIVITY_LEVELS = [
  level("0.85 or more", "#d1261d", "#ffffff", 0.85),
  level("0.4 to 0.85", "#f5b342", INK, 0.4),
  level("under 0.4", "#4a5561", "#ffffff", -Infinity),
  level("no data", PALE),
];
const familyName = (hit) => hit.name || hit.accession;

/** Each base's values. Those that the run lacks are undefined. */
function valuesOf(row) {
  const scaled = (packed, steps, Type) =>
    packed && Array.from(unpack(packed, Type), (value) => value === DATA.unmeasured ? null : value / steps);
  return {
    confidence: scaled(row.baseConfidence, 100),
    entropy: scaled(row.baseEntropy, DATA.entropyStepsPerBit),
    reactivity: scaled(row.reactivity, 100, Int16Array),
    accessibility: scaled(row.accessibility, DATA.accessibilitySteps, Uint16Array),
  };
}

function colouringsOf(row, rna, { confidence, reactivity }) {
  const quadruplex = [level("G-quadruplex", GREEN, "#ffffff"), level("no quadruplex", PALE)];
  const strands = [{ label: "first strand", start: 1, end: rna.cut }];
  return [
    graded("Confidence", STYLE.confidenceLevels, confidence, (k) => `confidence ${percent(confidence[k])}`),
    reactivity &&
    graded(
      "Reactivity",
      REACTIVITY_LEVELS,
      reactivity,
      (k) => `reactivity ${reactivity[k]?.toFixed(2) ?? "not measured"}`,
    ),
    row.families && byStretch("Family", row.families.map((hit) => ({ ...hit, label: familyName(hit) })), "no family"),
    rna.cut > 0 && byStretch("Strand", strands, "second strand"),
    rna.brackets.includes("+") &&
    classed("Quadruplex", quadruplex, (k) => quadruplex["+~".includes(rna.brackets[k]) ? 0 : 1]),
  ].filter(Boolean);
}

function valueLanes({ confidence, entropy, reactivity, accessibility }) {
  return [
    valueLane("Confidence", confidence),
    valueLane("Entropy", entropy, { colour: PALETTE[4] }),
    reactivity && valueLane("Reactivity", reactivity, { colour: ORANGE }),
    accessibility && valueLane("Accessible", accessibility, { colour: GREEN, top: 0.01 }),
  ].filter(Boolean);
}

function familyLane(hits) {
  const feature = (hit) => ({
    ...hit,
    label: familyName(hit),
    colour: GREEN,
    note: `${familyName(hit)}: ${hit.start}–${hit.end}`,
    pick: Math.round((hit.start + hit.end) / 2),
  });
  return featureLane("Family", hits.map(feature));
}

function elementsOf(row, rna, confidence) {
  return row.elements.map(([before, end, layout]) => {
    const paired = confidence.slice(before, end).filter((_, k) => rna.partners[before + k] != null);
    const family = (row.families ?? []).filter((hit) => hit.start <= end && hit.end > before).map(familyName).join(
      ", ",
    );
    return { start: before + 1, end, layout, family, pairs: paired.length / 2, right: sum(paired) / paired.length };
  });
}

export function showFold(row, rna) {
  const values = valuesOf(row), colourings = colouringsOf(row, rna, values);
  const elements = row.elements && elementsOf(row, rna, values.confidence);
  let colouring = colourings[0], viewer = null, drawn = { start: 1, end: row.length };

  /** Takes a position, or an element as a whole. */
  function pick(position) {
    if (position.element) return select("element", position.element);
    const element = elements?.find(({ start, end }) => start <= position && position <= end);
    if (element) select("element", element.start);
    if (drawn.start <= position && position <= drawn.end) viewer?.goTo(position - drawn.start);
  }
  const elementFeature = (own) => ({
    ...own,
    colour: BLUE,
    note: `Element ${own.start}–${own.end}`,
    pick: { element: own.start },
  });
  const lanes = [
    elements &&
    featureLane("Elements", elements.map(elementFeature), { isChosen: ({ start }) => start === drawn.start }),
    row.families && familyLane(row.families),
    arcLane(rna, () => colouring),
    ...valueLanes(values),
  ];
  const tracks = showTracks(byId("tracks"), row.length, lanes.filter(Boolean), pick);

  function draw(part, offset) {
    tracks.forget();
    viewer = showStructure(byId("drawing"), part, colourings.map((own) => shifted(own, offset)), {
      onPick: (k) =>
        tracks.mark(
          k == null ? [] : [k, part.partners[k]].filter((base) => base != null).map((base) => base + offset + 1),
        ),
      onColour(chosen) {
        colouring = colourings[chosen];
        tracks.draw();
      },
    });
  }

  function drawElement(element) {
    const { start, end, layout } = drawn = element, part = (all) => all.slice(start - 1, end);
    say("element-name", `Element ${whole(start)}–${whole(end)}`, element.family && `(${element.family})`);
    draw(
      parsed({
        title: `${row.id} ${start}-${end}`,
        sequence: part(rna.letters),
        structure: part(rna.brackets),
        numbers: part(rna.numbers),
        layout,
      }),
      start - 1,
    );
  }

  // The tracks of a genome come first, at the page's width.
  byId("tracks").classList.toggle("wide-lead", Boolean(elements));
  byId("drawn").hidden = elements?.length === 0;
  say("element-name", !elements && "Predicted structure");
  say(
    "tracks-caption",
    "Each arc is a pair, and pseudoknots hang below the line. Drag to zoom, and click to find a base in the drawing.",
    "Confidence is the probability that a base has the partner shown, or none. Entropy is 0 bits for a base with one state, and 1 for an even choice of two.",
    values.accessibility &&
      `Accessible is the probability that the ${DATA.accessibleStretch} bases from here on are all unpaired.`,
  );
  show("elements", elements?.length, (container) => {
    const columns = [
      number("start", "Start", whole),
      number("end", "End", whole),
      number("pairs", "Pairs", whole),
      number("right", "Confidence of pairs", percent),
      text("family", "Family"),
    ];
    const bestFirst = elements.toSorted((a, b) =>
      Boolean(b.family) - Boolean(a.family) || b.pairs * b.right - a.pairs * a.right
    );
    table(container, bestFirst, filled(elements, columns), {
      pageSize: 14,
      choice: { key: "element", idOf: ({ start }) => String(start), draw: drawElement },
    });
  });
  if (!elements) draw(rna, 0);
  else if (!elements.length) tracks.draw();
}
