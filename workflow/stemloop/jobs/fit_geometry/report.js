import { DATA } from "report/dom.js";
import { showTrainingCurves } from "report/training.js";

showTrainingCurves("curves", DATA.curves);
