// Drawings with their controls: one RNA with its sequence, or several side by side.
import { chooser } from "report/address.js";
import { button, html, positionBox } from "report/dom.js";
import { drawStructure } from "report/drawing.js";
import { copyButton, savePng, saveSvg } from "report/saving.js";
import { STYLE } from "report/structure.js";
import { whole } from "report/values.js";

const HINT = "Point at a base to read it. Scroll to zoom, and drag to move.";
const BLOCK = 10; // bases of the sequence that stay together
const ZOOM_STEP = 1.6;

function legend(levels, rnas) {
  const key = (label, style) => html("span", {}, html("i", { style }), label);
  const hasKnot = rnas.some((rna) => rna.pairs.some(({ isKnot }) => isKnot));
  return html(
    "div",
    { class: "legend" },
    levels.map(({ label, fill }) => key(label, `background:${fill}`)),
    hasKnot && key("pseudoknot", `background:${STYLE.knot};height:2px;vertical-align:3px`),
  );
}

function describe(rna, k, colourings) {
  const name = (base) => `${rna.letters[base]}${rna.numbers[base]}`;
  const state = rna.partners[k] == null ? "is unpaired" : `pairs with ${name(rna.partners[k])}`;
  return [`${name(k)} ${state}`, ...colourings.map((own) => own.noteOf(k))].filter(Boolean).join("; ");
}

/** A drawing with its buttons, and a line that reads out a base. */
function panel(rna, colourings, height, onPick) {
  if (!rna.layout) {
    const note = html(
      "p",
      { class: "note" },
      `An RNA of ${whole(rna.letters.length)} bases is too long for one drawing.`,
    );
    return { element: html("div", {}, note, html("div", { class: "tools" }, copyButton(rna))), mark() {} };
  }
  let picked = null;
  const readout = html("p", { class: "readout note" }, HINT);
  const onHover = (k) => readout.textContent = (k ?? picked) == null ? HINT : describe(rna, k ?? picked, colourings);
  const drawing = drawStructure(rna, colourings[0], { height, onHover, onPick });
  const tools = [
    button("+", () => drawing.zoom(ZOOM_STEP), { "aria-label": "Zoom in" }),
    button("−", () => drawing.zoom(1 / ZOOM_STEP), { "aria-label": "Zoom out" }),
    button("Reset view", drawing.reset),
    button(
      "Full width",
      ({ target }) =>
        target.textContent = element.parentElement.classList.toggle("wide") ? "Usual width" : "Full width",
    ),
    button("Save SVG", () => saveSvg(drawing.standalone(), rna.title)),
    button("Save PNG", () => savePng(drawing.standalone(), rna.title)),
    copyButton(rna),
  ];
  const element = html("div", {}, drawing.element, readout, html("div", { class: "tools" }, tools));
  function mark(k, closeUp) {
    picked = k;
    drawing.mark(k, closeUp);
    onHover(null);
  }
  return { element, drawing, mark };
}

/** The letters in numbered blocks, above their brackets. */
function sequenceView(rna, onPick) {
  const letters = Array.from(rna.letters, (letter, k) => html("span", { onclick: () => onPick(k) }, letter)),
    blocks = [];
  for (let start = 0; start < letters.length; start += BLOCK) {
    const broken = (parts) => parts.map((part, n) => start + n === rna.cut ? ["&", part] : [part]).flat();
    const brackets = [...rna.brackets.slice(start, start + BLOCK)];
    blocks.push(
      html(
        "div",
        {},
        html("small", {}, rna.numbers[start]),
        broken(letters.slice(start, start + BLOCK)),
        html("br"),
        broken(brackets).join(""),
      ),
    );
  }
  const element = html("div", { class: "sequence" }, blocks);
  return {
    element,
    recolour: ({ levelOf }) =>
      letters.forEach(({ style }, k) => Object.assign(style, { background: levelOf(k).fill, color: levelOf(k).ink })),
    mark(k) {
      letters.forEach(({ classList }, other) =>
        classList.toggle("picked", k != null && (other === k || other === rna.partners[k]))
      );
      if (k != null) element.scrollTop = letters[k].parentElement.offsetTop;
    },
  };
}

/**
 * One RNA, whose drawing and sequence mark the same base. `onPick` hears of that base, and `onColour` of the place of
 * the chosen colouring. The returned `goTo` marks a base from outside.
 */
export function showStructure(container, rna, colourings, { height = 520, onPick, onColour } = {}) {
  const view = panel(rna, colourings, height, (k) => pick(k, false));
  container.classList.remove("wide");
  if (!view.drawing) {
    container.replaceChildren(view.element);
    return { goTo() {} };
  }
  const sequence = sequenceView(rna, goTo),
    keys = html("div"),
    menu = html("select", { id: "colour", autocomplete: "off" });
  function pick(k, closeUp) {
    view.mark(k, closeUp);
    sequence.mark(k);
    onPick?.(k);
  }
  function goTo(k) {
    if (k >= 0) pick(k, true);
    return k >= 0;
  }
  const controls = [
    html("label", {}, "Colour by", menu),
    positionBox("Go to position", (number) => goTo(rna.numbers.indexOf(number))),
  ];
  container.replaceChildren(html("div", { class: "controls" }, controls), keys, view.element, sequence.element);
  chooser(menu, colourings.map(({ name }) => [name.toLowerCase(), name]), (chosen) => {
    view.drawing.recolour(colourings[chosen]);
    sequence.recolour(colourings[chosen]);
    keys.replaceChildren(legend(colourings[chosen].levels, [rna]));
    onColour?.(chosen);
  });
  return { goTo };
}

/** Each of `structures` is { heading, rna, colouring }, or { heading, note }. A base is marked in all at once. */
export function showSideBySide(container, structures, height = 380) {
  const drawn = structures.filter(({ rna }) => rna);
  function mark(number, closeUp) {
    const places = drawn.map(({ rna }) => rna.numbers.indexOf(number));
    places.forEach((k, n) => views[n].mark(k < 0 ? null : k, closeUp && k >= 0));
    return places.some((k) => k >= 0);
  }
  const views = drawn.map(({ rna, colouring }) => panel(rna, [colouring], height, (k) => mark(rna.numbers[k], false)));
  const levels = new Map(drawn.flatMap(({ colouring }) => colouring.levels.map((own) => [own.label, own])));
  const panels = structures.map((own) =>
    html(
      "div",
      {},
      html("h3", {}, own.heading),
      own.rna ? views[drawn.indexOf(own)].element : html("p", { class: "note" }, own.note),
    )
  );
  container.replaceChildren(
    html(
      "div",
      { class: "controls" },
      drawn.length > 0 && positionBox("Go to position", (number) => mark(number, true)),
      legend([...levels.values()], drawn.map(({ rna }) => rna)),
    ),
    html("div", { class: "panels" }, panels),
  );
  for (const { drawing } of views) drawing?.draw();
}
