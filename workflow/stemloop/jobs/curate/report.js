showTable("steps", DATA.steps, [{ key: "step", label: "Step" }, number("dropped", "Dropped", whole), number("left", "Left", whole)]);
const longest = Math.min(2 * extent([DATA.lengths.filter((row) => row.train + row.valid + row.test).map((row) => row.length)], 0)[1], DATA.lengths.at(-1).length);
const lengths = DATA.lengths.filter((row) => row.length <= longest), kept = lengths.map((row) => row.train + row.valid + row.test);
const byLength = (counts) => histogram(column(lengths, "length"), counts, Math.ceil(longest / 50));
plot(byId("lengths"), {
  series: [{ ...byLength(lengths.map((row, k) => kept[k] + row.dropped)), label: "before", colour: GREY }, { ...byLength(kept), label: "after", colour: PALETTE[0] }],
  xLabel: "Length", yLabel: "RNAs", height: 300 });
show("identity", DATA.neighbours.length, (container) => plot(container, {
  series: [...new Set(column(DATA.neighbours, "split"))].map((label) =>
    ({ ...histogram(DATA.neighbours.filter((row) => row.split === label).map((row) => 100 * row.identity), null, 1), label })),
  xLabel: "Identity to the nearest training RNA (%)", yLabel: "RNAs", xRange: [40, 100], height: 300 }));
table(byId("families"), DATA.families.map((row) => ({ ...row, family: row.family || "(none)" })).sort((a, b) => b.train - a.train),
  [{ key: "family", label: "Family" }, number("train", "Train", whole), number("valid", "Valid", whole), number("test", "Test", whole)],
  { pageSize: 8, searchText: (row) => row.family });
