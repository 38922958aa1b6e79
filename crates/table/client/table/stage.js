// Arranging the whole table: who sits where, and what lies between them.

import { classes, groupBy, h, own } from "../dom.js";
import {
  grouped,
  isBlank,
  keyOf,
  pieceAt,
  prose,
  seatLook,
  seatName,
  seatOf,
  seatTag,
  spaced,
  teamName,
  trackerValue,
} from "../words.js";
import { card, coloursOf, faceOf, isBare } from "./card.js";
import { grid } from "./grid.js";
import { laneZones, lanes } from "./lanes.js";
import { marksOn } from "./marks.js";
import { hand, lyingOn, pile, row, trick } from "./zones.js";

/** A market of more cards than this is shown without their text. */
const MOST_IN_FULL = 7;
/** Past this many in the middle, cards that have only a name are drawn at their smallest. */
const MOST_IN_SMALL = 10;

/** @param {Sight} sight */
const sidesOf = ({ layout, seats }) => layout.teams ?? (layout.cooperative ? 1 : seats.length);

/**
 * The keys of a holder and, for a seat that is a team by itself, of its team: the two share one place at the table.
 * @param {Sight} sight
 * @param {Handle} holder
 */
function holderKeys(sight, holder) {
  const seat = seatOf(holder);
  return seat !== null && sidesOf(sight) === sight.seats.length
    ? [keyOf(holder), keyOf({ team: seat })]
    : [keyOf(holder)];
}

/**
 * The positions in the scene of one holder's zones, by how they are drawn.
 * @param {Sight} sight
 * @param {Handle} holder
 */
function zonesOf(sight, holder) {
  const [{ scene, layout }, keys] = [sight, holderKeys(sight, holder)];
  const inLanes = laneZones(sight);
  const indices = scene.zones.flatMap((zone, index) =>
    keys.includes(keyOf(zone.holder)) && !inLanes.includes(index) && lyingOn(sight, index) < 0 ? [index] : [],
  );
  const look = (/** @type {number} */ index) => layout.zones[scene.zones[index].id];
  const laidOut = (/** @type {string} */ name) =>
    indices.filter((index) => !look(index).grid && look(index).layout === name);
  const isWanted = (/** @type {number} */ index) =>
    scene.zones[index].count > 0 || look(index).main || look(index).tints_table || look(index).slots !== null;
  const hands = laidOut("hand");
  return {
    boards: groupBy(
      indices.filter((index) => look(index).grid && look(index).layout !== "hidden"),
      (index) => String(look(index).grid),
    ),
    hands: hands.filter((index) => index === hands[0] || isWanted(index)),
    piles: laidOut("pile"),
    rows: laidOut("row").filter(isWanted),
    tricks: laidOut("trick"),
  };
}

/** @param {TrackerLook} look */
const labelOf = ({ icon, name, is_secret: isSecret }) =>
  h(
    "span.label",
    {},
    icon && h("span.icon", {}, icon),
    spaced(name),
    isSecret && h("span.lock", { title: "Not everyone can read it" }, "🔒"),
  );

/**
 * @param {Sight} sight
 * @param {Handle} holder
 */
function trackers(sight, holder) {
  const keys = holderKeys(sight, holder);
  const readings = sight.scene.trackers.filter((reading) => keys.includes(keyOf(reading.holder)));
  const drawn = readings.flatMap(({ id, value, cards }) => {
    const look = own(sight.layout.trackers, id);
    if (
      !look ||
      look.style === "hidden" ||
      isBlank(value) ||
      (value === 0 && !look.important && !look.icon && look.full === 0)
    )
      return [];
    const attributes = { title: look.description, "data-tracker": id };
    const name = labelOf(look);
    if (look.style === "bar" && typeof value === "number") {
      const fraction = look.full ? Math.min(1, Math.max(0, value / look.full)) : 1;
      return [
        h(
          "span.tracker.bar",
          attributes,
          name,
          h("b", {}, grouped(value)),
          h("span.meter", { "--fraction": fraction }),
        ),
      ];
    }
    if (cards && holder === "game" && !look.points_at) {
      const faces = cards.map((one) => card(sight, { id: one }, "mini"));
      return [h("span.tracker.holding", attributes, name, h("span.lying", {}, faces))];
    }
    const words = value !== true && h("b", {}, trackerValue(sight, look, value));
    const colour = Array.isArray(value) ? own(look.values, value[0])?.colour : null;
    const flags = classes({ important: look.important, raised: value === true, tinted: colour });
    return [h("span.tracker", { ...attributes, class: flags, "--tint": colour }, name, words)];
  });
  // A secret that matters is seen to be there.
  const unread = Object.entries(sight.layout.trackers).flatMap(([id, look]) => {
    const isHere = look.is_secret && keys.some((key) => key.split(":")[0] === look.held_by);
    const matters = (look.important || look.icon) && look.style !== "hidden";
    if (!isHere || !matters || readings.some((reading) => reading.id === id)) return [];
    return [h("span.tracker.unread", { title: look.description, "data-tracker": id }, labelOf(look), h("b", {}, "?"))];
  });
  return drawn.length + unread.length > 0 && h("span.trackers", {}, drawn, unread);
}

