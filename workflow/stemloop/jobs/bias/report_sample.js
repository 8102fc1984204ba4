// One sample, and its reads along one target.
import { Q } from "job/report_tests.js";
import { area, chart, colourBar, foldAxis, histogram, line, namedAxis, showChart } from "report/charts.js";
import { BLUE, colourOf, INK, ORANGE } from "report/colours.js";
import { byId, DATA, say } from "report/dom.js";
import { estimate, number, showTable, text } from "report/table.js";
import { column, finePercent, fixed, positions, sum, whole } from "report/values.js";

const PRIMING = {
  "biased": "This sample has hexamer bias, which shows as swings over the first 13 positions.",
  "no bias found": "This sample has no hexamer bias, so the lines stay flat but for noise.",
};
const LENGTH_STEP = 10;
const ofSample = (name, sample) => DATA[name].filter((row) => row.sample === sample);
const severity = ({ fold }) => Math.abs(Math.log(fold));

export function showSample(sample) {
  const priming = ofSample("priming", sample), lengths = ofSample("fragment_lengths", sample);
  const verdict = ofSample("verdicts", sample).find(({ factor }) => factor === "hexamer")?.verdict;
  say("sample-name", sample);
  showChart("priming", priming.length, () => ({
    traces: [..."ACGT"].map((name, k) =>
      line(column(priming, "position"), column(priming, name), { name, colour: colourOf(k) })
    ),
    x: "Position in the first read",
    y: foldAxis("Fold enrichment", [..."ACGT"].flatMap((base) => column(priming, base))),
  }));
  say(
    "priming-caption",
    "How much more often reads have each base than even priming would give.",
    PRIMING[verdict] ?? "The reads are too few to tell hexamer bias from noise.",
  );
  showTable("explained", ofSample("explained", sample).map((row) => ({ ...row, used: row.used ? "yes" : "no" })), [
    text("model", "Model"),
    number(
      "r2",
      "Explained",
      (share) => finePercent(Math.max(share, 0)),
      "the share of the unevenness of read starts that it predicts, on genes that it never saw",
    ),
    text("used", "Corrects coverage"),
  ]);
  showChart("fragments", lengths.length, () => ({
    traces: [histogram(column(lengths, "length"), lengths.map(({ share }) => 100 * share), LENGTH_STEP)],
    x: "Fragment length",
    y: "Fragments (%)",
    height: 180,
  }));
}

function showCounts({ count, expected }, regions) {
  const x = positions(count), [worst] = regions;
  const shade = ({ start, end }) => ({
    type: "rect",
    x0: start,
    x1: end,
    yref: "paper",
    y0: 0,
    y1: 1,
    fillcolor: ORANGE,
    opacity: 0.2,
    line: { width: 0 },
  });
  const interval = worst &&
    `${worst.fold.toFixed(2)} times the expected reads (95% interval ${worst.low.toFixed(2)} to ${
      worst.high.toFixed(2)
    })`;
  say(
    "worst",
    worst
      ? `Worst region: bases ${whole(worst.start)}–${whole(worst.end)}, with ${interval}.`
      : "Worst region: none. No stretch stands significantly 1.5-fold above or below the expected reads.",
  );
  chart(byId("counts"), {
    traces: [
      area(x, count, { name: "counted" }),
      line(x, expected, { name: "expected without bias", colour: INK, dash: "dash" }),
    ],
    x: "Position",
    y: "k-mer count",
    annotations: worst
      ? [{ text: "worst", x: (worst.start + worst.end) / 2, yref: "paper", y: 1, yanchor: "top" }]
      : [],
    layout: { shapes: regions.map(shade) },
  });
  showTable(
    "regions",
    regions.map((row) => ({ ...row, place: `${row.contig}:${row.genome_start}-${row.genome_end}` })),
    [
      number("start", "Start", whole),
      number("end", "End", whole),
      estimate("fold", "Fold", fixed(2), "the reads counted over those expected"),
      Q,
      text("place", "On the genome"),
    ],
    { pageSize: 5 },
  );
}

function showCoverage(profile, sample) {
  const model = ofSample("explained", sample).find(({ used }) => used);
  const isCorrected = model && profile?.corrected.some((value, k) => value !== profile.coverage[k]);
  const names = isCorrected ? ["coverage", "corrected"] : ["coverage"];
  showChart("coverage", profile, () => ({
    traces: names.map((name, k) => line(positions(profile[name]), profile[name], { name, colour: colourOf(k) })),
    x: "Position",
    y: { title: "Reads", rangemode: "tozero" },
  }));
  if (isCorrected) {
    say(
      "coverage-caption",
      "Each read is weighted by a model that never saw this gene. Only as much is applied as makes coverage smoother.",
    );
  } else if (model) {
    say("coverage-caption", "No correction: this sample's model would not make this target's coverage smoother.");
  } else say("coverage-caption", "No correction: no model was found that predicts where this sample's reads start.");
}

function allSamples(container, t) {
  const z = DATA.kmers.map((targets) => {
    const { count } = targets[t], mean = sum(count) / count.length || 1;
    return count.map((value) => value / mean);
  });
  const colours = {
    zmin: 0,
    zmax: 2.5,
    colorscale: [[0, "#ffffff"], [0.4, "#92c5de"], [0.7, BLUE], [1, INK]],
    colorbar: colourBar("Relative count"),
  };
  return {
    traces: [{ type: "heatmap", z, x0: 1, hoverinfo: "x+y+z", zhoverformat: ".2f", ...colours }],
    x: "Position",
    y: { ...namedAxis(DATA.samples, container), range: [z.length - 0.5, -0.5] },
    height: Math.max(60 + 14 * z.length, 180),
  };
}

export function showProfiles({ s, t, sample, transcript, rowsOf }) {
  const { gc, mfe } = DATA.features[t],
    along = (id, values, y) =>
      chart(byId(id), { traces: [line(positions(values), values, { width: 1 })], x: "Position", y, height: 160 });
  showCounts(DATA.kmers[s][t], rowsOf("regions").sort((a, b) => severity(b) - severity(a)));
  showCoverage(DATA.coverage[s]?.[t], sample);
  along("gc", gc.map((share) => 100 * share), "GC (%)");
  along("mfe", mfe, "MFE (kcal/mol)");
  showChart("stack", DATA.samples.length > 1, (container) => allSamples(container, t));
  const others = DATA.correlations.filter((row) =>
    row.transcript === transcript && [row.sample, row.other_sample].includes(sample)
  );
  showTable(
    "correlations",
    others.map((row) => ({ ...row, other: row.sample === sample ? row.other_sample : row.sample })),
    [
      text("other", "Sample"),
      number("spearman", "Correlation", fixed(2), "Spearman's, of the two samples' k-mer counts"),
    ],
  );
}
