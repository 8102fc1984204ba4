// What the sampled structures say: the states, and the structures that repeat.
import { DATA, html, say, show } from "report/dom.js";
import { copyButton } from "report/saving.js";
import { byDifference, parsed } from "report/structure.js";
import { counted, percent, whole } from "report/values.js";
import { showSideBySide } from "report/viewer.js";

function describeSamples({ conformations }) {
  if (!conformations) return "No structures were sampled.";
  if (DATA.samples === 1) return "One structure was sampled, which is too few to say.";
  if (conformations === DATA.samples) return `All ${whole(DATA.samples)} sampled structures differ: none repeats.`;
  if (conformations === 1) return `All ${whole(DATA.samples)} sampled structures are the same.`;
  return `The ${whole(DATA.samples)} sampled structures hold ${whole(conformations)} different ones.`;
}

function statePanels({ id, sequence, states }) {
  const rnas = states.map((state) => parsed({ ...state, sequence, title: `${id} state ${state.state}` }));
  return states.map(({ state, share, energy, helices }, n) => {
    const heading = `State ${state}: ${percent(share)}${energy == null ? "" : `, ${energy.toFixed(1)} kcal/mol`}`;
    if (!rnas[n].layout) return { heading, note: `It is too long to draw. Its own helices are ${helices}.` };
    const other = rnas[n ? 0 : 1];
    return {
      heading,
      rna: rnas[n],
      colouring: byDifference(rnas[n], (k) => other.partners[k], "pair of this state only", "paired only in the other"),
    };
  });
}

export function showEnsemble(row) {
  const { id, sequence, states, repeated = [] } = row;
  say("ensemble", states && `It has ${counted(states.length, "state")}.`, describeSamples(row));
  show("states", states, (container) => showSideBySide(container, statePanels(row)));
  show("repeated", repeated.length, (container) => {
    const labelled = [
      ["sequence", sequence],
      ["predicted", row.structure],
      ...repeated.map(([times, structure]) => [`${times} times`, structure]),
    ];
    const copies = repeated.map(([, structure], k) =>
      copyButton({ title: `${id} sample`, sequence, structure }, `Copy sample ${k + 1}`)
    );
    container.replaceChildren(
      html("pre", {}, labelled.map(([label, line]) => label.padEnd(11) + line).join("\n")),
      html("div", { class: "tools" }, copies),
    );
  });
}
