// The page's address holds what is selected, so a link, a reload, Back and Forward all show what the controls name.
// A control writes to the address, and draws only what it reads back from there.
import { html } from "report/dom.js";

const { document, history } = globalThis;
const followers = new Map();
const selection = () => new URLSearchParams(location.hash.slice(1));

function update() {
  for (const [key, follower] of followers) {
    const value = selection().get(key);
    if (value === follower.value) continue;
    follower.value = value;
    follower.draw(value);
  }
}

/** Call `draw` with the key's value, or null, now and whenever it changes. It replaces the key's last follower. */
export function follow(key, draw) {
  const value = selection().get(key);
  followers.set(key, { value, draw });
  draw(value);
}

export function select(key, value) {
  const wanted = selection();
  if (wanted.get(key) === String(value)) return;
  wanted.set(key, value);
  history.pushState(null, "", `#${wanted}`);
  update();
}

/** Fill a <select> with [value, label] choices, and keep it in step with the address under its id. */
export function chooser(element, choices, draw) {
  element.replaceChildren(...choices.map(([value, label]) => html("option", { value }, label ?? value)));
  element.onchange = () => select(element.id, element.value);
  follow(element.id, (value) => {
    element.selectedIndex = Math.max(choices.findIndex(([own]) => String(own) === value), 0);
    draw(element.selectedIndex);
  });
}

addEventListener("popstate", update);
// A link within the page must not replace the selection.
for (const link of document.querySelectorAll('a[href^="#"]')) {
  link.onclick = (event) => {
    event.preventDefault();
    document.querySelector(link.hash).scrollIntoView();
  };
}
