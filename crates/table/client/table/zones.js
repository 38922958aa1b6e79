// Drawing the zones that are no grid.

import { classes, groupBy, h } from "../dom.js";
import { counted, grouped, keyOf, seatOf, seatTag, sentence, spaced, zoneTitle } from "../words.js";
import { card, cardBack, faceOf, fieldOf, isPlayingCard } from "./card.js";

/** Past this many cards, identical ones lie on each other. */
const MOST_APART = { row: 7, hand: 10 };
const MOST_BACKS = 13;
const MOST_SLOTS = 24;

/** @typedef {{ piece: Piece, key: string }} Placed */

/**
 * @param {Sight} sight
 * @param {number} index
 * @returns {Placed[]}
 */
export const placed = (sight, index) =>
  sight.scene.zones[index].pieces.map((piece, position) => ({ piece, key: keyOf({ card: [index, position] }) }));

/** @param {Placed[]} cards */
export const stacked = (cards) => groupBy(cards, ({ piece }) => JSON.stringify(piece));

/**
 * @param {Sight} sight
 * @param {Placed[]} copies
 * @param {import("./card.js").Size} size
 * @param {boolean} [showOwner]
 */
export function stack(sight, copies, size, showOwner = false) {
  return card(sight, copies[0].piece, size, { keys: copies.map(({ key }) => key), copies: copies.length, showOwner });
}

/**
 * @param {Sight} sight
 * @param {number} index
 * @param {string} flags
 * @param {...(import("../dom.js").Child | import("../dom.js").Child[])} children
 */
export function frame(sight, index, flags, ...children) {
  const zone = sight.scene.zones[index];
  const label = `${zoneTitle(sight, zone)}, ${counted(zone.count, "card")}`;
  return h(
    "section.zone",
    { class: flags, "aria-label": label, "data-zone": index, "data-zone-id": zone.id },
    ...children,
  );
}

/**
 * @param {Sight} sight
 * @param {Spread} zone
 */
export function caption(sight, zone) {
  const { name, description } = sight.layout.zones[zone.id];
  return h("span.caption", { title: description }, sentence(spaced(name)));
}

/**
 * @param {Sight} sight
 * @param {number} index
 */
export function pile(sight, index) {
  const zone = sight.scene.zones[index];
  const { slots } = sight.layout.zones[zone.id];
  if (slots !== null && slots <= MOST_SLOTS) return row(sight, index, "small");
  const cards = placed(sight, index);
  const isAllOne = zone.in_sight && stacked(cards).length === 1;
  const top = zone.in_sight || cards[0]?.piece.depth === 0 ? cards[0] : undefined;
  // A pile of one kind of card is most often there to be taken from, so it is shown large enough to read.
  const size = isAllOne && zone.holder === "game" && zone.count > 1 ? "small" : "mini";
  const face = top ? card(sight, top.piece, size, { keys: [top.key] }) : zone.count > 0 && cardBack(sight.layout, size);
  const label = `${zoneTitle(sight, zone)}, ${counted(zone.count, "card")}`;
  const count =
    cards.length > 0
      ? h("button.count", { "data-browse": index, "aria-label": `Look through: ${label}` }, zone.count)
      : h("span.count", {}, zone.count);
  return frame(
    sight,
    index,
    classes({ pile: true, deep: zone.count > 1 }),
    h(".cards", {}, face || h("span.card.mini.vacant"), zone.count > 0 && count),
    caption(sight, zone),
    clueList(zone.unseen?.find(({ depth }) => depth === 0)?.clues.map((clue) => `top: ${clue}`) ?? []),
  );
}

/**
 * What the viewer has been told of a card. What it is stands out from what it is not.
 * @param {string[]} clues
 */
export const clueList = (clues) =>
  clues.length > 0 &&
  h(
    "span.clues",
    {},
    clues.map((clue) => h("span", { class: /(^| )not /.test(clue) && "denial" }, clue)),
  );

/**
 * @param {Sight} sight
 * @param {Placed[]} copies
 * @param {import("./card.js").Size} size
 */
function remembered(sight, copies, size) {
  const element = stack(sight, copies, size);
  element.classList.add("remembered");
  return element;
}

/**
 * The cards that the viewer cannot see: their backs, with any clues, and then those that are remembered.
 * @param {Sight} sight
 * @param {number} index
 * @param {import("./card.js").Size} size
 */
function concealed(sight, index, size) {
  const zone = sight.scene.zones[index];
  const known = stacked(placed(sight, index)).map((copies) => remembered(sight, copies, size));
  const told = (zone.unseen ?? []).map(({ slot, clues }) =>
    spot(sight.layout.zones[zone.id], [cardBack(sight.layout, size)], slot, clues),
  );
  const blank = Math.min(zone.count - zone.pieces.length - told.length, MOST_BACKS);
  return [...Array.from({ length: blank }, () => cardBack(sight.layout, size)), ...told, ...known];
}

