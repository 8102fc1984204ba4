// What the terms mean that several reports use. A table shows them beneath its columns.
export const TERMS = {
  q: "the P value corrected for the number of tests; of results with q up to 0.05, one in twenty is expected by chance",
  f1: "the balance of precision and recall, from 0 to 1",
  inf: "interaction network fidelity, the geometric mean of the precision and recall of pairs, from 0 to 1",
  mcc: "Matthews correlation coefficient, where 0 is chance and 1 is perfect",
  evalue: "the number of hits as good that chance would give in the whole search",
};
