// Showing what moved between two drawings of the table.

import { all, h } from "../dom.js";
import { change, keyOf, keysOf } from "../words.js";
import { card, cardBack } from "./card.js";

const FLIGHT = 380;
const STAGGER = 45;
const MOST_FLIGHTS = 24;
const EASING = "cubic-bezier(.2,.8,.3,1)";

const isStill = () => matchMedia("(prefers-reduced-motion: reduce)").matches || document.hidden;

/**
 * Where each card is, under a name that stays the same for as long as it does not move to another zone or cell.
 * @param {HTMLElement} felt
 */
export function survey(felt) {
  /** @type {Map<string, number>} */
  const seen = new Map();
  const cards = all(felt, ".card[data-keys]").map((element) => {
    const zone = Number(/** @type {HTMLElement | null} */ (element.closest("[data-zone]"))?.dataset.zone);
    const place = `${zone} ${element.dataset.id} ${element.closest(".cell")?.querySelector(".coordinates")?.textContent ?? ""}`;
    seen.set(place, (seen.get(place) ?? 0) + 1);
    return { element, zone, name: `${place} ${seen.get(place)}`, box: element.getBoundingClientRect() };
  });
  /** @type {Map<string, DOMRect>} */
  const boxes = new Map();
  for (const element of all(felt, "[data-keys]:not(.floor)").concat(all(felt, ".floor"))) {
    for (const key of keysOf(element)) if (!boxes.has(key)) boxes.set(key, element.getBoundingClientRect());
  }
  for (const element of all(felt, "[data-zone]").reverse()) {
    boxes.set(
      `zone:${element.dataset.zone}`,
      (element.querySelector(":scope > .cards") ?? element).getBoundingClientRect(),
    );
  }
  return { cards, boxes };
}

/** @typedef {ReturnType<typeof survey>} Survey */

/** @param {DOMRect} box */
const middle = (box) => [box.x + box.width / 2, box.y + box.height / 2];

/**
 * The move that takes the middle of one box to, or part of the way to, that of another.
 * @param {DOMRect} from
 * @param {DOMRect} to
 */
function offset(from, to, share = 1) {
  const [[x, y], [toX, toY]] = [middle(from), middle(to)];
  return `${(toX - x) * share}px ${(toY - y) * share}px`;
}

/**
 * Plays an element over the table, and then removes it.
 * @param {HTMLElement} layer
 * @param {HTMLElement} content
 * @param {DOMRect} box
 * @param {Keyframe[]} frames
 * @param {KeyframeAnimationOptions} timing
 */
function overlay(layer, content, box, frames, timing) {
  const [x, y] = middle(box);
  const element = h(".ghost", { "--left": `${x}px`, "--top": `${y}px` }, content);
  layer.append(element);
  const remove = () => element.remove();
  element.animate(frames, { fill: "both", ...timing }).finished.then(remove, remove);
}

/**
 * @param {{ felt: HTMLElement, layer: HTMLElement, sight: Sight, before: Survey, motions: Motion[] }} what
 */
export function animate({ felt, layer, sight, before, motions }) {
  const after = survey(felt);
  floatNumbers(layer, sight, before, after, motions);
  if (isStill()) return;

  const old = new Map(before.cards.map((one) => [one.name, one.box]));
  const arrivals = after.cards.filter(({ name }) => !old.has(name));
  for (const { element, name, box } of after.cards) {
    const was = old.get(name);
    if (was && Math.hypot(was.x - box.x, was.y - box.y) > 2)
      element.animate({ translate: [offset(box, was), "0 0"] }, { duration: FLIGHT, easing: EASING });
  }
  const moves = motions.filter((motion) => motion.kind === "moved");
  // Of a whole deal, only the last cards fly.
  for (const [number, { id, card: handle, from, to }] of moves.slice(-MOST_FLIGHTS).entries()) {
    const left = before.cards.find((one) => one.zone === from && one.element.dataset.id === id);
    const start = (handle && before.boxes.get(keyOf(handle))) ?? left?.box ?? before.boxes.get(`zone:${from}`);
    const timing = { duration: FLIGHT, delay: number * STAGGER, easing: EASING };
    const position = arrivals.findIndex((one) => one.zone === to && one.element.dataset.id === id);
    if (position >= 0) {
      const [{ element, box }] = arrivals.splice(position, 1);
      const first = start ? { translate: offset(box, start), opacity: handle ? 1 : 0 } : { scale: 0.3, opacity: 0 };
      element.animate(
        [
          { ...first, zIndex: 20 },
          { opacity: 1, offset: 0.2 },
          { translate: "0 0", scale: 1, opacity: 1, zIndex: 20 },
        ],
        { ...timing, fill: "backwards" },
      );
    } else if (start && from !== to) {
      const end = after.boxes.get(`zone:${to}`) ?? start;
      const ghost = id === null ? cardBack(sight.layout, "mini") : card(sight, { id }, "small");
      overlay(
        layer,
        ghost,
        start,
        [
          { opacity: 0 },
          { opacity: 1, offset: 0.05 },
          { opacity: 1, offset: 0.8 },
          { translate: offset(start, end), scale: 0.7, opacity: 0 },
        ],
        timing,
      );
    }
  }
  strike(sight, before, after, motions);
}

/**
 * Whatever loses life shakes, and a card that was picked and stayed where it is lunges at it.
 * @param {Sight} sight
 * @param {Survey} before
 * @param {Survey} after
 * @param {Motion[]} motions
 */
