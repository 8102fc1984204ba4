const DARK_BLUE = "#2166ac";
const LONGEST_LETTERED = 2000;
const unpack = (text) => Uint8Array.from(atob(text), (character) => character.charCodeAt(0));

function pairsOf(structure) {
  const opener = { ")": "(", "]": "[", "}": "{", ">": "<" }, waiting = {}, pairs = [];
  [...structure].forEach((symbol, j) => {
    const kind = opener[symbol] ?? symbol.toUpperCase();
    if (kind !== symbol) pairs.push({ i: waiting[kind].pop(), j, knot: kind !== "(" });
    else (waiting[kind] ??= []).push(j);
  });
  return pairs;
}

/** A drawing of { sequence, structure, layout } that can be dragged, and zoomed through its `look`. */
function drawStructure(rna, colourOf, noteOf, height = 540) {
  const n = rna.sequence.length, pairs = pairsOf(rna.structure), colours = Array.from(rna.sequence, (_, k) => colourOf(k));
  if (!rna.layout) return html("p", { class: "note" }, `An RNA of this length (${whole(n)}) is not drawn.`);
  const steps = new Int16Array(unpack(rna.layout).buffer), x = [], y = [];
  for (let k = 0; k < n; k++) { x.push((x[k - 1] ?? 0) + steps[k]); y.push((y[k - 1] ?? 0) - steps[n + k]); }
  const [[x0, x1], [y0, y1]] = [extent([x], 0), extent([y], 0)];
  const at = (k) => `${x[k]} ${y[k]}`, rungs = (knot) => pairs.filter((p) => p.knot === knot).map(({ i, j }) => `M${at(i)}L${at(j)}`).join("");
  const text = (content, attributes) => svg("text", { "text-anchor": "middle", dy: 3.2, "font-size": 9, ...attributes }, content);
  const beyond = (k, inner) => ({ x: 2 * x[k] - x[inner], y: 2 * y[k] - y[inner], fill: "#5a6875" });
  const picture = svg("svg", { role: "img", "aria-label": "The predicted structure", style: `height:min(${height}px,90vw);cursor:grab;user-select:none` },
    svg("path", { d: `M${x.map((_, k) => at(k)).join("L")}`, fill: "none", stroke: "#b9c3cc", "stroke-width": 1.5 }),
    svg("path", { d: rungs(false), stroke: "#1c2733", "stroke-width": 2 }),
    svg("path", { d: rungs(true), stroke: PALETTE[3], "stroke-width": 1.3, "stroke-dasharray": "4 3" }),
    [...new Set(colours)].map((colour) => svg("path", {
      d: x.map((_, k) => (colours[k] === colour ? `M${at(k)}h0` : "")).join(""), stroke: colour, "stroke-width": 12.5, "stroke-linecap": "round" })),
    n > LONGEST_LETTERED ? [] : x.map((_, k) => text([rna.sequence[k], svg("title", {}, `${rna.sequence[k]}${k + 1}: ${noteOf(k)}`)],
      { x: x[k], y: y[k], fill: colours[k] === DARK_BLUE ? "#fff" : "#1c2733" })),
    text("5′", beyond(0, 1)), text("3′", beyond(n - 1, n - 2)));

  const view = { x: (x0 + x1) / 2, y: (y0 + y1) / 2, zoom: 1 };
  function look(zoom = 1, dx = 0, dy = 0) {
    Object.assign(view, { x: view.x + dx, y: view.y + dy, zoom: view.zoom * zoom });
    const [across, down] = [x1 - x0, y1 - y0].map((size) => Math.max(size + 50, 220) / view.zoom);
    picture.setAttribute("viewBox", `${view.x - across / 2} ${view.y - down / 2} ${across} ${down}`);
  }
  picture.onpointermove = (event) => {
    const scale = picture.getScreenCTM().a;
    if (event.buttons) look(1, -event.movementX / scale, -event.movementY / scale);
  };
  picture.look = look;
  look();
  return picture;
}
