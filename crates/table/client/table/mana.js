// Drawing mana symbols.

import { h } from "../dom.js";
import { colourFor, namedColour } from "./sigil.js";

/** @param {string} word */
export const manaColour = (word) => namedColour(word) ?? (word.length > 1 ? colourFor(word) : "#777");

/**
 * Text in which "{2}{R}" is drawn as mana.
 * @param {string} text
 * @param {boolean} [isBrief] Whether a colour's name is cut to its first letter.
 */
export function withMana(text, isBrief = false) {
  return text
    .split(/\{([^{}\s]{1,20})\}/)
    .map((part, index) =>
      index % 2 === 0
        ? part
        : h(
            "span.mana",
            { "--mana": /^\p{L}+$/u.test(part) && manaColour(part), title: part },
            isBrief ? part.replace(/(?<=\p{L})\p{Ll}+/gu, "") : part,
          ),
    );
}
