const FACTORS = { any: "Any unevenness", hexamer: "Hexamer priming", gc: "GC content", structure: "Structure", position: "Towards the 3′ end" };
const METHODS = { vae_gmm: "VAE-GMM", gmm: "GMM", pca_gmm: "PCA, GMM", pca_kmeans: "PCA, k-means", pca_hierarchical: "PCA, hierarchical" };
const positions = (values) => values.map((_, k) => k + 1);
const ESTIMATE = [number("fold", "Fold"), number("low", "From"), number("high", "To")];
const TEST = [{ key: "cause", label: "Cause" }, { key: "verdict", label: "Verdict" }, ...ESTIMATE, number("p", "P", probability), number("q", "q", probability)];
const withCause = (rows) => rows.map((row) => ({ ...row, cause: FACTORS[row.factor] }));

function showSample(sample) {
  const of = (name) => DATA[name].filter((row) => row.sample === sample), priming = of("priming"), lengths = of("fragment_lengths");
  showTable("explained", of("explained").map((row) => ({ ...row, used: row.used ? "yes" : "" })),
    [{ key: "model", label: "Model" }, number("r2", "Explained", percent), { key: "used", label: "Corrects" }]);
  show("priming", priming.length, (container) => plot(container, {
    series: [..."ACGT"].map((base) => ({ label: base, x: column(priming, "position"), y: column(priming, base) })),
    xLabel: "Position in the first read", yLabel: "Fold enrichment" }));
  show("fragments", lengths.length, (container) => plot(container, {
    series: [histogram(column(lengths, "length"), lengths.map(({ share }) => 100 * share), 10)], xLabel: "Fragment length", yLabel: "% in 10 bases", height: 160 }));
}

function showProfiles(sample, s, t, of) {
  const { count, expected } = DATA.kmers[s][t], x = positions(count), features = DATA.features[t], coverage = DATA.coverage[s]?.[t];
  const along = (id, series, yLabel, height) => show(id, true, (container) => plot(container, { series, xLabel: "Position", yLabel, height }));
  along("counts", [{ mark: "area", x, y: count, label: "counted" }, { x, y: expected, dash: true, colour: "#1c2733", label: "expected without bias" }], "k-mer count");
  if (coverage) along("coverage", ["coverage", "corrected"].map((label) => ({ label, x: positions(coverage[label]), y: coverage[label] })), "Reads");
  along("gc", [{ x, y: features.gc.map((gc) => 100 * gc), width: 1 }], "GC (%)", 150);
  along("mfe", [{ x, y: features.mfe, width: 1 }], "MFE (kcal/mol)", 150);
  showTable("regions", of("regions").map((row) => ({ ...row, place: `${row.contig}:${row.genome_start}-${row.genome_end}` })),
    [number("start", "Start", whole), number("end", "End", whole), ...ESTIMATE, number("q", "q", probability), { key: "place", label: "On the genome" }]);
  const others = DATA.correlations.filter((row) => row.transcript === DATA.targets[t].transcript && [row.sample, row.other_sample].includes(sample));
  showTable("correlations", others.map((row) => ({ ...row, other: row.sample === sample ? row.other_sample : row.sample })),
    [{ key: "other", label: "Sample" }, number("spearman", "Spearman")]);
  let top = x.map(() => 0);
  const layers = DATA.samples.map((label, k) => {
    const counts = DATA.kmers[k][t].count, mean = counts.reduce((sum, value) => sum + value, 0) / counts.length || 1;
    top = top.map((below, p) => below + counts[p] / mean);
    return { mark: "area", opacity: 1, x, y: top, label, colour: PALETTE[k % PALETTE.length] };
  });
  show("stack", layers.length > 1, (container) => plot(container, { series: layers.reverse(), xLabel: "Position", yLabel: "Relative count" }));
}

function showClasses(of) {
  for (const [feature, xLabel] of [["gc", "GC (%)"], ["mfe", "MFE (kcal/mol)"]]) {
    const rows = of("classes").filter((row) => row.feature === feature), x = column(rows, "value");
    show(`${feature}-gaussian`, rows.length, (container) => plot(container, {
      series: ["modelling", "sequencing"].flatMap((label, k) => [
        { mark: "points", size: 4, x, y: column(rows, `${label}_share`), colour: PALETTE[k], label },
        { x, y: column(rows, `${label}_fit`), colour: PALETTE[k], width: 1 }]),
      xLabel, yLabel: "Cumulative share" }));
    show(`${feature}-pp`, rows.length, (container) => plot(container, {
      series: [{ x: [0, 1], y: [0, 1], colour: GREY, dash: true }, { mark: "points", size: 4, colour: PALETTE[0], x: column(rows, "modelling_share"), y: column(rows, "sequencing_share") }],
      xLabel: "Modelling counts", yLabel: "Sequencing counts" }));
  }
  showTable("gaussian_fits", of("gaussian_fits").map((row) => ({ ...row, feature: row.feature.toUpperCase() })), [
    { key: "feature", label: "Classes" }, number("centre", "Centre"), number("width", "Width"), number("modelling_r2", "Free R²", fixed(4)), number("sequencing_r2", "Fixed R²", fixed(4)),
    number("paper_ks_z", "Paper's Z"), number("paper_ks_p", "Paper's P", probability), number("ks_distance", "Valid D", fixed(3)), number("ks_p", "Valid P", probability)]);
}

