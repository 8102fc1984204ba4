// The columns of a test of bias, for a sample or for a target.
import { estimate, number, text } from "report/table.js";
import { TERMS } from "report/terms.js";
import { fixed, probability } from "report/values.js";

export const CAUSES = {
  hexamer: "Hexamer priming",
  gc: "GC content",
  structure: "Structure",
  position: "Towards the 3′ end",
  any: "Any unevenness",
};
export const withCause = (rows) => rows.map((row) => ({ ...row, cause: CAUSES[row.factor] }));
export const Q = number("q", "q", probability, TERMS.q);
export const TEST = [
  text("cause", "Cause"),
  text("verdict", "Verdict"),
  estimate(
    "fold",
    "Fold",
    fixed(2),
    "the change in coverage from the 10th to the 90th percentile of the cause, where 1 is none",
  ),
  number("p", "P", probability),
  Q,
];
