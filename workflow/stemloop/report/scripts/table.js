// A table that sorts, searches, turns pages and explains its columns.
import { follow, select } from "report/address.js";
import { button, html, scrolling, show } from "report/dom.js";
import { fixed, whole } from "report/values.js";

const { document } = globalThis;
// The kinds of column. `help` says what the column means.
export const text = (key, label, help) => ({ key, label, help });
export const number = (key, label, format = fixed(2), help) => ({ key, label, format, help });

/** A value with its interval, as in 0.81 (0.78 to 0.84). */
export const estimate = (key, label, format = fixed(2), help, [low, high] = ["low", "high"]) =>
  number(
    key,
    `${label} (95% interval)`,
    (value, row) =>
      row[low] == null || row[high] == null
        ? format(value)
        : `${format(value)} (${format(row[low])} to ${format(row[high])})`,
    help,
  );

/** The columns in which some row has a value. */
export const filled = (rows, columns) =>
  columns.filter(({ key }) => rows.some((row) => row[key] != null && row[key] !== ""));

/** So that "RNase P" finds RNaseP and rnase_p. */
const searchable = (words) => words.toLowerCase().replace(/[ _-]/g, "");
/** What to search for an RNA's sequence, which may be typed as DNA. */
export const spellings = (sequence) => [sequence, sequence.replaceAll("U", "T")];

function cell(row, { key, format }) {
  if (format) return html("td", {}, row[key] == null ? "–" : format(row[key], row));
  return html("td", { class: "text" }, html("span", {}, row[key] || "–"));
}

function glossary(columns) {
  const terms = columns.filter(({ help }) => help).map((
    { label, help },
  ) => [html("b", {}, label.replace(" (95% interval)", "")), `: ${help}. `]);
  return html("p", { class: "note terms" }, terms);
}

/**
 * `search` is { hint, words }, where words(row) lists the texts to look in. It may give a `box` that tables share.
 * `choice` is { key, idOf, draw }: the address keeps idOf(row) of the chosen row under `key`, and draw(row) shows it.
 * Without a `draw`, the caller follows the address and calls the returned `mark(row)`.
 */
export function table(container, rows, columns, { pageSize = 10, search, choice } = {}) {
  let shown = rows, page = 0, sortedBy = null, direction = 1, chosen = null, searchIndex = null;
  const collator = new Intl.Collator("en", { numeric: true });
  const body = html("tbody"), place = html("span", { role: "status" });
  const previous = button("Previous", () => turnTo(page - 1)), next = button("Next", () => turnTo(page + 1));
  const box = search?.box ??
    html("input", { type: "search", placeholder: search?.hint, "aria-label": search?.hint, autocomplete: "off" });
  const heads = columns.map((own) =>
    html("th", { class: own.format ? null : "text" }, button(own.label, () => sort(own)))
  );
  const choose = (row) => select(choice.key, choice.idOf(row));
  const onEnter = (act) => (event) => {
    if (event.key === "Enter") act();
  };

  function sort(by) {
    direction = sortedBy === by ? -direction : 1;
    sortedBy = by;
    const order = direction > 0 ? "ascending" : "descending";
    heads.forEach((head, k) => head.setAttribute("aria-sort", columns[k] === by ? order : "none"));
    arrange();
  }

  function arrange() {
    const wanted = searchable(box.value);
    if (wanted) searchIndex ??= rows.map((row) => searchable(search.words(row).join("\n")));
    shown = rows.filter((_, k) => !wanted || searchIndex[k].includes(wanted));
    if (sortedBy) {
      const { key, format } = sortedBy, compare = format ? (a, b) => a - b : collator.compare;
      shown.sort((a, b) => (a[key] == null) - (b[key] == null) || direction * compare(a[key], b[key]));
    }
    turnTo(0);
  }

  function turnTo(wanted) {
    page = wanted;
    const start = page * pageSize, visible = shown.slice(start, start + pageSize);
    const choosable = (row) => ({
      tabindex: 0,
      class: row === chosen ? "chosen" : null,
      onclick: () => choose(row),
      onkeydown: onEnter(() => choose(row)),
    });
    body.replaceChildren(
      ...visible.map((row) => html("tr", choice ? choosable(row) : {}, columns.map((own) => cell(row, own)))),
    );
    place.textContent = shown.length
      ? `${whole(start + 1)}–${whole(start + visible.length)} of ${whole(shown.length)}`
      : "Nothing found";
    previous.disabled = page === 0;
    next.disabled = start + pageSize >= shown.length;
  }

  function mark(row) {
    const hadFocus = body.contains(document.activeElement);
    chosen = row;
    turnTo(shown.includes(row) ? Math.floor(shown.indexOf(row) / pageSize) : page);
    if (hadFocus) body.querySelector(".chosen")?.focus({ preventScroll: true });
  }

  box.addEventListener("input", arrange);
  box.onkeydown = onEnter(() => {
    if (choice && shown.length) choose(shown.find((row) => choice.idOf(row) === box.value.trim()) ?? shown[0]);
  });
  const hasPages = rows.length > pageSize;
  container.replaceChildren(
    html(
      "div",
      { class: "controls" },
      search && !search.box && box,
      search || hasPages ? place : null,
      hasPages && [previous, next],
    ),
    scrolling(html("table", {}, html("thead", {}, html("tr", {}, heads)), body)),
    glossary(columns),
  );
  turnTo(0);
  if (choice?.draw && rows.length) {
    follow(choice.key, (id) => {
      mark(rows.find((row) => choice.idOf(row) === id) ?? rows[0]);
      choice.draw(chosen);
    });
  }
  return { mark };
}

/** A table in the figure `id`, which is hidden if there are no rows. */
export const showTable = (id, rows, columns, options) =>
  show(id, rows.length, (container) => table(container, rows, columns, options));
