// Arrows over the table: from an attacker or a blocker, and from an effect on the stack to its targets.

import { all, own } from "../dom.js";
import { keyOf, pieceAt } from "../words.js";

const SVG = "http://www.w3.org/2000/svg";
const MOST_ARROWS = 60;

/**
 * Each arrow of a tracker, as the keys of its two ends.
 * @param {Sight} sight
 * @returns {[string, string][]}
 */
function trackerArrows({ scene, layout, seats }) {
  const sides = layout.teams ?? seats.length;
  const heldBy = (/** @type {string} */ id) => scene.links.filter(({ tracker }) => tracker === id);
  const cards = scene.zones.flatMap((zone, index) =>
    zone.pieces.map((piece, position) => ({ piece, key: keyOf({ card: [index, position] }) })),
  );
  /** The cards that a tracker holds or is true of. */
  const marked = (/** @type {string} */ id) => [
    ...heldBy(id).map(({ held }) => keyOf(held)),
    ...cards.filter(({ piece }) => own(piece.changed, id) === true).map(({ key }) => key),
  ];
  const opponents = (/** @type {string} */ key) => {
    const owner = pieceAt(scene, key)?.owner ?? scene.active;
    return seats.flatMap((_, seat) => (seat % sides === owner % sides ? [] : keyOf({ seat })));
  };
  return Object.entries(layout.trackers).flatMap(([id, { points_at: aim, style }]) => {
    /** @type {(from: string, to: string) => [string, string]} */
    const arrow = (from, to) => [from, to];
    if (aim)
      return marked(id).flatMap((from) =>
        (aim === "opponent" ? opponents(from) : marked(aim)).map((to) => arrow(from, to)),
      );
    const ofCards = heldBy(id).map(({ holder, held }) => arrow(keyOf(holder), keyOf(held)));
    return style === "hidden" ? [] : ofCards.filter(([from]) => from.startsWith("card"));
  });
}

/**
 * The point at which a line from a box's middle towards another point leaves the box.
 * @param {DOMRect} box
 * @param {DOMRect} towards
 * @param {number} share How much of the way to the edge to go.
 */
function edge(box, towards, share) {
  const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
  const [dx, dy] = [towards.x + towards.width / 2 - x, towards.y + towards.height / 2 - y];
  const scale = share / Math.max(Math.abs(dx) / (box.width / 2), Math.abs(dy) / (box.height / 2), 1);
  return [x + dx * scale, y + dy * scale];
}

/**
 * @param {HTMLElement} felt
 * @param {Sight} sight
 */
export function drawArrows(felt, sight) {
  felt.querySelector(".arrows")?.remove();
  const find = (/** @type {string} */ key) => {
    const found = all(felt, `[data-keys~="${key}"]`);
    return found.find((element) => !element.matches(".floor")) ?? found[0];
  };
  const pending = all(felt, ".stack li");
  const pairs = [
    ...trackerArrows(sight).map(([from, to]) => ({
      from: find(from),
      to: find(to),
      kind: to.startsWith("card") ? "link" : "attack",
    })),
    ...sight.scene.stack.flatMap(({ targets }, index) =>
      targets.map((to) => ({ from: pending[index], to: find(keyOf(to)), kind: "spell" })),
    ),
  ].filter(({ from, to }) => from && to && from !== to);
  if (pairs.length === 0) return;

  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("class", "arrows");
  svg.setAttribute("aria-hidden", "true");
  felt.append(svg);
  const origin = svg.getBoundingClientRect();
  for (const { from, to, kind } of pairs.slice(0, MOST_ARROWS)) {
    const [start, end] = [from.getBoundingClientRect(), to.getBoundingClientRect()];
    const [[x, y], [toX, toY]] = [edge(start, end, 0.8), edge(end, start, 0.9)];
    const neck = Math.max(0, Math.hypot(toX - x, toY - y) - 18);
    const path = document.createElementNS(SVG, "path");
    path.setAttribute("class", kind);
    path.setAttribute("d", `M0 -2L${neck} -4v-7l18 11l-18 11v-7L0 2Z`);
    path.setAttribute(
      "transform",
      `translate(${x - origin.x} ${y - origin.y}) rotate(${(Math.atan2(toY - y, toX - x) * 180) / Math.PI})`,
    );
    svg.append(path);
  }
}
