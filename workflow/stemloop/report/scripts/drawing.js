// The drawing of one structure, which zooms and pans. It matches the SVG of `structure/drawing.py`.
import { RED } from "report/colours.js";
import { svg } from "report/dom.js";
import { STYLE } from "report/structure.js";
import { largest, smallest, unpack } from "report/values.js";

const { DOMPoint, ResizeObserver } = globalThis;
const LEAST_LETTER = 5, LEAST_NUMBER = 10, LEAST_BASE = 3; // pixels
const NUMBER_SPACING = 4; // pixels of a base, times the bases between numbers
const CLOSE_UP = 1.1; // pixels a unit, when a base is looked at
const CLOSEST = 4;
const LEAST_EXTENT = 330; // units, so that a short RNA is not blown up
const TEXT = { "font-family": "Helvetica, Arial, sans-serif", "text-anchor": "middle", fill: STYLE.ink };

function placesOf(rna) {
  const steps = unpack(rna.layout, Int16Array), length = rna.letters.length, places = [];
  for (let k = 0, x = 0, y = 0; k < length; k++) places.push({ x: x += steps[k], y: y += steps[length + k] });
  return places;
}

function boundsOf(places) {
  const [xs, ys] = ["x", "y"].map((key) => places.map((place) => place[key]));
  const size = (values) => Math.max(largest(values) - smallest(values) + 2 * STYLE.margin, LEAST_EXTENT);
  const middle = (values) => (largest(values) + smallest(values)) / 2;
  return { x: middle(xs), y: middle(ys), width: size(xs), height: size(ys) };
}

/** The marks for the `visible` bases, at `scale` pixels a unit. Far out, lines and numbers grow to stay legible. */
function marks(rna, places, colouring, visible, scale) {
  const at = (k) => `${places[k].x} ${places[k].y}`, atLeast = (units, pixels) => Math.max(units, pixels / scale);
  const stroke = (d, colour, width, more) =>
    svg("path", { d: d.join(""), fill: "none", stroke: colour, "stroke-width": width, ...more });
  const text = (content, { x, y }, size, fill) => svg("text", { x, y, dy: "0.35em", "font-size": size, fill }, content);
  const knots = rna.pairs.filter(({ isKnot }) => isKnot).map(({ i, j }) => {
    const [a, b] = [places[i], places[j]];
    return `M${at(i)}Q${(a.x + b.x) / 2 + (b.y - a.y) * STYLE.knotBend} ${
      (a.y + b.y) / 2 - (b.x - a.x) * STYLE.knotBend
    } ${at(j)}`;
  });
  const levels = visible.map(colouring.levelOf);
  const bases = [...new Set(levels)].map((own) =>
    stroke(
      visible.filter((_, n) => levels[n] === own).map((k) => `M${at(k)}h0.01`),
      own.fill,
      atLeast(2 * STYLE.radius, LEAST_BASE),
      { "stroke-linecap": "round" },
    )
  );
  const every =
    [1, 2, 5, 10, 20, 50].map((times) => times * STYLE.numberEvery).find((step) => step * scale >= NUMBER_SPACING) ??
      1000;
  const numbers = visible.filter((k) =>
    k === 0 || (rna.numbers[k] % every === 0 && rna.numbers[k] !== rna.numbers[k - 1])
  ).map((k) => {
    const before = places[Math.max(k - 1, 0)], after = places[Math.min(k + 1, places.length - 1)];
    const length = Math.hypot(after.x - before.x, after.y - before.y), size = atLeast(STYLE.number, LEAST_NUMBER);
    const [dx, dy] = length ? [(after.y - before.y) / length, (before.x - after.x) / length] : [-1, 0];
    const out = (by) => ({ x: places[k].x + dx * by, y: places[k].y + dy * by }), tick = out(STYLE.radius + size / 2);
    const reach = STYLE.radius + size * (1.1 + STYLE.digitWidth * Math.abs(dx) * (String(rna.numbers[k]).length - 1));
    return [
      stroke([`M${at(k)}L${tick.x} ${tick.y}`], STYLE.ink, atLeast(1, 0.7)),
      text(rna.numbers[k], out(reach), size),
    ];
  });
  const hasLetters = STYLE.letter * scale >= LEAST_LETTER;
  return [
    stroke(places.map((_, k) => (k === 0 || k === rna.cut ? "M" : "L") + at(k)), STYLE.backbone, atLeast(2, 0.6)),
    stroke(rna.pairs.filter(({ isKnot }) => !isKnot).map(({ i, j }) => `M${at(i)}L${at(j)}`), STYLE.ink, 3, {
      class: "rungs",
    }),
    stroke(knots, STYLE.knot, atLeast(2, 1), { class: "knots" }),
    svg("g", { class: "numbers" }, numbers),
    svg("g", { class: "bases" }, bases),
    svg(
      "g",
      { class: "letters" },
      hasLetters && visible.map((k, n) => text(rna.letters[k], places[k], STYLE.letter, levels[n].ink)),
    ),
  ];
}