/**
 * Cards, over the name of their slot and their clues.
 * @param {ZoneLook} look
 * @param {HTMLElement[]} cards
 * @param {number | null} slot
 * @param {string[]} clues
 * @param {HTMLElement | null} [total]
 */
const spot = (look, cards, slot, clues, total = null) =>
  h(
    ".spot",
    { "data-slot": slot },
    h(".lying", {}, cards),
    total,
    slot !== null && h("span.caption", {}, sentence(look.slot_names[slot] ?? `slot ${slot}`)),
    clueList(clues),
  );

/**
 * The sum of the field that the zone's hint names.
 * @param {Sight} sight
 * @param {Spread} zone
 * @param {Piece[]} pieces
 */
function totalOf(sight, zone, pieces) {
  const { total: field } = sight.layout.zones[zone.id];
  if (!field || !zone.in_sight) return null;
  const sum = pieces.reduce((sum, piece) => sum + (Number(fieldOf(sight, piece, field)) || 0), 0);
  return h("b.total", { title: `Total ${spaced(field)}` }, grouped(sum));
}

/**
 * The position of the zone that a zone is drawn under, or -1.
 * @param {Sight} sight
 * @param {number} index
 */
export function lyingOn({ scene, layout }, index) {
  const { id, holder } = scene.zones[index];
  const { under, slots } = layout.zones[id];
  const fits = (/** @type {Spread} */ zone) =>
    zone.id === under &&
    keyOf(zone.holder) === keyOf(holder) &&
    layout.zones[zone.id].slots === slots &&
    !layout.zones[zone.id].under;
  return under !== null && slots !== null && slots <= MOST_SLOTS ? scene.zones.findIndex(fits) : -1;
}

/**
 * Each slot of a zone in its place, or null if it has none or too many. Moves and the log name slots by number.
 * @param {Sight} sight
 * @param {number} index
 * @param {import("./card.js").Size} size
 * @param {boolean} [showOwner]
 */
export function slotted(sight, index, size, showOwner) {
  const zone = sight.scene.zones[index];
  const { slots, layout, newest_first: isTopFirst } = sight.layout.zones[zone.id];
  if (slots === null || slots > MOST_SLOTS) return null;
  const beneath = sight.scene.zones.findIndex((_, other) => lyingOn(sight, other) === index);
  /** @param {number} slot */
  const bedOf = (slot) => [
    ...(sight.scene.zones[beneath].unseen ?? [])
      .filter((one) => one.slot === slot)
      .slice(0, MOST_BACKS)
      .map(() => cardBack(sight.layout, size)),
    ...placed(sight, beneath)
      .filter(({ piece }) => piece.slot === slot)
      .map((one) => (sight.scene.zones[beneath].in_sight ? stack : remembered)(sight, [one], size)),
  ];
  return Array.from({ length: slots }, (_, slot) => {
    const lying = placed(sight, index).filter(({ piece }) => piece.slot === slot);
    // Playing cards make a column, in which order matters and the top card lies lowest.
    const isColumn = zone.in_sight && lying.every(({ piece }) => isPlayingCard(faceOf(sight, piece), piece));
    const inOrder = (isTopFirst ? lying.toReversed() : lying).map((one) => [one]);
    const known = layout === "pile" ? stacked(lying.slice(0, 1)) : isColumn ? inOrder : stacked(lying);
    const unseen = (zone.unseen ?? []).filter((one) => one.slot === slot);
    const cards = [
      ...(beneath < 0 ? [] : bedOf(slot)),
      ...known.map((copies) =>
        zone.in_sight ? stack(sight, copies, size, showOwner) : remembered(sight, copies, size),
      ),
      ...unseen.slice(0, MOST_BACKS).map(() => cardBack(sight.layout, size)),
    ];
    const clues = unseen.flatMap((one) => one.clues);
    return spot(
      sight.layout.zones[zone.id],
      cards.length > 0 ? cards : [h(`span.card.vacant.${size}`)],
      slot,
      clues,
      totalOf(
        sight,
        zone,
        lying.map(({ piece }) => piece),
      ),
    );
  });
}

/**
 * The cards of a row or a hand, in the order in which they lie, with copies together where there are many.
 * @param {Sight} sight
 * @param {number} index
 * @param {number} mostApart
 */
