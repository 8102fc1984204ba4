const yoursFirst = DATA.families.map((family) => ({ ...family, source: family.given ? "your files" : "the model" })).sort((a, b) => b.given - a.given);
table(byId("families"), yoursFirst, [
  { key: "accession", label: "Accession" },
  { key: "name", label: "Name" },
  { key: "description", label: "Description" },
  { key: "source", label: "From" },
  number("models", "Models", whole),
  number("profiles", "Profiles", whole),
], { pageSize: 20, searchText: (family) => `${family.accession}\n${family.name}\n${family.description}` });
