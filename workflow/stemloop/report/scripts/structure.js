// An RNA as the views take it, and the ways to colour its bases.
import { colourOf, INK, PALE } from "report/colours.js";
import { byId } from "report/dom.js";
import { positions } from "report/values.js";

/** The sizes and colours of `structure/drawing.py`. */
export const STYLE = JSON.parse(byId("drawing-style").textContent);
const OPENER_OF = { ")": "(", "]": "[", "}": "{", ">": "<" };

function pairsOf(brackets) {
  const waiting = {}, pairs = [];
  [...brackets].forEach((symbol, j) => {
    const kind = OPENER_OF[symbol] ?? symbol.toUpperCase();
    if (kind !== symbol) pairs.push({ i: waiting[kind].pop(), j, isKnot: kind !== "(" });
    else (waiting[kind] ??= []).push(j);
  });
  return pairs;
}

/**
 * Adds what the views need to { title, sequence, structure, layout, numbers }. Bases are counted from 0, without the &
 * between two strands, and `numbers` has the position that is shown for each.
 */
export function parsed({ title, sequence, structure, layout, numbers }) {
  const letters = sequence.replace("&", ""), brackets = structure.replace("&", "");
  const pairs = pairsOf(brackets), partners = Array(letters.length).fill(null);
  for (const { i, j } of pairs) [partners[i], partners[j]] = [j, i];
  return {
    title,
    sequence,
    structure,
    layout,
    letters,
    brackets,
    pairs,
    partners,
    cut: sequence.indexOf("&"),
    numbers: numbers ?? positions(letters),
  };
}

// A colouring is { name, levels, levelOf, noteOf }. A level is { label, fill, ink }, and both functions take a base.
export const level = (label, fill, ink = INK, least) => ({ label, fill, ink, least });

/** The first level whose `least` the base's value reaches, or else the last. */
export function graded(name, levels, values, noteOf) {
  const levelOf = (k) => levels.find(({ least }) => values[k] != null && values[k] >= least) ?? levels.at(-1);
  return { name, levels, levelOf, noteOf };
}

/** Levels that are named as they are, such as those of two structures compared. */
export const classed = (name, levels, levelOf) => ({ name, levels, levelOf, noteOf: (k) => levelOf(k).label });

export function byPairing(rna) {
  const levels = [level("paired", "#92c5de"), level("unpaired", PALE)];
  return { name: "Pairing", levels, levelOf: (k) => levels[rna.partners[k] == null ? 1 : 0], noteOf: () => "" };
}

/** Stretches of { label, start, end }, which count from 1. */
export function byStretch(name, stretches, outside) {
  const labels = [...new Set(stretches.map(({ label }) => label))];
  const levels = [...labels.map((label, k) => level(label, colourOf(k), "#ffffff")), level(outside, PALE)];
  return classed(
    name,
    levels,
    (k) => levels.at(labels.indexOf(stretches.find(({ start, end }) => start <= k + 1 && k < end)?.label)),
  );
}

/** The colouring of a part of an RNA that begins at its base `start`. */
export const shifted = (colouring, start) => ({
  ...colouring,
  levelOf: (k) => colouring.levelOf(k + start),
  noteOf: (k) => colouring.noteOf(k + start),
});

const SAME = level("paired alike", "#92c5de"), NEITHER = level("unpaired in both", PALE);

/** Where an RNA's pairs differ from others. `otherPartnerOf` gives a base's partner there, in this RNA's bases. */
export function byDifference(rna, otherPartnerOf, pairedHere, pairedThere) {
  const here = level(pairedHere, "#ec8a50"), there = level(pairedThere, "#f5d36b");
  return classed("Difference", [SAME, here, there, NEITHER], (k) => {
    if (rna.partners[k] == null) return otherPartnerOf(k) == null ? NEITHER : there;
    return rna.partners[k] === otherPartnerOf(k) ? SAME : here;
  });
}
