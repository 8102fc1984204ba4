import { DATA } from "report/dom.js";
import { number, showTable, text } from "report/table.js";
import { TERMS } from "report/terms.js";
import { showTrainingCurves } from "report/training.js";
import { fixed, whole } from "report/values.js";

showTable("models", DATA.models, [
  text("model", "Model"),
  number("f1", "F1", fixed(3), TERMS.f1),
  number("prediction", "Prediction loss", fixed(3), "from the sequence alone"),
  number("reconstruction", "Reconstruction loss", fixed(3), "when the latent variable has seen the true structure"),
  number("divergence", "KL divergence", fixed(3), "how much that variable takes from the true structure"),
  number("network_kb", "Network (kB)", whole),
  number("file_kb", "File (kB)", whole),
  number("network_ms", "Time (ms)", fixed(2), "of the network alone, for one RNA on one core"),
]);
showTrainingCurves("curves", DATA.curves);
