const LEVELS = [[90, "over 90%", "#2166ac"], [70, "70–90%", "#6fb3d9"], [50, "50–70%", "#f5d36b"], [0, "under 50%", "#ec8a50"]];
const LONGEST_LETTERED = 2000;
const levelOf = (confidence) => LEVELS.findIndex(([least]) => confidence >= least);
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

function drawStructure(rna, pairs, confidence) {
  const n = rna.length;
  if (!rna.layout) return html("p", { class: "note" }, `An RNA of this length (${whole(n)}) is not drawn.`);
  const steps = new Int16Array(unpack(rna.layout).buffer), x = [], y = [];
  for (let k = 0; k < n; k++) { x.push((x[k - 1] ?? 0) + steps[k]); y.push((y[k - 1] ?? 0) - steps[n + k]); }
  const [[x0, x1], [y0, y1]] = [extent([x], 0), extent([y], 0)];
  const at = (k) => `${x[k]} ${y[k]}`, rungs = (knot) => pairs.filter((p) => p.knot === knot).map(({ i, j }) => `M${at(i)}L${at(j)}`).join("");
  const text = (content, attributes) => svg("text", { "text-anchor": "middle", dy: 3.2, "font-size": 9, ...attributes }, content);
  const beyond = (k, inner) => ({ x: 2 * x[k] - x[inner], y: 2 * y[k] - y[inner], fill: "#5a6875" });
  const picture = svg("svg", { role: "img", "aria-label": "The predicted structure", style: "height:min(540px,90vw);cursor:grab;user-select:none" },
    svg("path", { d: `M${x.map((_, k) => at(k)).join("L")}`, fill: "none", stroke: "#b9c3cc", "stroke-width": 1.5 }),
    svg("path", { d: rungs(false), stroke: "#1c2733", "stroke-width": 2 }),
    svg("path", { d: rungs(true), stroke: PALETTE[3], "stroke-width": 1.3, "stroke-dasharray": "4 3" }),
    LEVELS.map(([, , colour], level) => svg("path", {
      d: x.map((_, k) => (levelOf(confidence[k]) === level ? `M${at(k)}h0` : "")).join(""), stroke: colour, "stroke-width": 12.5, "stroke-linecap": "round" })),
    n > LONGEST_LETTERED ? [] : x.map((_, k) => text([rna.sequence[k], svg("title", {}, `${rna.sequence[k]}${k + 1}: ${confidence[k]}%`)],
      { x: x[k], y: y[k], fill: levelOf(confidence[k]) ? "#1c2733" : "#fff" })),
    text("5′", beyond(0, 1)), text("3′", beyond(n - 1, n - 2)));

  const view = { x: (x0 + x1) / 2, y: (y0 + y1) / 2, zoom: 1 };
  function look(zoom = 1, dx = 0, dy = 0) {
    Object.assign(view, { x: view.x + dx, y: view.y + dy, zoom: view.zoom * zoom });
    const [width, height] = [x1 - x0, y1 - y0].map((size) => Math.max(size + 50, 220) / view.zoom);
    picture.setAttribute("viewBox", `${view.x - width / 2} ${view.y - height / 2} ${width} ${height}`);
  }
  picture.onpointermove = (event) => {
    const scale = picture.getScreenCTM().a;
    if (event.buttons) look(1, -event.movementX / scale, -event.movementY / scale);
  };
  byId("closer").onclick = () => look(1.6);
  byId("farther").onclick = () => look(1 / 1.6);
  look();
  return picture;
}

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
  byId("drawing").replaceChildren(drawStructure(rna, pairs, confidence));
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
  { key: "confidence", label: "Confidence", format: fixed(2), help: "The mean probability of each base's predicted state" },
  { key: "entropy", label: "Entropy", format: fixed(2), help: "The mean entropy of a base, in bits" },
  { key: "psdi", label: "PSDI", format: fixed(1), help: "The mean number of pairs by which two samples differ" },
  { key: "conformations", label: "Forms", format: whole, help: "Distinct conformations among the samples" },
], { pageSize: 8, searchText: (rna) => `${rna.id}\n${rna.sequence}\n${rna.sequence.replaceAll("U", "T")}`, onChoose: show });
