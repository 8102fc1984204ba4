// The VAE-GMM paper's analyses, each with what it shows for the chosen sample and target.
import { guide, line, points, showChart } from "report/charts.js";
import { colourOf } from "report/colours.js";
import { DATA, say } from "report/dom.js";
import { estimate, number, showTable, text } from "report/table.js";
import { column, finePercent, fixed, positions, probability, sum, whole } from "report/values.js";

const FEATURES = {
  gc: { name: "GC content", axis: "GC (%)" },
  mfe: { name: "Structure (MFE)", axis: "MFE (kcal/mol)" },
};
const METHODS = {
  vae_gmm: "VAE-GMM",
  gmm: "GMM",
  pca_gmm: "PCA, GMM",
  pca_kmeans: "PCA, k-means",
  pca_hierarchical: "PCA, hierarchical",
};
const SIGNIFICANT = 0.05;
const CLEARLY_APART = 0.1; // by which a silhouette must pass that of noise

function describeFit(name, { ks_p: p, ks_distance: distance, paper_ks_p: paperP }) {
  if (p == null) return `${name}: this target has too few reads or classes to test.`;
  const finding = p < SIGNIFICANT
    ? `the reads are spread unevenly over its classes, by up to ${finePercent(distance)} of all counts`
    : "the reads are spread over its classes as even sequencing would spread them";
  const paper = (paperP < SIGNIFICANT) === (p < SIGNIFICANT)
    ? "agrees"
    : p < SIGNIFICANT
    ? "misses this"
    : "finds a difference";
  return `${name}: ${finding} (P = ${probability(p)}). The paper's Kolmogorov–Smirnov (K-S) test ${paper} (P = ${
    probability(paperP)
  }).`;
}

function describeClusters(fit) {
  if (fit?.r2 == null) return "";
  const place = fit.r2 > fit.random_high
    ? "more closely than"
    : fit.r2 < fit.random_low
    ? "less closely than"
    : "as closely as";
  const shape = fit.silhouette > fit.noise_silhouette + CLEARLY_APART ? "more distinct than" : "no more distinct than";
  return `Clusters: over these ${fit.clusters}, the reads follow the modelling counts (R² ${
    fit.r2.toFixed(3)
  }) ${place} over random clusters of the same sizes ` +
    `(${fit.random_low.toFixed(3)} to ${
      fit.random_high.toFixed(3)
    }). Cluster size alone gives a high R², so it says little about bias. The clusters are ${shape} pieces of a featureless cloud.`;
}

function showClasses(rowsOf) {
  const fits = rowsOf("gaussian_fits").map((row) => ({ ...row, name: FEATURES[row.feature].name }));
  for (const [feature, { name, axis }] of Object.entries(FEATURES)) {
    const rows = rowsOf("classes").filter((row) => row.feature === feature), x = column(rows, "value");
    const cumulative = (kind, k) => [
      points(x, column(rows, `${kind}_share`), { name: `${kind} counts`, size: 4, colour: colourOf(k) }),
      line(x, column(rows, `${kind}_fit`), { colour: colourOf(k), width: 1 }),
    ];
    say(`${feature}-finding`, describeFit(name, fits.find((row) => row.feature === feature) ?? {}));
    showChart(
      `${feature}-gaussian`,
      rows.length,
      () => ({ traces: ["modelling", "sequencing"].flatMap(cumulative), x: axis, y: "Cumulative share" }),
    );
    showChart(`${feature}-pp`, rows.length, () => ({
      traces: [
        guide([0, 1], [0, 1]),
        points(column(rows, "modelling_share"), column(rows, "sequencing_share"), { size: 4 }),
      ],
      x: "Share of modelling counts",
      y: "Share of sequencing counts",
    }));
  }
  showTable("gaussian_fits", fits, [
    text("name", "Classes"),
    number("centre", "Gaussian's centre"),
    number("width", "Gaussian's width"),
    number("modelling_r2", "R² of modelling counts", fixed(4)),
    number(
      "sequencing_r2",
      "R² of sequencing counts",
      fixed(4),
      "how well that Gaussian fits the reads; it stays near 1 even with strong bias",
    ),
    number("ks_distance", "Largest gap", finePercent, "between the cumulative counts and those expected without bias"),
    number(
      "ks_p",
      "P of the gap",
      probability,
      "how often the counts give as large a gap when shifted along the transcript",
    ),
    number("paper_ks_p", "Paper's K-S P", probability, "it treats classes as samples, and so seldom finds anything"),
  ]);
}

function showClusters({ s, t, rowsOf }) {
  const clusters = DATA.clusters[t], members = [];
  clusters?.vae_gmm.forEach((label, k) => (members[label] ??= []).push(k));
  const groups = members.filter(Boolean), totals = (values) => groups.map((group) => sum(group.map((k) => values[k])));
  const names = groups.map((group, n) => `Cluster ${n + 1}, of ${whole(group.length)} k-mers`);
  showChart("latent", clusters, () => {
    const [x, y, name] = clusters.umap_1
      ? [clusters.umap_1, clusters.umap_2, "UMAP"]
      : [clusters.latent_1, clusters.latent_2 ?? positions(clusters.latent_1), "Latent"];
    const [sumsX, sumsY] = [totals(x), totals(y)];
    return {
      traces: groups.map((group, n) =>
        points(group.map((k) => x[k]), group.map((k) => y[k]), { size: 4, colour: colourOf(n), hovertext: names[n] })
      ),
      annotations: groups.map(({ length }, n) => ({
        text: n + 1,
        x: sumsX[n] / length,
        y: sumsY[n] / length,
        bgcolor: "rgba(255, 255, 255, 0.75)",
        borderpad: 0,
      })),
      x: `${name} 1`,
      y: `${name} 2`,
      height: 320,
    };
  });
  showChart("totals", clusters, () => ({
    traces: [
      points(totals(DATA.features[t].modelling), totals(DATA.kmers[s][t].count), {
        size: 9,
        colour: groups.map((_, n) => colourOf(n)),
        hovertext: names,
      }),
    ],
    x: "Modelling counts",
    y: "Sequencing counts",
    height: 320,
  }));
  const fits = rowsOf("cluster_fits");
  say("cluster-finding", describeClusters(fits.find(({ method }) => method === "vae_gmm")));
  showTable("cluster_fits", fits.map((row) => ({ ...row, method: METHODS[row.method] })), [
    text("method", "Method"),
    number("clusters", "Clusters", whole),
    number("r2", "R²", fixed(3), "how closely the clusters' reads follow their modelling counts"),
    estimate("random_r2", "R² of random clusters", fixed(3), undefined, ["random_low", "random_high"]),
    number("silhouette", "Silhouette", fixed(2), "how distinct the clusters are, up to 1"),
    number("noise_silhouette", "Silhouette of a featureless cloud"),
  ]);
}

export function showPaper(choice) {
  showClasses(choice.rowsOf);
  showClusters(choice);
}
