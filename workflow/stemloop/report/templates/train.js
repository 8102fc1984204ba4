showTable("models", DATA.models, [
  { key: "model", label: "Model" }, number("f1", "F1", fixed(3)), number("prediction", "Prediction", fixed(3)), number("reconstruction", "Reconstruction", fixed(3)),
  number("divergence", "KL", fixed(3)), number("network_kb", "Network kB", whole), number("file_kb", "File kB", whole), number("network_ms", "ms an RNA")]);
show("curves", DATA.curves.length, (container) => plot(container, {
  series: [...new Set(column(DATA.curves, "model"))].flatMap((label, k) => {
    const rows = DATA.curves.filter((row) => row.model === label), line = { x: column(rows, "step"), colour: PALETTE[k % PALETTE.length] };
    const validation = { ...line, y: column(rows, "validation") };
    return [{ ...validation, label }, { ...validation, mark: "points" }, { ...line, y: column(rows, "training"), dash: true }];
  }),
  xLabel: "Step", yLabel: "Loss", height: 320 }));
