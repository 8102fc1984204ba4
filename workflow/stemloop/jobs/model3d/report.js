import { chooser } from "report/address.js";
import { chart, colourBar, line, showChart } from "report/charts.js";
import { BLUE, GREY, INK, RED } from "report/colours.js";
import { byId, DATA, positionBox, say } from "report/dom.js";
import { parsed } from "report/structure.js";
import { filled, number, table, text } from "report/table.js";
import { TERMS } from "report/terms.js";
import { column, fixed, largest, percent, positions, unpack, whole } from "report/values.js";

const { document } = globalThis;
const FAR = 50; // Å, from which a distance is drawn white
// Along z, which is the model's short axis.
const FIRST_VIEW = { eye: { x: 0, y: 0, z: 1.2 }, up: { x: 0, y: 1, z: 0 }, center: { x: 0, y: 0, z: 0 } };
const HAS_WEBGL = Boolean(document.createElement("canvas").getContext("webgl"));
let model = null, colouring = null, picked = null;

/** For each residue, its { sugar, link, base } atoms as [x, y, z]. */
function residuesOf({ atoms, length }) {
  const values = Array.from(unpack(atoms, Int16Array), (steps) => steps / DATA.stepsPerAngstrom),
    atom = (k) => values.slice(3 * k, 3 * k + 3);
  return Array.from({ length }, (_, k) => ({ sugar: atom(3 * k), link: atom(3 * k + 1), base: atom(3 * k + 2) }));
}

function colouringsOf({ length, byResidue, confidence, template_ranges: ranges }) {
  const spans = (ranges ?? "").split(",").filter(Boolean).map((span) => span.split("-").map(Number)),
    places = positions(byResidue);
  const isCovered = places.map((place) => Number(spans.some(([first, last]) => first <= place && place <= last)));
  const twoColours = [[0, GREY], [0.5, GREY], [0.5, BLUE], [1, BLUE]];
  return [
    {
      name: "position",
      color: places,
      cmin: 1,
      cmax: length,
      colorscale: "Portland",
      colorbar: colourBar("Position, 5′ to 3′"),
    },
    confidence != null &&
    {
      name: "confidence",
      color: byResidue,
      cmin: 0,
      cmax: 100,
      colorscale: [[0, "#b2182b"], [0.4, "#f5d36b"], [0.7, "#92c5de"], [1, "#2166ac"]],
      colorbar: colourBar("Confidence"),
    },
    spans.length &&
    {
      name: "template",
      color: isCovered,
      cmin: 0,
      cmax: 1,
      colorscale: twoColours,
      colorbar: { ...colourBar("Within a template"), tickvals: [0.25, 0.75], ticktext: ["no", "yes"] },
    },
  ].filter(Boolean);
}

function describe(k) {
  const { rna, byResidue, confidence } = model, name = (base) => `${rna.letters[base]}${base + 1}`;
  return `${name(k)} ${rna.partners[k] == null ? "is unpaired" : `pairs with ${name(rna.partners[k])}`}${
    confidence == null ? "" : `; confidence ${byResidue[k]}`
  }`;
}

function drawModel() {
  say("residue", picked != null && describe(picked));
  if (!HAS_WEBGL) {
    return say("view", "This browser has no WebGL, which the 3D view needs. Open the model's file instead.");
  }
  const { residues } = model,
    { color, cmin, cmax, colorscale, colorbar } = colouring,
    scale = { cmin, cmax, colorscale };
  const trace = (atoms, style) => ({
    type: "scatter3d",
    x: column(atoms, 0),
    y: column(atoms, 1),
    z: column(atoms, 2),
    hoverinfo: "skip",
    ...style,
  });
  const rods = residues.flatMap(({ sugar, link, base }) => [sugar, link, base, [null, null, null]]),
    sugars = column(residues, "sugar");
  const reach = largest(sugars.map((atom) => Math.hypot(...atom))) + 6,
    hidden = { visible: false, range: [-reach, reach], showspikes: false };
  const width = Math.min(byId("view").clientWidth, 700);
  const labels = new Map([[0, "5′"], [residues.length - 1, "3′"]]);
  if (picked != null) labels.set(picked, `${model.rna.letters[picked]}${picked + 1}`);
  const textfont = { size: 18, color: [...labels.keys()].map((k) => k === picked ? RED : INK) };
  chart(byId("view"), {
    traces: [
      trace(rods, {
        mode: "lines",
        line: { ...scale, color: color.flatMap((value) => Array(4).fill(value)), width: 5 },
      }),
      trace(sugars, {
        mode: "lines+markers",
        line: { ...scale, color, width: width / 55 },
        marker: {
          ...scale,
          color,
          size: width / 140,
          opacity: 1,
          line: { width: 0 },
          colorbar: { ...colorbar, len: 0.7 },
        },
        hoverinfo: "text",
        hovertext: sugars.map((_, k) => describe(k)),
        customdata: positions(sugars),
      }),
      trace([...labels.keys()].map((k) => sugars[k]), {
        mode: "markers+text",
        marker: { color: RED, opacity: 0.7, size: [...labels.keys()].map((k) => k === picked ? 28 : 0) },
        text: [...labels.values()],
        textposition: "top right",
        textfont,
      }),
    ],
    x: { visible: false },
    y: { visible: false },
    height: Math.min(width, 540),
    layout: {
      margin: { l: 0, r: 0, t: 0, b: 0 },
      scene: {
        xaxis: hidden,
        yaxis: hidden,
        zaxis: hidden,
        aspectmode: "cube",
        dragmode: "orbit",
        camera: FIRST_VIEW,
      },
    },
    keepViewOf: model.file,
    onClick: pick,
  });
}

