import { DATA } from "report/dom.js";
import { number, showTable, text } from "report/table.js";
import { showTrainingCurves } from "report/training.js";
import { finePercent, fixed, whole } from "report/values.js";

showTrainingCurves("curves", DATA.curves);
showTable("recovery", DATA.recovery, [
  text("bases", "Bases"),
  number("count", "Masked", whole),
  number("recovered", "Recovered", finePercent),
  number("loss", "Loss", fixed(3), "for each masked base, in nats; guessing gives 1.39"),
]);
