// What the scene says of a card or a player besides its own values: the trackers that hold it, and lasting effects.

import { own } from "../dom.js";
import { keyOf, pieceAt, spaced } from "../words.js";
import { nameOf } from "./card.js";

/** @type {Record<Lasting["until"], string>} */
const UNTIL = { phase: "this phase", turn: "this turn", round: "this round", next_turn: "until next turn", game: "" };

/**
 * @param {Sight} sight
 * @param {string} key
 */
export function marksOn(sight, key) {
  const held = sight.scene.links.flatMap(({ tracker, holder, held }) => {
    const look = own(sight.layout.trackers, tracker);
    if (!look || look.style === "hidden" || keyOf(held) !== key || keyOf(holder).startsWith("card")) return [];
    return [[look.icon, spaced(look.name)].filter(Boolean).join(" ")];
  });
  const lasting = sight.scene.lasting.flatMap(({ host, source, until }) => {
    const piece = keyOf(host) === key && pieceAt(sight.scene, keyOf(source));
    return piece ? [["✦", keyOf(source) !== key && nameOf(sight, piece), UNTIL[until]].filter(Boolean).join(" ")] : [];
  });
  return [...new Set([...held, ...lasting])];
}

/**
 * Gives each card of a scene its marks, so that copies that differ in them lie apart.
 * @param {Sight} sight
 */
export function markCards(sight) {
  const { links, lasting } = sight.scene;
  for (const key of new Set([...links.map(({ held }) => held), ...lasting.map(({ host }) => host)].map(keyOf))) {
    const [piece, marks] = [pieceAt(sight.scene, key), marksOn(sight, key)];
    if (piece && marks.length > 0) piece.marks = marks;
  }
}
