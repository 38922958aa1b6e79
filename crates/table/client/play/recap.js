// The end of a deal, which the engine passes through at once: the hands, each score and its reason, and the totals.

import { button, dialog, h } from "../dom.js";
import { card, nameOf } from "../table/card.js";
import { grouped, prose, seatTag, sentence, signed, spaced, teamName, zoneTitle } from "../words.js";

/**
 * Each holder's score, if the game keeps one.
 * @param {Layout} layout
 * @param {Scene} scene
 */
export function scoresOf(layout, scene) {
  const id = Object.keys(layout.trackers).find((id) => layout.trackers[id].is_score);
  const readings = scene.trackers.filter((reading) => reading.id === id && typeof reading.value === "number");
  return readings.map(({ holder, value }) => ({
    holder,
    score: Number(value),
    name: spaced(layout.trackers[id ?? ""].name),
  }));
}

/**
 * The lines that end a deal, if this picture holds the end of one.
 * @param {Sight} before
 * @param {Picture} picture
 */
export function closingLines({ layout, scene, seats }, { log, motions, layout: isAfresh, scene: after }) {
  const end = log.findIndex(({ kind }) => kind === "round" || kind === "end");
  if (isAfresh || end < 0 || !layout.has_deals) return null;
  const isToHand = (/** @type {Motion} */ motion) =>
    motion.kind === "moved" && motion.to !== null && layout.zones[scene.zones[motion.to].id].layout === "hand";
  // A round in which the hands are kept, or only topped up, is just a turn.
  const isDealt = motions.filter(isToHand).length >= 2 * (seats.length - after.eliminated.length);
  const lines = log.slice(0, end).filter(({ kind }) => kind === "move" || kind === "effect");
  // With no score to tell, it is worth a pause only if cards are turned up, as at a showdown.
  const hasNews =
    scoresOf(layout, scene).length > 0 || lines.some(({ cards }) => cards.length > (after.ending ? 0 : 1));
  return hasNews && (isDealt || after.ending) ? lines : null;
}

/**
 * @param {Sight} sight
 * @param {LogLine[]} lines
 */
export const account = (sight, lines) =>
  h(
    "ol.account",
    {},
    lines.map(({ text, cards }) =>
      h(
        "li",
        {},
        h("span", {}, prose(sight, text)),
        cards.length > 1 &&
          h(
            "span.shown",
            {},
            cards.map((id) => card(sight, { id }, "mini")),
          ),
      ),
    ),
  );

/**
 * Resolves once the player has seen enough.
 * @param {Sight} sight As it was before the deal ended, but with the new faces.
 * @param {Scene} after
 * @param {LogLine[]} lines
 */
export function showRecap(sight, after, lines) {
  const was = scoresOf(sight.layout, sight.scene);
  const rows = scoresOf(sight.layout, after).map(({ holder, score, name }, index) => {
    const who =
      holder === "game"
        ? sentence(name)
        : "seat" in holder
          ? seatTag(sight, holder.seat)
          : "team" in holder && seatTag(sight, holder.team, teamName(sight, holder.team));
    const gain = score - was[index].score;
    return h(
      "tr",
      {},
      h("th", {}, who),
      h("td", {}, gain !== 0 && signed(gain)),
      h("td", {}, h("b", {}, grouped(score))),
    );
  });
  // A card that everyone's hand may use lies alone in the middle.
  const common = sight.scene.zones
    .filter(
      ({ id, holder, in_sight: isSeen, count }) =>
        holder === "game" && isSeen && count === 1 && sight.layout.zones[id].layout !== "trick",
    )
    .filter(({ pieces: [piece] }) => !lines.some(({ cards }) => cards.includes(piece.id)))
    .map((zone) => h("p", {}, `${zoneTitle(sight, zone)}: ${nameOf(sight, zone.pieces[0])}`));
  const go = button("Continue", () => opened.close(), { class: "primary", autofocus: true });
  const opened = dialog(
    `End of round ${sight.scene.round}`,
    common,
    account(sight, lines),
    h("table.scores", {}, rows),
    h(".choices", {}, go),
  );
  opened.classList.add("recap");
  opened.scrollTop = 0;
  return new Promise((resolve) => opened.addEventListener("close", resolve));
}
