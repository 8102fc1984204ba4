const view = byId("view"), pen = view.getContext("2d");
let shown, axes = [[1, 0, 0], [0, 1, 0], [0, 0, 1]];
const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);

function drawModel() {
  const radius = extent([shown.atoms.map(([sugar]) => Math.hypot(...sugar))], 0)[1] + 3, scale = view.height / 2 / radius;
  const turned = shown.atoms.map((own) => own.map((atom) => axes.map((axis) => scale * (axis[0] * atom[0] + axis[1] * atom[1] + axis[2] * atom[2]))));
  const rods = turned.flatMap(([sugar, link, base], k) => [[sugar, link, 0.8, k], [link, base, 1.1, k], [sugar, (turned[k + 1] ?? turned[k])[0], 1.8, k]]);
  pen.clearRect(0, 0, view.width, view.height);
  pen.lineCap = "round";
  for (const [from, to, width, k] of rods.sort((a, b) => a[0][2] + a[1][2] - b[0][2] - b[1][2])) {
    const hue = byId("colouring").value === "position" ? 240 * (1 - k / turned.length) : 2.4 * shown.by_residue[k];
    pen.beginPath();
    for (const [x, y] of [from, to]) pen.lineTo(view.width / 2 + x, view.height / 2 - y);
    Object.assign(pen, { lineWidth: width * scale, strokeStyle: `hsl(${hue} 65% ${58 - (50 * (from[2] + to[2])) / view.height / 2}%)` });
    pen.stroke();
  }
}

function turn(right, down) {
  for (const [axis, angle] of [[0, right], [1, -down]]) {
    const [own, depth, cos, sin] = [axes[axis], axes[2], Math.cos(angle), Math.sin(angle)];
    [axes[axis], axes[2]] = [own.map((value, k) => cos * value + sin * depth[k]), own.map((value, k) => cos * depth[k] - sin * value)];
  }
  drawModel();
}
let last;
view.onpointerdown = (event) => { view.setPointerCapture(event.pointerId); last = event; };
view.onpointermove = (event) => { if (event.buttons && last) { turn((event.clientX - last.clientX) / 100, (event.clientY - last.clientY) / 100); last = event; } };
view.onkeydown = (event) => {
  const step = { ArrowLeft: [-0.2, 0], ArrowRight: [0.2, 0], ArrowUp: [0, -0.2], ArrowDown: [0, 0.2] }[event.key];
  if (step) { event.preventDefault(); turn(...step); }
};
byId("colouring").onchange = drawModel;

function distanceImage({ atoms, length }) {
  const canvas = html("canvas", { width: length, height: length }), image = new ImageData(length, length);
  atoms.forEach(([, one], i) => atoms.forEach(([, other], j) =>
    image.data.set([10, 60, 110, 255 * Math.min(1, (50 - apart(one, other)) / 45)], 4 * ((length - 1 - i) * length + j))));
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas.toDataURL();
}

function showModel(rna) {
  shown = rna;
  byId("name").textContent = rna.id;
  byId("pairs").textContent = `${rna.sequence}\n${rna.structure}`;
  drawModel();
  const range = [0.5, rna.length + 0.5], href = distanceImage(rna);
  const mark = (_, X, Y) => svg("image", { href, x: X(range[0]), y: Y(range[1]), width: X(range[1]) - X(range[0]), height: Y(range[0]) - Y(range[1]), preserveAspectRatio: "none", style: "image-rendering:pixelated" });
  plot(byId("distances"), { series: [{ mark }], xRange: range, yRange: range, xLabel: "Residue", yLabel: "Residue", height: Math.min(byId("distances").clientWidth - 28, 580) });
  show("confidence", rna.confidence != null, (container) =>
    plot(container, { series: [{ x: rna.by_residue.map((_, k) => k + 1), y: rna.by_residue }], yRange: [0, 100], xLabel: "Residue", yLabel: "Confidence", height: 170 }));
}

const scores = "tm_score" in DATA[0] ? [number("tm_score", "TM-score", fixed(3)), number("rmsd", "RMSD (Å)", fixed(1)), number("gdt_ts", "GDT-TS"), number("ermsd", "εRMSD"), number("inf", "INF")] : [];
table(byId("models"), DATA, [{ key: "id", label: "RNA" }, number("length", "Length", whole), number("confidence", "Confidence", whole), number("agreement", "Agreement"),
  number("clashes", "Clashes", whole), ...scores, { key: "pairs_from", label: "Pairs" }, { key: "template", label: "Template" }],
  { pageSize: 6, searchText: (rna) => rna.id, onChoose: showModel });
