// A picture and a colour for a card or a game that has none, made from its id, so that each is told at a glance.

const SVG = "http://www.w3.org/2000/svg";
/** Far apart in hue, and all dark enough for white text. */
const COLOURS = [
  "#b5482f",
  "#2f6fb8",
  "#38864f",
  "#8452b8",
  "#a87a1c",
  "#22858a",
  "#b0437a",
  "#5b6b8c",
  "#6f7f26",
  "#8a5a3c",
];
/** Where a game's own word for something is or suggests a colour, that colour is used. @type {[RegExp, string][]} */
const COLOUR_WORDS = [
  [/^(r|red|fire|ember)$/i, "#b5482f"],
  [/^(u|blue|water|tide)$/i, "#2f6fb8"],
  [/^(g|green|wind|moss)$/i, "#38864f"],
  [/^(w|white|light)$/i, "#9c9273"],
  [/^(b|black|dark)$/i, "#463f52"],
  [/^(yellow|gold|sun|earth|treasure)$/i, "#b08a14"],
  [/^(purple|lightning)$/i, "#8452b8"],
  [/^ice$/i, "#22858a"],
  [/^pink$/i, "#b0437a"],
];

/** FNV-1a, with a last mix so that the low bits depend on every letter. @param {string} text */
export function hash(text) {
  let value = 0x811c9dc5;
  for (const letter of text) value = Math.imul(value ^ (letter.codePointAt(0) ?? 0), 0x01000193);
  return (value ^ (value >>> 15)) >>> 0;
}

/** @param {string} word */
export const namedColour = (word) => COLOUR_WORDS.find(([pattern]) => pattern.test(word))?.[1];

/**
 * @param {string} word
 * @param {number} [position] Its place among the words of its kind, which keeps their colours apart.
 */
export function colourFor(word, position = -1) {
  return namedColour(word) ?? COLOURS[(position < 0 ? hash(word) : position) % COLOURS.length];
}

/** A rosette of two rings. @param {string} id */
export function sigil(id) {
  let bits = hash(id);
  const next = (/** @type {number} */ count) => {
    bits = (Math.imul(bits, 1664525) + 1013904223) >>> 0;
    return (bits >>> 16) % count;
  };
  const petals = [
    (/** @type {number} */ r, /** @type {number} */ w) => `M0 0Q${w * 2} ${-r / 2} 0 ${-r}Q${-w * 2} ${-r / 2} 0 0`,
    (/** @type {number} */ r, /** @type {number} */ w) => `M0 0L${w} ${-r * 0.45}L0 ${-r}L${-w} ${-r * 0.45}Z`,
    (/** @type {number} */ r, /** @type {number} */ w) => `M0 ${-r}a${w * 0.7} ${w * 0.7} 0 1 0 .1 0Z`,
    (/** @type {number} */ r, /** @type {number} */ w) => `M0 ${-r * 0.3}L${w} ${-r}L${-w} ${-r}Z`,
    (/** @type {number} */ r, /** @type {number} */ w) => `M0 0Q${w * 3} ${-r * 0.4} ${w} ${-r}Q${w} ${-r * 0.4} 0 0`,
  ];
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", "-50 -50 100 100");
  svg.setAttribute("class", "sigil");
  const count = 3 + next(6);
  for (const [ring, radius] of [44, 24 + next(10)].entries()) {
    const outline = petals[next(petals.length)](radius, 7 + next(7));
    for (let petal = 0; petal < count; petal++) {
      const path = document.createElementNS(SVG, "path");
      path.setAttribute("d", outline);
      path.setAttribute("transform", `rotate(${((petal + ring / 2) * 360) / count})`);
      path.setAttribute("opacity", ring ? "0.95" : "0.55");
      svg.append(path);
    }
  }
  return svg;
}