/**
 * @param {Sight} sight
 * @param {number} seat
 */
function plate(sight, seat) {
  const { scene, layout, me } = sight;
  const { bot, present } = sight.seats[seat];
  const isPartner = me !== null && seat !== me && layout.teams !== null && seat % layout.teams === me % layout.teams;
  const notes = [
    seat === me && "you",
    isPartner && "partner",
    bot,
    !bot && !present && "away",
    scene.eliminated.includes(seat) && "out",
  ];
  const isAsked = scene.deciders.includes(seat);
  const flags = classes({ asked: isAsked, out: scene.eliminated.includes(seat) });
  return h(
    "button.plate",
    {
      class: flags,
      "data-keys": holderKeys(sight, { seat }).join(" "),
      "--seat": seatLook(layout, seat).colour,
      title: `Seat ${seat}`,
    },
    h("span.who", {}, seatTag(sight, seat), h("span.note", {}, notes.filter(Boolean).join(" · "))),
    isAsked && h("span.to-move", {}, "to move"),
    trackers(sight, { seat }),
    marksOn(sight, keyOf({ seat })).map((mark) => h("span.tracker", {}, mark)),
  );
}

/**
 * @param {Sight} sight
 * @param {number} seat
 * @param {"near" | "far" | "side"} edge
 */
function seatArea(sight, seat, edge) {
  const { boards, hands, piles, rows, tricks } = zonesOf(sight, { seat });
  const size = edge === "near" || sight.seats.length <= 2 ? "small" : "mini";
  const spread = [
    ...boards.map((layers) => grid(sight, layers)),
    ...[...rows, ...tricks].map((index) => row(sight, index, size)),
  ];
  const strip = h(
    ".strip",
    {},
    plate(sight, seat),
    hands.length > 0 &&
      h(
        ".hands",
        {},
        hands.map((index) => hand(sight, index, edge === "near")),
      ),
    piles.length > 0 &&
      h(
        ".piles",
        {},
        piles.map((index) => pile(sight, index)),
      ),
  );
  const parts = [strip, spread.length > 0 && h(".spread", {}, spread)];
  return h(
    `section.seat.${edge}`,
    { "aria-label": seatName(sight, seat), "data-seat": seat, "--side": seatLook(sight.layout, seat).colour },
    edge === "near" ? parts.reverse() : parts,
  );
}

/**
 * @param {Sight} sight
 * @param {number} team
 */
function teamArea(sight, team) {
  const { boards, hands, piles, rows, tricks } = zonesOf(sight, { team });
  const zones = [
    ...boards.map((layers) => grid(sight, layers)),
    ...[...hands, ...rows, ...tricks].map((index) => row(sight, index, "mini")),
    ...piles.map((index) => pile(sight, index)),
  ];
  const readings = trackers(sight, { team });
  const attributes = { "data-keys": keyOf({ team }), "--seat": seatLook(sight.layout, team).colour };
  const name = h("span.who", {}, seatTag(sight, team, teamName(sight, team)));
  return (readings || zones.length > 0) && h(".team", {}, h("button.plate", attributes, name, readings), zones);
}