/** The whole drawing with every letter, its title and its legend, as an SVG element of its own. */
function standalone(rna, places, colouring) {
  const bounds = boundsOf(places),
    width = Math.max(bounds.width, 560),
    scale = Math.max(width / 900, 1),
    room = width / scale - 20;
  const left = bounds.x - width / 2, top = bounds.y - bounds.height / 2;
  let x = 0, y = 24;
  const knotKey = rna.pairs.some(({ isKnot }) => isKnot) ? [{ label: "knot lines", fill: STYLE.knot }] : [];
  const keys = [{ label: colouring.name }, ...colouring.levels, ...knotKey].map(({ label, fill }) => {
    const needed = 8 * label.length + 36;
    if (x && x + needed > room) [x, y] = [0, y + 20];
    x += needed;
    return [
      fill && svg("circle", { cx: x - needed + 7, cy: y, r: 7, fill }),
      svg("text", { x: x - needed + (fill ? 19 : 0), y: y + 4 }, label),
    ];
  });
  const height = bounds.height + (y + 26) * scale;
  return svg(
    "svg",
    {
      ...TEXT,
      viewBox: `${left} ${top} ${width} ${height}`,
      width: width / scale,
      height: height / scale,
      "font-size": STYLE.letter,
    },
    svg("rect", { x: left, y: top, width, height, fill: "#ffffff" }),
    marks(rna, places, colouring, places.map((_, k) => k), 1),
    svg(
      "g",
      {
        "text-anchor": "start",
        transform: `translate(${left + 10 * scale} ${top + bounds.height + 10 * scale}) scale(${scale})`,
      },
      svg("text", { "font-weight": "bold" }, rna.title),
      keys,
    ),
  );
}

/** `onHover` and `onPick` take the base under the pointer, or null. */
export function drawStructure(rna, colouring, { height, onHover, onPick }) {
  const places = placesOf(rna), bounds = boundsOf(places);
  const element = svg("svg", {
    ...TEXT,
    class: "drawing",
    role: "img",
    "aria-label": `The structure of ${rna.title}`,
    style: `height:${height}px`,
  });
  let view = { x: bounds.x, y: bounds.y, zoom: 1 }, picked = null, drag = null;
  // The margin holds the numbers, which do not shrink with the drawing.
  const wholeScale = () =>
    Math.min((element.clientWidth - 30) / bounds.width, (element.clientHeight - 20) / bounds.height);
  const scale = () => wholeScale() * view.zoom;

  function draw() {
    if (!element.clientWidth) return;
    const pixels = scale(), across = element.clientWidth / pixels, down = element.clientHeight / pixels;
    const isInView = ({ x, y }) =>
      Math.abs(x - view.x) < across / 2 + STYLE.margin && Math.abs(y - view.y) < down / 2 + STYLE.margin;
    const rings = [picked, rna.partners[picked]].filter((k) => k != null).map((k) =>
      svg("circle", {
        class: "picked",
        cx: places[k].x,
        cy: places[k].y,
        r: Math.max(STYLE.radius + 3, 6 / pixels),
        fill: "none",
        stroke: RED,
        "stroke-width": (k === picked ? 3 : 1.5) / pixels,
      })
    );
    element.setAttribute("viewBox", `${view.x - across / 2} ${view.y - down / 2} ${across} ${down}`);
    element.style.touchAction = view.zoom > 1 ? "none" : "pan-y";
    element.replaceChildren(
      ...marks(rna, places, colouring, places.flatMap((place, k) => isInView(place) ? [k] : []), pixels),
      ...rings,
    );
  }

  function reset() {
    view = { x: bounds.x, y: bounds.y, zoom: 1 };
    draw();
  }

  /** The point `about` stays where it is. */
  function zoom(by, about = view) {
    const wanted = Math.min(view.zoom * by, Math.max(CLOSEST / wholeScale(), 1)), shrink = view.zoom / wanted;
    if (wanted <= 1) return reset();
    view = { x: about.x + (view.x - about.x) * shrink, y: about.y + (view.y - about.y) * shrink, zoom: wanted };
    draw();
  }

  const pointOf = (event) =>
    new DOMPoint(event.clientX, event.clientY).matrixTransform(element.getScreenCTM().inverse());

  function baseAt(event) {
    const point = pointOf(event),
      distances = places.map(({ x, y }) => Math.hypot(x - point.x, y - point.y)),
      nearest = smallest(distances);
    return nearest <= Math.max(1.5 * STYLE.radius, 10 / scale()) ? distances.indexOf(nearest) : null;
  }

  element.addEventListener("wheel", (event) => {
    if (event.deltaY > 0 && view.zoom === 1) return; // the page scrolls on
    event.preventDefault();
    zoom(Math.exp(-Math.sign(event.deltaY) * Math.min(Math.abs(event.deltaY), 120) / 300), pointOf(event));
  }, { passive: false });
  element.onpointerdown = (event) => {
    drag = { start: event, view, hasMoved: false };
    element.setPointerCapture(event.pointerId);
  };
  element.onpointermove = (event) => {
    if (!drag) return onHover(baseAt(event));
    const dx = event.clientX - drag.start.clientX, dy = event.clientY - drag.start.clientY;
    drag.hasMoved ||= Math.hypot(dx, dy) > 4;
    if (!drag.hasMoved) return;
    view = { ...view, x: drag.view.x - dx / scale(), y: drag.view.y - dy / scale() };
    draw();
  };
  element.onpointerup = (event) => {
    if (drag && !drag.hasMoved) onPick(baseAt(event));
    drag = null;
  };
  element.onpointercancel = () => drag = null;
  element.onpointerleave = () => onHover(null);
  new ResizeObserver(draw).observe(element);

  return {
    element,
    draw,
    zoom,
    reset,
    standalone: () => standalone(rna, places, colouring),
    recolour(other) {
      colouring = other;
      draw();
    },
    /** Ring a base and its partner. With `closeUp`, also bring it into view, near enough to read. */
    mark(k, closeUp) {
      picked = k;
      const isLegible = view.zoom === 1 && STYLE.letter * scale() >= 1.5 * LEAST_LETTER;
      if (closeUp && !isLegible) view = { ...places[k], zoom: Math.max(view.zoom, CLOSE_UP / wholeScale()) };
      draw();
    },
  };
}
