// Shrinking the words on printed cards until they fit.

import { all } from "../dom.js";

/** In pixels, which are three quarters of a point: nothing is set smaller than 5 points. */
const SMALLEST = 5 / 0.75;
const STEP = 0.95;

/** @param {HTMLElement} box */
const overflows = (box) => box.scrollHeight > box.clientHeight + 1 || box.scrollWidth > box.clientWidth + 1;

/** What shrinks together, and the boxes that must hold it. The name comes first, as its lines take room from the rest. */
const PARTS = [
  { words: "name", sized: ".name", boxes: ".name" },
  { words: "text", sized: ".text, .small-print, .stats, .kind, .keywords", boxes: ".face, .text, .stat" },
];

/**
 * Every card is measured and then every one changed, so that the page is laid out once a step and not once a card.
 * @param {HTMLElement[]} slots
 * @returns {{ card: string | null, message: string }[]} What does not fit at the smallest size.
 */
export function fit(slots) {
  return PARTS.flatMap(({ words, sized, boxes }) => {
    const isTooFull = (/** @type {HTMLElement} */ slot) => all(slot, boxes).some(overflows);
    let shrinking = slots.filter(isTooFull);
    while (shrinking.length > 0) {
      const sizes = shrinking.map((slot) =>
        all(slot, sized)
          .map((element) => ({ element, size: parseFloat(getComputedStyle(element).fontSize) }))
          .filter(({ size }) => size > SMALLEST + 0.01),
      );
      for (const { element, size } of sizes.flat())
        element.style.setProperty("font-size", `${Math.max(SMALLEST, size * STEP)}px`, "important");
      shrinking = shrinking.filter((slot, index) => sizes[index].length > 0 && isTooFull(slot));
    }
    return slots.filter(isTooFull).map((slot) => ({
      card: all(slot, ".card")[0].dataset.id ?? null,
      message: `its ${words} does not fit, even at 5 points; shorten it, or choose a larger size`,
    }));
  });
}
