trainingCurves("curves", DATA.curves);
