// Drawing a board: zones that lie over the same cells. The first holds the pieces, and the others lie under them.

import { classes, groupBy, h, own } from "../dom.js";
import { keyOf, seatLook, seatName, seatOf, shown, spaced } from "../words.js";
import { card, cardBack } from "./card.js";
import { clueList, placed } from "./zones.js";

/**
 * The seat whose base is nearest to a cell, if just one is.
 * @param {{ cell: number[], seat: number }[]} bases
 * @param {number} x
 * @param {number} y
 */
function territory(bases, x, y) {
  const distance = (/** @type {{ cell: number[] }} */ { cell }) => Math.abs(cell[0] - x) + Math.abs(cell[1] - y);
  const least = Math.min(...bases.map(distance));
  const seats = new Set(bases.filter((base) => distance(base) === least).map(({ seat }) => seat));
  return seats.size === 1 ? [...seats][0] : null;
}

/**
 * @param {Sight} sight
 * @param {number[]} layers The positions of the zones in the scene.
 */
export function grid(sight, layers) {
  const { layout, scene } = sight;
  const [width, height] = layout.zones[scene.zones[layers[0]].id].grid ?? [1, 1];
  const marks = scene.trackers.flatMap(({ id, holder, value }) => {
    const look = own(layout.trackers, id);
    return holder !== "game" && "cell" in holder && look && look.style !== "hidden"
      ? [{ cell: holder.cell, look, value }]
      : [];
  });
  const bases = marks.flatMap(({ cell, look, value }) => {
    const seat = seatOf(value);
    return look.style === "base" && seat !== null ? [{ cell, seat }] : [];
  });
  const byCell = layers.map(
    (index) =>
      new Map(
        groupBy(placed(sight, index), ({ piece }) => String(piece.cell)).map((cards) => [
          String(cards[0].piece.cell),
          cards,
        ]),
      ),
  );

  const cell = (/** @type {number} */ x, /** @type {number} */ y) => {
    const name = `${x},${y}`;
    const here = marks.filter((mark) => String(mark.cell) === name);
    const [base, side] = [bases.find((one) => String(one.cell) === name), territory(bases, x, y)];
    const words = here.map(({ look, value }) => {
      const seat = seatOf(value);
      return seat === null
        ? `${spaced(look.name)} ${value === true ? "" : shown(sight, value, look.values_of)}`
        : `${seatName(sight, seat)}'s ${spaced(look.name)}`;
    });
    const floor = h(
      "button.floor",
      {
        "data-keys": [keyOf({ cell: [x, y] }), ...(base ? [keyOf({ seat: base.seat })] : [])].join(" "),
        "aria-label": [`Cell ${name}`, ...words].join(", "),
      },
      h("span.coordinates", {}, name),
      here.map(({ look }, position) => h("span.cell-mark", {}, h("span.glyph", {}, look.icon ?? "⚑"), words[position])),
    );
    const cards = byCell.flatMap((layer, depth) => {
      const lying = layer.get(name) ?? [];
      if (lying.length === 0) {
        const unseen = scene.zones[layers[depth]].unseen?.find((one) => String(one.cell) === name);
        if (!unseen) return [];
        return [h(".face-down", {}, cardBack(layout, depth === 0 ? "unit" : "tile"), clueList(unseen.clues))];
      }
      const element = card(sight, lying[0].piece, depth === 0 ? "unit" : "tile", {
        keys: lying.map(({ key }) => key),
        copies: lying.length,
        showOwner: depth === 0,
      });
      return [h(".layer", { "data-zone": layers[depth] }, element)];
    });
    const flags = classes({
      base,
      odd: (x + y) % 2,
      claimed: side !== null,
      occupied: byCell[0].has(name),
      covered: cards.length > 0,
    });
    return h(
      ".cell",
      { class: flags, "--side": side === null ? null : seatLook(layout, side).colour },
      floor,
      cards.reverse(),
    );
  };
  const cells = Array.from({ length: width * height }, (_, number) => cell(number % width, Math.floor(number / width)));
  const unseen = layers.map((index) => scene.zones[index]).filter((zone) => zone.count > zone.pieces.length);
  const notes = unseen.map((zone) =>
    h("span.caption", {}, `${layout.zones[zone.id].name}: ${zone.count - zone.pieces.length} face down`),
  );
  const label = layout.zones[scene.zones[layers[0]].id].name;
  return h(
    "section.board",
    { "aria-label": label, "data-zone": layers[0], "--columns": width },
    h(".cells", {}, cells),
    notes,
  );
}
