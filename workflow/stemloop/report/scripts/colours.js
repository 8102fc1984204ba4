export const PALETTE = ["#17638f", "#d9730d", "#2a9070", "#b5498c", "#7b66c4", "#b89b00", "#56b4e9", "#8a5a3c"];
export const [BLUE, ORANGE, GREEN] = PALETTE;
export const INK = "#1c2733", GREY = "#8b97a2", PALE = "#dbe1e7", RED = "#d1261d";
const GOLDEN_ANGLE = 137.5;

/** A colour of its own for the k-th of any number of groups. */
export const colourOf = (k) => PALETTE[k] ?? `hsl(${Math.round(k * GOLDEN_ANGLE) % 360}, 65%, ${[35, 52, 68][k % 3]}%)`;