function strike(sight, before, after, motions) {
  const now = (/** @type {string} */ key) => {
    const name = before.cards.find(({ element }) => keysOf(element).includes(key))?.name;
    return after.cards.find((one) => one.name === name);
  };
  const hurts = (/** @type {ReturnType<typeof change>} */ { gain, isVital }) => isVital && gain < 0;
  const hurt = motions.flatMap((motion) =>
    motion.kind === "added" && hurts(change(sight.layout, motion)) ? [keyOf(motion.holder)] : [],
  );
  for (const key of hurt) {
    const element = now(key)?.element ?? document.querySelector(`.plate[data-keys~="${key}"]`);
    element?.animate(
      { translate: ["0", "-.4em", ".4em", "-.2em", "0"], filter: ["none", "brightness(1.8)", "none"] },
      { duration: 350, delay: 150 },
    );
  }
  const actor = motions.flatMap((motion) =>
    motion.kind === "named" && !hurt.includes(keyOf(motion.card)) ? (now(keyOf(motion.card)) ?? []) : [],
  )[0];
  const target = before.boxes.get(hurt[0]);
  if (actor && target)
    actor.element.animate(
      { translate: ["0 0", offset(actor.box, target, 0.45), "0 0"], zIndex: [20, 20] },
      { duration: FLIGHT, easing: "ease-in-out" },
    );
}

/**
 * @param {HTMLElement} layer
 * @param {Sight} sight
 * @param {Survey} before
 * @param {Survey} after
 * @param {Motion[]} motions
 */
function floatNumbers(layer, sight, before, after, motions) {
  /** @type {Map<string, number>} */
  const queued = new Map();
  for (const motion of motions.filter((one) => one.kind === "added").slice(0, MOST_FLIGHTS)) {
    // A payment from a shared tracker names the payer.
    const isShared = sight.scene.trackers.some(({ id, holder }) => id === motion.tracker && holder === "game");
    const key = isShared ? "game" : keyOf(motion.holder);
    const box = key.startsWith("card") ? before.boxes.get(key) : after.boxes.get(key);
    if (!box || motion.amount === 0 || document.hidden) continue;
    const { gain, text, isVital } = change(sight.layout, motion);
    const place = queued.get(key) ?? 0;
    queued.set(key, place + 1);
    // Numbers from an earlier move would lie under this one.
    if (place === 0) all(layer, `.float[data-holder="${key}"]`).forEach((old) => old.remove());
    const frames = [
      { opacity: 0, translate: "0 0" },
      { opacity: 1, offset: 0.12 },
      { opacity: 1, offset: 0.75 },
      { opacity: 0, translate: isStill() ? "0 0" : "0 -2.2em" },
    ];
    overlay(
      layer,
      h(`span.float.${gain > 0 ? "gain" : "loss"}`, { class: isVital && "vital", "data-holder": key }, text),
      box,
      frames,
      {
        duration: 1300,
        delay: 120 + place * 450,
      },
    );
  }
}

/**
 * The engine runs on to the next decision, so the card that completes a trick is gone before anyone is shown it.
 * This makes the scene that was passed over: the one just before an open zone that has gained a card is cleared.
 * @param {Sight} sight The scene from before the motions.
 * @param {Motion[]} motions
 */
export function passingScene({ scene, layout }, motions) {
  const isOpen = (/** @type {number | null} */ index) => {
    const zone = index === null ? undefined : scene.zones[index];
    return zone?.in_sight && !layout.zones[zone.id].grid && ["row", "trick"].includes(layout.zones[zone.id].layout);
  };
  const arrivals = new Set();
  const cut = motions.findIndex((motion) => {
    if (motion.kind !== "moved" || motion.from === motion.to) return false;
    if (isOpen(motion.to)) arrivals.add(`${motion.to} ${motion.id}`);
    return arrivals.has(`${motion.from} ${motion.id}`);
  });
  if (cut < 0) return null;
  // The cards that were there already leave first.
  const cleared = /** @type {Moved} */ (motions[cut]).from;
  const entry = motions.findIndex((motion) => motion.kind === "moved" && motion.to === cleared);
  const end = motions.findIndex((motion, index) => index > entry && motion.kind === "moved" && motion.from === cleared);
  const passing = structuredClone(scene);
  for (const motion of motions.slice(0, end)) {
    if (motion.kind !== "moved") continue;
    const [from, to] = [motion.from, motion.to].map((index) => (index === null ? undefined : passing.zones[index]));
    if (to && layout.zones[to.id].grid) return null;
    const position = from?.pieces.findIndex((piece) => piece.id === motion.id) ?? -1;
    const [piece] = position >= 0 && from ? from.pieces.splice(position, 1) : [];
    if (from) from.count = Math.max(from.pieces.length, from.count - 1);
    if (to) to.count += 1;
    if (to?.in_sight && motion.id !== null) {
      const arrived = { id: motion.id, owner: piece?.owner ?? motion.owner ?? undefined };
      to.pieces.splice(layout.zones[to.id].newest_first ? 0 : to.pieces.length, 0, arrived);
    }
  }
  // The later motions' handles do not fit this scene.
  const rest = motions
    .slice(end)
    .filter((motion) => motion.kind !== "added" || !keyOf(motion.holder).startsWith("card"));
  return {
    scene: { ...passing, deciders: [], links: [], lasting: [] },
    first: motions.slice(0, end),
    rest: rest.map((motion) => (motion.kind === "moved" ? { ...motion, card: null } : motion)),
    isShared: cleared !== null && scene.zones[cleared].holder === "game",
  };
}
