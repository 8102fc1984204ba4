import { byId, DATA } from "report/dom.js";
import { number, table, text } from "report/table.js";
import { whole } from "report/values.js";

const yoursFirst = DATA.families.map((family) => ({ ...family, source: family.given ? "your files" : "the model" }))
  .sort((a, b) => b.given - a.given);
table(byId("families"), yoursFirst, [
  text("accession", "Accession"),
  text("name", "Name"),
  text("description", "Description"),
  text("source", "Source"),
  number("models", "Models", whole, "these find the family within a sequence"),
  number("profiles", "Profiles", whole, "these give its pairs, so a family without pairs has none"),
], {
  pageSize: 20,
  search: { hint: "Search for a family", words: (family) => [family.accession, family.name, family.description] },
});
