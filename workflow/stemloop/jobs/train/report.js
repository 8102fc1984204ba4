showTable("models", DATA.models, [
  { key: "model", label: "Model" }, number("f1", "F1", fixed(3)), number("prediction", "Prediction", fixed(3)), number("reconstruction", "Reconstruction", fixed(3)),
  number("divergence", "KL", fixed(3)), number("network_kb", "Network kB", whole), number("file_kb", "File kB", whole), number("network_ms", "ms an RNA")]);
trainingCurves("curves", DATA.curves);
