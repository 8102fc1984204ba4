trainingCurves("curves", DATA.curves);
showTable("recovery", DATA.recovery, [{ key: "bases", label: "Bases" }, number("count", "Masked", whole), number("recovered", "Recovered", percent), number("loss", "Loss", fixed(3))]);