function showClusters(s, t, of) {
  const clusters = DATA.clusters[t], members = [];
  clusters?.vae_gmm.forEach((label, k) => (members[label] ??= []).push(k));
  const groups = members.filter(Boolean), total = (values) => groups.map((group) => group.reduce((sum, k) => sum + values[k], 0));
  show("latent", clusters, (container) => {
    const [x, y, name] = clusters.umap_1 ? [clusters.umap_1, clusters.umap_2, "UMAP"] : [clusters.latent_1, clusters.latent_2 ?? positions(clusters.latent_1), "Latent"];
    plot(container, { series: groups.map((group) => ({ mark: "points", size: 3, x: group.map((k) => x[k]), y: group.map((k) => y[k]) })), xLabel: `${name} 1`, yLabel: `${name} 2`, height: 280 });
  });
  show("totals", clusters, (container) => plot(container, {
    series: [{ mark: "points", x: total(DATA.features[t].modelling), y: total(DATA.kmers[s][t].count) }], xLabel: "Modelling counts", yLabel: "Sequencing counts", height: 280 }));
  showTable("cluster_fits", of("cluster_fits").map((row) => ({ ...row, method: METHODS[row.method] })), [
    { key: "method", label: "Method" }, number("clusters", "Clusters", whole), number("r2", "R²", fixed(3)), number("random_r2", "Random R²", fixed(3)),
    number("random_low", "From", fixed(3)), number("random_high", "To", fixed(3)), number("silhouette", "Silhouette"), number("noise_silhouette", "Of noise")]);
}

function showProject({ samples, curves, gene_body, confounding, corrections }) {
  const groupOf = new Map(samples.map(({ sample, condition }) => [sample, condition || sample])), groups = [...new Set(groupOf.values())];
  const overlay = (id, rows, x, y, xLabel, yLabel) => show(id, rows.length, (container) => {
    const labelled = new Set(), series = [...groupBy(rows, "sample")].map(([sample, own]) => {
      const group = groupOf.get(sample), label = labelled.has(group) || groups.length > PALETTE.length ? undefined : group;
      labelled.add(group);
      return { x: column(own, x), y: column(own, y), label, colour: PALETTE[groups.indexOf(group) % PALETTE.length] };
    });
    plot(container, { series, xLabel, yLabel, yRange: [0, Math.max(2, ...column(rows, y))] });
  });
  for (const [cause, xLabel] of [["gc", "GC of the fragment (%)"], ["structure", "Free energy (kcal/mol)"], ["hexamer", "Position in the read"]])
    overlay(`curve-${cause}`, curves.filter((row) => row.cause === cause), "value", "fold", xLabel, "Fold");
  overlay("gene_body", gene_body.filter((row) => row.coverage != null), "percentile", "coverage", "From 5′ to 3′ (%)", "Relative coverage");
  const filled = (id, rows, columns) => showTable(id, rows, columns.filter(({ key }) => rows.some((row) => row[key])));
  filled("samples", samples.map((row) => ({ ...row, outlier: row.outlier ? "yes" : "" })), [
    { key: "sample", label: "Sample" }, { key: "condition", label: "Condition" }, { key: "batch", label: "Batch" }, number("fragments", "Assigned", whole),
    number("correction", "Correction"), number("distance", "Distance"), { key: "outlier", label: "Outlier" }]);
  showTable("confounding", withCause(confounding).map((row) => ({ ...row, confounded: row.confounded ? "yes" : "no" })), [
    { key: "design", label: "Between" }, { key: "cause", label: "Cause" }, { key: "confounded", label: "Confounded" },
    { key: "higher", label: "Highest in" }, { key: "lower", label: "Lowest in" }, number("fold", "Fold"), number("p", "P", probability)]);
  filled("corrections", corrections, [{ key: "gene_name", label: "Gene" }, number("reads", "Mean reads", whole), number("fold", "Fold"),
    number("between_samples", "Between samples"), number("between_conditions", "Between conditions")]);
}

function showChoice() {
  const s = byId("sample").selectedIndex, t = byId("target").selectedIndex, sample = DATA.samples[s];
  const of = (name) => DATA[name].filter((row) => row.sample === sample && row.transcript === DATA.targets[t].transcript);
  showSample(sample);
  showTable("tests", withCause(of("tests")), [...TEST, number("fragments", "Fragments", whole)]);
  if (byId("counts")) showProfiles(sample, s, t, of);
  showClasses(of);
  showClusters(s, t, of);
}

table(byId("verdicts"), withCause(DATA.verdicts), [{ key: "sample", label: "Sample" }, ...TEST, number("bend", "Bend"), number("genes", "Genes", whole)]);
if (byId("corrections")) showProject(DATA.project);
table(byId("libraries"), DATA.libraries, [
  { key: "sample", label: "Sample" }, number("raw_reads", "Raw reads", whole), number("reads", "Trimmed", whole), number("aligned_share", "Aligned", percent),
  number("duplicate_share", "Duplicates", percent), number("multimapper_share", "Multimappers", percent), number("counted_reads", "Counted", whole),
  number("shorter_than_k", "Under k", whole), { key: "layout", label: "Layout" }, { key: "strandedness", label: "Strand" }, number("sense_share", "Sense", percent),
].filter(({ key }) => DATA.libraries.some((row) => row[key] != null)));
byId("sample").append(...DATA.samples.map((name) => html("option", {}, name)));
byId("target").append(...DATA.targets.map(({ transcript, gene_name }) => html("option", {}, transcript === gene_name ? transcript : `${gene_name} (${transcript})`)));
(byId("sample").onchange = byId("target").onchange = showChoice)();