/** @param {Sight} sight */
function waiting(sight) {
  const items = sight.scene.stack.map(({ text, card: handle }) => {
    const piece = handle && pieceAt(sight.scene, keyOf(handle));
    const source = piece && card(sight, { id: piece.acts_as ?? piece.id }, "mini");
    return h("li", { "data-about": handle && keyOf(handle) }, source, h("span", {}, prose(sight, text)));
  });
  return (
    items.length > 0 &&
    h(
      "section.stack",
      { "aria-label": "The stack" },
      h("span.caption", {}, "On the stack, next first"),
      h("ol", {}, items),
    )
  );
}

/**
 * @param {Sight} sight
 * @param {number} nearSeat
 */
function commons(sight, nearSeat) {
  const { boards, hands, piles, rows, tricks } = zonesOf(sight, "game");
  const isCrowded = rows.reduce((sum, index) => sum + sight.scene.zones[index].count, 0) > MOST_IN_SMALL;
  const sizeOf = (/** @type {number} */ index) => {
    const zone = sight.scene.zones[index];
    if (isCrowded && zone.in_sight && zone.pieces.every((piece) => isBare(faceOf(sight, piece)))) return "mini";
    const isFew = new Set(zone.pieces.map(({ id }) => id)).size <= MOST_IN_FULL;
    const isWordless =
      zone.count > 0 && zone.pieces.every((piece) => !faceOf(sight, piece).text && !faceOf(sight, piece).rank_and_suit);
    return isFew && !isWordless && boards.length === 0 && sight.layout.zones[zone.id].main ? "full" : "small";
  };
  const facts = trackers(sight, "game");
  // Once all is dealt, the trick has the middle to itself.
  const wanted = piles.filter((index) => tricks.length === 0 || sight.scene.zones[index].count > 0);
  return h(
    ".commons",
    {},
    facts && h(".facts", { "data-keys": "game" }, facts),
    h(
      ".centre",
      {},
      boards.map((layers) => grid(sight, layers)),
      laneZones(sight).length > 0 && lanes(sight, laneZones(sight)),
      tricks.map((index) => trick(sight, index, nearSeat)),
      [...rows, ...hands].map((index) => row(sight, index, sizeOf(index))),
      waiting(sight),
      wanted.length > 0 &&
        h(
          ".piles",
          {},
          wanted.map((index) => pile(sight, index)),
        ),
    ),
  );
}

/** The colour that a zone such as the weather lends the table. @param {Sight} sight */
export function ambience(sight) {
  const top = sight.scene.zones.find(
    (zone) => sight.layout.zones[zone.id].tints_table && zone.in_sight && zone.count > 0,
  )?.pieces[0];
  return top ? coloursOf(sight.layout, faceOf(sight, top))[0] : "transparent";
}

/** @param {Sight} sight */
export function stage(sight) {
  const { scene, layout, seats } = sight;
  const near = sight.me ?? 0;
  const others = seats.slice(1).map((_, offset) => (near + offset + 1) % seats.length);
  // Players who lay out no cards of their own are narrow enough to sit at the sides, clockwise from the left.
  const spreads = (/** @type {Spread} */ zone) =>
    seatOf(zone.holder) !== null && (layout.zones[zone.id].layout === "row" || layout.zones[zone.id].grid);
  const hasSides =
    others.length >= 2 &&
    !scene.zones.some(spreads) &&
    !Object.values(layout.zones).some((zone) => zone.grid || zone.by_card);
  const [left, right] = hasSides ? [others.shift(), others.pop()] : [];
  const teams = Array.from({ length: sidesOf(sight) < seats.length ? sidesOf(sight) : 0 }, (_, team) =>
    teamArea(sight, team),
  ).filter(Boolean);
  return h(
    ".stage",
    { class: classes({ "round-table": hasSides, crowded: seats.length > 2, "long-table": others.length > 1 }) },
    teams.length > 0 && h(".teams", {}, teams),
    left !== undefined && h(".left", {}, seatArea(sight, left, "side")),
    others.length > 0 &&
      h(
        ".across",
        {},
        others.map((seat) => seatArea(sight, seat, hasSides ? "side" : "far")),
      ),
    right !== undefined && h(".right", {}, seatArea(sight, right, "side")),
    commons(sight, near),
    seatArea(sight, near, "near"),
  );
}
