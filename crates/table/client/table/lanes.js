// Lanes: the slots of two players' rows, lined up on either side of a shared row with as many.

import { h } from "../dom.js";
import { seatLook, seatOf } from "../words.js";
import { faceOf } from "./card.js";
import { caption, frame, slotted } from "./zones.js";

const MOST_LANES = 8;

/**
 * The positions in the scene of the zones that make lanes, from the far edge to the near, or none.
 * @param {Sight} sight
 */
export function laneZones({ scene, layout, seats, me }) {
  const rows = scene.zones.flatMap(({ id, holder }, index) => {
    const { slots, layout: kind } = layout.zones[id];
    return slots !== null && slots <= MOST_LANES && kind === "row" ? [{ index, slots, holder }] : [];
  });
  const lanes = rows.find(
    ({ holder, slots }) => holder === "game" && rows.some((row) => seatOf(row.holder) !== null && row.slots === slots),
  );
  if (!lanes || seats.length !== 2) return [];
  const near = me ?? 0;
  // What both players see lies next to the middle.
  const isOpen = (/** @type {number} */ index) =>
    scene.zones.every((zone) => zone.id !== scene.zones[index].id || zone.in_sight);
  const of = (/** @type {number} */ seat) =>
    rows
      .filter(({ holder, slots }) => seatOf(holder) === seat && slots === lanes.slots)
      .map(({ index }) => index)
      .sort((a, b) => Number(isOpen(b)) - Number(isOpen(a)));
  return [...of(1 - near).reverse(), lanes.index, ...of(near)];
}

/**
 * @param {Sight} sight
 * @param {number[]} zones
 */
export function lanes(sight, zones) {
  const rows = zones.map((index) => {
    const zone = sight.scene.zones[index];
    const [seat, look] = [seatOf(zone.holder), sight.layout.zones[zone.id]];
    const isOpen = sight.scene.zones.every((other) => other.id !== zone.id || other.in_sight);
    if (zone.count === 0 && !isOpen) return null;
    // A place's text says how its lane is played.
    const size = seat === null && zone.pieces.some((piece) => faceOf(sight, piece).text) ? "full" : "small";
    const row = frame(
      sight,
      index,
      "lane-row",
      caption(sight, zone),
      h(".cards", { "--lanes": look.slots }, slotted(sight, index, size)),
    );
    if (seat !== null) row.style.setProperty("--side", seatLook(sight.layout, seat).colour);
    return row;
  });
  return h(".lanes", {}, rows);
}
