// Numbers as text, and small helpers for rows.
export const fixed = (digits) => (value) => value.toFixed(digits);
export const whole = (value) => Math.round(value).toLocaleString("en");
export const percent = (value) => `${whole(100 * value)}%`;
export const finePercent = (value) => `${(100 * value).toFixed(1)}%`;
export const signed = (digits) => (value) => (value > 0 ? "+" : "") + value.toFixed(digits);
export const probability = (p) => p === 0 ? "< 1e-15" : p < 0.001 ? p.toExponential(0) : p.toPrecision(2);
export const counted = (count, one, many = `${one}s`) => `${whole(count)} ${count === 1 ? one : many}`;

/** A name of at most `room` characters. Its middle goes, because names often differ only at an end. */
export const shortened = (name, room) =>
  name.length <= room ? name : `${name.slice(0, Math.ceil(room / 2) - 1)}…${name.slice(-Math.floor(room / 2))}`;

export const column = (rows, key) => rows.map((row) => row[key]);
export const distinct = (values) => [...new Set(values)];
export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const largest = (values, least = -Infinity) =>
  values.reduce((most, value) => Math.max(most, value ?? most), least);
export const smallest = (values, most = Infinity) =>
  values.reduce((least, value) => Math.min(least, value ?? least), most);
export const positions = (values) => Array.from(values, (_, k) => k + 1);

export function groupBy(rows, key) {
  const groups = new Map();
  for (const row of rows) {
    if (!groups.has(row[key])) groups.set(row[key], []);
    groups.get(row[key]).push(row);
  }
  return groups;
}

/** The numbers that `packing.py` wrote. */
export const unpack = (text, Type = Uint8Array) =>
  new Type(Uint8Array.from(atob(text), (character) => character.charCodeAt(0)).buffer);