function pick(position) {
  const isResidue = Number.isInteger(position) && position >= 1 && position <= model.length;
  if (isResidue && picked !== position - 1) {
    picked = position - 1;
    drawModel();
  }
  return isResidue;
}

function showDistances(container) {
  const links = column(model.residues, "link"), range = [0.5, links.length + 0.5];
  const z = links.map(([x, y, depth]) =>
    Float32Array.from(links, (other) => Math.hypot(x - other[0], y - other[1], depth - other[2]))
  );
  chart(container, {
    traces: [{
      type: "heatmap",
      z,
      x0: 1,
      y0: 1,
      zmin: 0,
      zmax: FAR,
      colorscale: [[0, "#0a3c6e"], [1, "#ffffff"]],
      colorbar: colourBar("Distance (Å)"),
      hovertemplate: "%{x} to %{y}: %{z:.1f} Å<extra></extra>",
    }],
    x: { title: "Residue", range, constrain: "domain" },
    y: { title: "Residue", range, constrain: "domain", scaleanchor: "x" },
    height: Math.min(container.clientWidth - 60, 540),
  });
}

function describeBasis({ template, template_coverage: coverage, template_identity: identity }) {
  if (!template) return "No solved structure was found to use as a template, so this is a sketch.";
  const [best, ...others] = template.split(",");
  const more = others.length ? ` Its other templates are ${others.join(", ")}.` : "";
  return `Built on ${best}, a solved structure with ${percent(identity)} identical bases.${more} Templates cover ${
    percent(coverage)
  } of it.`;
}

function showModel(row) {
  model = { ...row, residues: residuesOf(row), rna: parsed(row) };
  picked = null;
  say("name", row.id, row.rank > 1 && `(rank ${row.rank})`);
  say(
    "about",
    describeBasis(row),
    row.expected_tm != null && `Expect a TM-score of about ${row.expected_tm.toFixed(2)}.`,
  );
  say("pairs", `${row.sequence}\n${row.structure}`);
  Object.assign(byId("file"), { textContent: row.file, href: `${DATA.folder}/${encodeURIComponent(row.file)}` });
  const colourings = colouringsOf(row);
  chooser(byId("colour"), colourings.map(({ name }) => [name]), (chosen) => {
    colouring = colourings[chosen];
    drawModel();
  });
  showDistances(byId("distances"));
  showChart("confidence", row.confidence != null, () => ({
    traces: [line(positions(row.byResidue), row.byResidue, { customdata: positions(row.byResidue) })],
    x: "Residue",
    y: { title: "Confidence", range: [0, 100] },
    height: 180,
    onClick: pick,
  }));
}

for (const row of DATA.models) row.bestTemplate = row.template?.split(",")[0];
byId("controls").append(positionBox("Find residue", pick));
table(
  byId("models"),
  DATA.models,
  filled(DATA.models, [
    text("id", "RNA"),
    ...DATA.models.some(({ rank }) => rank > 1) ? [number("rank", "Rank", whole)] : [],
    number("length", "Length", whole),
    text("basis", "Basis"),
    text("bestTemplate", "Best template"),
    number("expected_tm", "Expected TM-score"),
    number("confidence", "Confidence", whole, "the mean over its residues, from 0 to 100"),
    number("agreement", "Agreement", fixed(2), "the mean TM-score between this model and those from other starts"),
    number("clashes", "Clashes", whole, "atoms that lie too close"),
    number("tm_score", "TM-score", fixed(3), "its likeness to the solved structure, from 0 to 1"),
    number("rmsd", "RMSD (Å)", fixed(1), "the typical distance of an atom from its true place"),
    number("gdt_ts", "GDT-TS", fixed(2), "the share of residues near their true place"),
    number("ermsd", "εRMSD", fixed(2), "the error in how the bases lie to one another"),
    number("inf", "INF", fixed(2), TERMS.inf),
    text("pairs_from", "Source of pairs"),
  ]),
  {
    pageSize: 6,
    search: DATA.models.length > 1
      ? { hint: "Search by id or template", words: ({ id, template }) => [id, template] }
      : undefined,
    choice: { key: "model", idOf: ({ file }) => file, draw: showModel },
  },
);