function arranged(sight, index, mostApart) {
  const look = sight.layout.zones[sight.scene.zones[index].id];
  let cards = placed(sight, index);
  if (look.newest_first) cards.reverse();
  const value = (/** @type {Placed} */ { piece }, /** @type {string} */ field) => fieldOf(sight, piece, field);
  if (look.by_card)
    cards.sort((a, b) => Number(value(a, "cost")) - Number(value(b, "cost")) || a.piece.id.localeCompare(b.piece.id));
  const field = look.group_by ?? (look.main && cards.length > MOST_APART.row && !look.by_card ? "type" : null);
  if (field)
    cards = groupBy(cards, (one) => String(value(one, field)))
      .sort((a, b) => String(value(a[0], field)).localeCompare(String(value(b[0], field))))
      .flat();
  return look.by_card || cards.length > mostApart ? stacked(cards) : cards.map((one) => [one]);
}

/**
 * @param {Sight} sight
 * @param {number} index
 * @param {boolean} isNear Whether it is at the viewer's edge of the table.
 */
export function hand(sight, index, isNear) {
  const zone = sight.scene.zones[index];
  if (sight.layout.zones[zone.id].slots !== null) return row(sight, index, isNear ? "full" : "mini");
  const size = !zone.in_sight ? "mini" : isNear ? "full" : "mini";
  const cards = zone.in_sight
    ? arranged(sight, index, MOST_APART.hand).map((copies) => stack(sight, copies, size))
    : concealed(sight, index, size);
  const count = size === "mini" && zone.count > 0 && h("span.count", {}, zone.count);
  const isHand = zone.id === "hand";
  return frame(
    sight,
    index,
    classes({
      hand: true,
      open: size === "full",
      "laid-out": zone.in_sight && !isNear && zone.count > 0,
      wordless: zone.pieces.every((piece) => !faceOf(sight, piece).text),
      told: zone.unseen !== undefined,
    }),
    h(
      ".cards",
      { "--count": cards.length },
      cards.map((one) => h(".place", {}, one)),
      count,
    ),
    !isHand && caption(sight, zone),
  );
}

/**
 * @param {Sight} sight
 * @param {number} index
 * @param {import("./card.js").Size} size
 */
export function row(sight, index, size) {
  const zone = sight.scene.zones[index];
  const look = sight.layout.zones[zone.id];
  const owners = new Set(zone.pieces.map((piece) => piece.owner));
  const isPlain = zone.pieces.every((piece) => faceOf(sight, piece).rank_and_suit);
  // A playing card in the middle is nobody's, whoever held it last.
  const isAnyones = look.by_card || sight.layout.cooperative || isPlain;
  const showOwner = zone.holder === "game" ? !isAnyones : owners.size > 1;
  const backSize = size === "full" ? "small" : size;
  const slots = slotted(sight, index, zone.in_sight ? size : backSize, showOwner);
  const cards =
    slots ??
    (zone.in_sight
      ? arranged(sight, index, MOST_APART.row).map((copies) => stack(sight, copies, size, showOwner))
      : concealed(sight, index, backSize));
  const flags = classes({
    row: true,
    main: look.main,
    empty: cards.length === 0,
    supply: look.by_card,
    columns: sight.scene.zones.some((_, other) => lyingOn(sight, other) === index),
    overlapping: (isPlain || !zone.in_sight) && !slots && zone.unseen === undefined,
  });
  const count = !zone.in_sight && zone.count > MOST_BACKS && h("span.count", {}, zone.count);
  return frame(
    sight,
    index,
    flags,
    h(
      ".cards",
      { "--slots": look.slots },
      cards.map((one) => h(".place", {}, one)),
      count,
    ),
    !slots && totalOf(sight, zone, zone.pieces),
    caption(sight, zone),
  );
}

/**
 * @param {Sight} sight
 * @param {number} index
 * @param {number} nearSeat
 */
export function trick(sight, index, nearSeat) {
  const zone = sight.scene.zones[index];
  if (!zone.in_sight) return row(sight, index, "small");
  const bySeat = groupBy(placed(sight, index), ({ piece }) => String(piece.owner));
  const cards = bySeat.map((played) => {
    const owner = played[0].piece.owner ?? seatOf(zone.holder);
    const angle = (2 * Math.PI * ((owner ?? 0) - nearSeat)) / sight.seats.length;
    const [x, y] = owner === null ? [0, 0] : [-Math.sin(angle), Math.cos(angle)];
    const faces = played.map((one) => stack(sight, [one], "small"));
    return h(
      ".played",
      { "--x": x.toFixed(3), "--y": y.toFixed(3) },
      h(".fan", {}, faces),
      owner !== null && seatTag(sight, owner),
    );
  });
  return frame(
    sight,
    index,
    classes({ trick: true, wide: sight.seats.length > 4 }),
    h(".cards", {}, cards),
    zone.count === 0 && caption(sight, zone),
  );
}
