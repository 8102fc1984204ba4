// Building the page. Users' text only ever enters it as text nodes.
const { document, ResizeObserver } = globalThis;
export const byId = (id) => document.getElementById(id);
export const DATA = JSON.parse(byId("data").textContent);

function fill(element, attributes, children) {
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === "function") element[key] = value;
    else if (value != null) element.setAttribute(key, value);
  }
  for (const child of children.flat(2)) if (child != null && child !== false) element.append(child);
  return element;
}

export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
export const button = (label, onclick, attributes = {}) => html("button", { onclick, ...attributes }, label);

/** Set an element's text to the sentences, leaving out those that are empty or false. */
export function say(id, ...sentences) {
  byId(id).textContent = sentences.filter(Boolean).join(" ");
}

/** Fill the element `id`, or hide the figure or section around it if this run has nothing for it. */
export function show(id, isAvailable, draw) {
  const container = byId(id);
  if (!container) return;
  container.parentElement.hidden = !isAvailable;
  if (isAvailable) draw(container);
}

/** A box that scrolls sideways, and says so whenever part of it is out of sight. */
export function scrolling(content) {
  const box = html("div", { class: "scroll" }, content);
  const cue = html("p", { class: "cue", hidden: "" }, "Scroll sideways for more columns →");
  const watcher = new ResizeObserver(() => cue.hidden = box.scrollWidth <= box.clientWidth + 1);
  watcher.observe(box);
  watcher.observe(content);
  return html("div", {}, cue, box);
}

/** A box for a position. `go` takes the number, and returns whether there is such a position. */
export function positionBox(label, go) {
  const input = html("input", { type: "number", autocomplete: "off", oninput: () => input.setCustomValidity("") });
  input.onchange = () => {
    if (input.value === "" || go(Number(input.value))) return;
    input.setCustomValidity("There is no such position here.");
    input.reportValidity();
  };
  return html("label", {}, label, input);
}

export function download(name, address) {
  html("a", { download: name, href: address }).click();
}
