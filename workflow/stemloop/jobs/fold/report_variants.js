// Variants, and other reactivities: how much each changes, and its fold beside the RNA's own.
import { select } from "report/address.js";
import { points, ring, showChart } from "report/charts.js";
import { BLUE, colourOf, ORANGE, RED } from "report/colours.js";
import { byId, say, show } from "report/dom.js";
import { byDifference, classed, level, parsed } from "report/structure.js";
import { filled, number, table, text } from "report/table.js";
import { column, fixed, signed, whole } from "report/values.js";
import { showSideBySide } from "report/viewer.js";

const SUBSTITUTION = /^[A-Z](\d+)([ACGU])$/;
const FEWEST_PLOTTED = 6;
const CHANGED = level("changed base", RED, "#ffffff");

function showSubstitutions(variants, chosen) {
  const singles = variants.flatMap((variant) => {
    const [, position, base] = SUBSTITUTION.exec(variant.variant) ?? [];
    return base ? [{ ...variant, position: Number(position), base }] : [];
  });
  const dots = (base, k) => {
    const own = singles.filter((variant) => variant.base === base),
      hovertext = own.map(({ variant, change }) => `${variant}: ${change} pairs`);
    return points(column(own, "position"), column(own, "change"), {
      name: `to ${base}`,
      colour: colourOf(k),
      hovertext,
      customdata: column(own, "variant"),
    });
  };
  const ringed = singles.filter(({ variant }) => variant === chosen.variant);
  showChart("substitutions", singles.length >= FEWEST_PLOTTED, () => ({
    traces: [...[..."ACGU"].map(dots), ring(column(ringed, "position"), column(ringed, "change"))],
    x: "Position",
    y: { title: "Change (pairs)", rangemode: "tozero" },
    onClick: (name) => select("variant", name),
  }));
}

/** The stretch of the RNA and of its variant, in the RNA's own numbering. An inserted base repeats the last number. */
function comparedPanels(row, { variant, start, end, drawing }) {
  const letters = row.sequence.replace("&", "").slice(start - 1, end);
  const sequence = drawing.originalStructure.includes("&") ? row.sequence : letters,
    numbers = Array.from(letters, (_, k) => start + k);
  const before = parsed({
    title: row.id,
    sequence,
    structure: drawing.originalStructure,
    layout: drawing.originalLayout,
    numbers,
  });
  const sources = drawing.sources ?? numbers.map((_, k) => k),
    placeOf = new Map(sources.map((source, k) => [source, k]));
  let last = start - 1;
  const after = parsed({
    ...drawing,
    title: `${row.id} ${variant}`,
    numbers: sources.map((source) => last = source < 0 ? last : start + source),
  });

  function colouring(rna, other, toOther, fromOther) {
    const otherPartnerOf = (k) => {
      const partner = other.partners[toOther(k)];
      return partner == null ? null : fromOther(partner) ?? -1;
    };
    const { levels, levelOf } = byDifference(rna, otherPartnerOf, "pair of this fold only", "paired only in the other");
    const isChanged = (k) => rna.letters[k] !== other.letters[toOther(k)];
    return classed(
      "Difference",
      before.letters === after.letters ? levels : [CHANGED, ...levels],
      (k) => isChanged(k) ? CHANGED : levelOf(k),
    );
  }
  const [forward, back] = [(k) => placeOf.get(k), (k) => sources[k]];
  return [
    { heading: "As it is", rna: before, colouring: colouring(before, after, forward, back) },
    { heading: `With ${variant}`, rna: after, colouring: colouring(after, before, back, forward) },
  ];
}

function showPairing({ start, end, drawing }) {
  showChart("variant-bases", drawing?.bases.position, () => {
    const { position, paired_before: before, paired_after: after } = drawing.bases,
      y = position.map((_, k) => (after[k] ?? 0) - before[k]);
    const hovertext = position.map((place, k) =>
      `${place}: paired ${before[k].toFixed(2)} before, ${after[k] == null ? "deleted" : after[k].toFixed(2)} after`
    );
    return {
      traces: [{
        type: "bar",
        x: position,
        y,
        width: 0.9,
        hovertext,
        marker: { color: y.map((gain) => gain > 0 ? BLUE : ORANGE) },
      }],
      x: { title: "Position", range: [start - 0.5, end + 0.5] },
      y: { title: "Change in pairing", range: [-1, 1], zeroline: true },
      height: 200,
    };
  });
}

function showVariant(row, own) {
  say("variant-name", own.variant);
  say(
    "variant-about",
    `It changes ${own.change.toFixed(1)} pairs${
      own.rank ? `, which ranks ${whole(own.rank)} of ${whole(own.ranked)} substitutions` : ""
    }.`,
    own.helices_lost && `Helices lost: ${own.helices_lost}.`,
    own.helices_gained && `Helices gained: ${own.helices_gained}.`,
    own.end - own.start + 1 < row.length && `Bases ${whole(own.start)}–${whole(own.end)} were compared.`,
    !own.drawing && "Only the variants that change most are drawn; variants.tsv has this one's structure.",
  );
  showSubstitutions(row.variants, own);
  show("compared", own.drawing, (container) => showSideBySide(container, comparedPanels(row, own), 440));
  showPairing(own);
}

export function showVariants(row) {
  byId("changes").hidden = !row.variants;
  if (!row.variants) return;
  const columns = [
    text("variant", "Variant"),
    number("change", "Change", fixed(1), "the pairs gained and lost, each counted by its probability"),
    number("rank", "Rank", whole, "1 if no single substitution changes more"),
    number("energy_change", "Energy change", signed(1), "in kcal/mol; above 0 is less stable"),
    text("helices_lost", "Helices lost"),
    text("helices_gained", "Helices gained"),
  ];
  table(byId("variants"), row.variants, filled(row.variants, columns), {
    pageSize: 5,
    search: { hint: "Search for a variant", words: ({ variant }) => [variant] },
    choice: { key: "variant", idOf: ({ variant }) => variant, draw: (own) => showVariant(row, own) },
  });
}
