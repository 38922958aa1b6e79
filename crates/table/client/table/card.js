// Drawing one card.

import { classes, h, own } from "../dom.js";
import { grouped, isBlank, seatLook, seatName, sentence, shown, spaced, symbolLook, trackerValue } from "../words.js";
import { manaColour, withMana } from "./mana.js";
import { colourFor, sigil } from "./sigil.js";

/** A value with more characters than this shows only when the card is read. */
const LONGEST_STAT = 14;
/** A face that names more fields than this leaves out those that are 0, and packs the rest. */
const MOST_FIXED_STATS = 6;
const RANK_NAMES = { A: "Ace", J: "Jack", Q: "Queen", K: "King" };

/**
 * "paper" has all that there is to read, "full" has its rules text, "small" and "mini" leave more and more out, and "unit" and "tile" fill a cell.
 * @typedef {"paper" | "full" | "small" | "mini" | "unit" | "tile"} Size
 * @typedef {{ id: string, name: string, icon: string | null, text: string, trend: number, fraction: number | null }} Stat
 */

/**
 * The face that is up: its back if it has been turned over, and otherwise its own, even while it copies another.
 * @param {CardContext} context
 * @param {Piece} piece
 */
export function faceOf(context, piece) {
  const [printed, acted] = [context.faces[piece.id], context.faces[piece.acts_as ?? piece.id]];
  const face = piece.text ? { ...acted, text: piece.text } : acted;
  if (printed === acted || printed.back === piece.acts_as) return face;
  return { ...face, name: `${printed.name} (${acted.name})` };
}

/**
 * @param {CardContext} context
 * @param {Piece} piece
 */
export function nameOf(context, piece) {
  const face = faceOf(context, piece);
  if (!isPlayingCard(face, piece)) return spaced(face.name);
  const [rank, suit] = face.rank_and_suit ?? [];
  return `${own(RANK_NAMES, rank) ?? rank} of ${symbolLook(context.layout, suit ?? "", "suit").name ?? suit}`;
}

/**
 * @param {Face} face
 * @param {Piece} piece
 */
export const isPlayingCard = (face, piece) =>
  face.rank_and_suit !== null && !face.text && !face.image && face.name === (piece.acts_as ?? piece.id);

/** Whether it has nothing to read but its name. @param {Face} face */
export const isBare = (face) =>
  !face.text && !face.rank_and_suit && (face.on_face ?? Object.keys(face.fields)).length === 0;

/**
 * The card's value of a field, after modifiers.
 * @param {CardContext} context
 * @param {Piece} piece
 * @param {string} field
 */
export function fieldOf(context, piece, field) {
  const [face, changed] = [faceOf(context, piece), own(piece.changed, field)];
  if (changed !== undefined) return changed;
  return field === "type" ? [face.type] : field === "behaviours" ? face.behaviours : (own(face.fields, field) ?? null);
}

/** @param {Shown} value */
const symbols = (value) => (Array.isArray(value) ? value : []);

/**
 * One colour, or two for a card of two factions.
 * @param {Layout} layout
 * @param {Face} face
 */
export function coloursOf(layout, face) {
  if (face.colour) return [face.colour];
  const known = Object.keys(own(layout.fields, face.colour_by)?.values ?? {});
  const colours = face.emblems.map(
    (symbol) => symbolLook(layout, symbol, face.colour_by).colour ?? colourFor(symbol, known.indexOf(symbol)),
  );
  const mana = String(face.fields.mana_cost ?? face.fields.mana_abilities ?? "").match(/\p{L}+/gu) ?? [];
  if (colours.length === 0 && !face.type_colour) colours.push(...mana.map(manaColour));
  const types = Object.keys(layout.fields.type?.values ?? {});
  return colours.length > 0
    ? colours
    : [face.type_colour ?? (types.length > 1 ? colourFor(face.type, types.indexOf(face.type)) : colourFor(face.name))];
}

/**
 * A card's fields, with what its trackers have taken from them.
 * @param {CardContext} context
 * @param {Piece} piece
 * @param {string[]} ids
 * @returns {Stat[]}
 */
function statsOf(context, piece, ids) {
  const { layout } = context;
  const face = faceOf(context, piece);
  const keepsZeros = (face.on_face?.length ?? 0) <= MOST_FIXED_STATS;
  return ids.flatMap((id) => {
    const [printed, value, look] = [own(face.fields, id), fieldOf(context, piece, id), own(layout.fields, id)];
    if (!look || isBlank(value)) return [];
    if (value === 0 && printed === 0 && !(keepsZeros && (face.on_face?.includes(id) || look.icon))) return [];
    // A mana ability is written "cost:mana", and most have no cost.
    const text = shown(context, value, id).replace(/(^|, ):(?=\{)/g, "$1");
    const stat = { id, name: look.name, icon: look.icon, text, trend: 0, fraction: null };
    if (typeof value !== "number") return [stat];
    const reducers = Object.keys(layout.trackers).filter((tracker) => layout.trackers[tracker].reduces === id);
    const left = reducers.reduce((rest, tracker) => rest - Number(own(piece.changed, tracker) ?? 0), value);
    const fraction = reducers.length > 0 && value > 0 ? Math.max(0, left / value) : null;
    return [{ ...stat, text: grouped(left), trend: Math.sign(left - Number(printed)), fraction }];
  });
}

/**
 * Its changed trackers as words, but for those that are drawn in another way.
 * @param {CardContext} context
 * @param {Piece} piece
 * @param {Size} [size] That of the card that bears them. Without it they are to be read, and have no icons.
 */
function marksOf(context, piece, size) {
  const { type } = faceOf(context, piece);
  const always = Object.entries(size === "paper" ? {} : context.layout.trackers).filter(([, look]) =>
    look.always_on.includes(type),
  );
  const values = { ...Object.fromEntries(always.map(([id, look]) => [id, look.starts_at])), ...piece.changed };
  const tracked = Object.entries(values).flatMap(([id, value]) => {
    const look = own(context.layout.trackers, id);
    if (!look || value === null || look.reduces || look.style === "hidden" || look.style === "turned") return [];
    if (size === "mini" && !look.icon) return [];
    const name = (size && look.icon) ?? spaced(look.name);
    return [value === true ? name : value === false ? `not ${name}` : `${name} ${trackerValue(context, look, value)}`];
  });
  return [...tracked, ...(piece.marks ?? [])];
}

/**
 * The name of the tracker that has turned it sideways, if one has.
 * @param {CardContext} context
 * @param {Piece} piece
 */
function turnedBy({ layout }, piece) {
  const id = Object.keys(piece.changed ?? {}).find(
    (id) => own(layout.trackers, id)?.style === "turned" && piece.changed?.[id],
  );
  return id && layout.trackers[id].name;
}

/**
 * All that there is to say of a card, as pairs of a name and a value.
 * @param {CardContext} context
 * @param {Piece} piece
 * @returns {[string, string][]}
 */
export function factsOf(context, piece) {
  const face = faceOf(context, piece);
  const stats = statsOf(context, piece, Object.keys(face.fields)).map(({ id, name, text, trend }) => {
    return /** @type {[string, string]} */ ([
      name,
      trend ? `${text} (printed ${shown(context, face.fields[id])})` : text,
    ]);
  });
  const state = [turnedBy(context, piece), (face.token || piece.token) && "token", ...marksOf(context, piece)].filter(
    Boolean,
  );
  if (state.length > 0) stats.push(["state", state.join(", ")]);
  if (piece.owner !== undefined) stats.push(["owner", seatName(context, piece.owner)]);
  return stats;
}

/** @param {Stat} stat */
function statChip({ name, icon, text, trend }) {
  const arrow = trend !== 0 && h("span.trend", {}, trend > 0 ? "▲" : "▼");
  const flags = classes({ up: trend > 0, down: trend < 0 });
  return h(
    "span.stat",
    { class: flags, title: name },
    !text.startsWith("{") && h(icon ? "span.icon" : "span.label", {}, icon ?? name),
    text !== "yes" && h("b", {}, withMana(text, text.length > LONGEST_STAT)),
    arrow,
  );
}

/**
 * @param {Face} face
 * @param {string} id
 * @param {string} [emblem]
 */
function art(face, id, emblem) {
  // A card such as "7 of cups" is its number, which must be read from across the table.
  const [number, ...others] = (!face.text && spaced(face.name).match(/\b\d{1,3}\b/g)) || [];
  const plain = () =>
    number && others.length === 0 ? h("span.glyph.numeral", {}, number, emblem && h("small", {}, emblem)) : sigil(id);
  const drawn = () => (face.icon ? h("span.glyph", {}, face.icon) : plain());
  if (!face.image) return h("span.art", {}, drawn());
  const image = h("img", { src: face.image, alt: "", draggable: "false", onerror: () => image.replaceWith(drawn()) });
  return h("span.art", {}, image);
}

/**
 * @param {CardContext} context
 * @param {Piece} piece
 * @param {Stat[]} stats
 */
function playingCard(context, piece, stats) {
  const [rank, suit] = faceOf(context, piece).rank_and_suit ?? ["", ""];
  const { icon = suit, colour = colourFor(suit) } = symbolLook(context.layout, suit, "suit");
  const corner = (/** @type {string} */ side) => h(`span.corner.${side}`, {}, h("b", {}, rank), icon);
  const centre = /^[JQK]$/.test(rank) ? h("span.pip.court", {}, h("b", {}, rank), icon) : h("span.pip", {}, icon);
  const worth = stats.map(({ name, text }) => h("span.worth", { title: name }, text));
  return h("span.face.playing", { "--ink": colour }, corner("top"), centre, worth, corner("bottom"));
}

/**
 * @param {CardContext} context
 * @param {Piece} piece
 * @param {Size} size
 */
function cardFace(context, piece, size) {
  const { layout } = context;
  const face = faceOf(context, piece);
  const isLarge = size === "full" || size === "paper";
  const price = own(face.fields, "mana_cost");
  const usual = Object.keys(face.fields).filter(
    (id) => !["cost", "mana_cost", "is_horizontal", face.colour_by].includes(id),
  );
  // A card file may give a card dozens of fields, of which the numbers matter most in play.
  const isNumber = (/** @type {Stat} */ { id }) => Number(typeof face.fields[id] === "number");
  const given = statsOf(context, piece, face.on_face ?? usual);
  const brief = given.filter(
    (stat) => stat.text.includes("{") || (stat.text.length <= LONGEST_STAT && (isLarge || isNumber(stat))),
  );
  const stats = face.on_face
    ? given
    : brief.sort((a, b) => isNumber(b) - isNumber(a)).slice(0, !isLarge ? 2 : face.text ? 4 : 8);
  const hasMore = size !== "paper" && given.filter(isNumber).length > stats.length;
  // A card on paper cannot be pointed at to read the rest.
  const rest =
    size === "paper"
      ? statsOf(
          context,
          piece,
          usual.filter((id) => !stats.some((stat) => stat.id === id)),
        )
      : [];
  if (isPlayingCard(face, piece)) return playingCard(context, piece, stats);

  const colours = coloursOf(layout, face);
  const cost = fieldOf(context, piece, "cost");
  const isPrinted = typeof price === "string" && price.startsWith("{") && own(piece.changed, "cost") === undefined;
  const gem = isPrinted
    ? h("span.price", {}, withMana(price, true))
    : cost !== null &&
      !(cost === 0 && layout.fields.mana_cost) &&
      h("span.cost", { title: "cost" }, shown(context, cost));
  const emblems = face.emblems.map((symbol) => ({
    name: spaced(symbol),
    ...symbolLook(layout, symbol, face.colour_by),
  }));
  const types = symbols(fieldOf(context, piece, "type")).filter(
    () => Object.keys(layout.fields.type?.values ?? {}).length > 1,
  );
  const kind = [...emblems.map(({ name }) => name), ...types.map(spaced)].filter(Boolean);
  const keywords = [...(face.token || piece.token ? ["token"] : []), ...symbols(fieldOf(context, piece, "behaviours"))];
  const isTwoFaced = context.faces[piece.id].back !== null;
  const health = stats.find((stat) => stat.fraction !== null);
  const length = (face.text?.length ?? 0) + stats.length * 12;
  return h(
    "span.face",
    {
      "--tint": colours[0],
      "--tint-2": colours.at(-1),
      class: classes({ wordy: length > 85, wordier: length > 150, silent: !face.text }),
    },
    h("span.title", {}, gem, h("span.name", {}, spaced(face.name))),
    h(
      "span.picture",
      {},
      art(face, piece.acts_as ?? piece.id, emblems[0]?.icon),
      h(
        "span.emblems",
        {},
        emblems.map(({ icon }) => icon && h("span", {}, icon)),
        isTwoFaced && h("span.two-faced", { title: "It has two faces" }, "⇄"),
      ),
      size !== "mini" &&
        h(
          "span.keywords",
          {},
          keywords.map((word) => h("span", {}, spaced(word))),
        ),
    ),
    isLarge && kind.length > 0 && h("span.kind", {}, sentence(kind.join(" · "))),
    isLarge && face.text && h("span.text", {}, withMana(face.text)),
    size !== "mini" &&
      stats.length > 0 &&
      h(
        "span.stats",
        {
          class:
            stats.every(({ icon }) => icon) && ((face.on_face?.length ?? 0) > MOST_FIXED_STATS ? "packed" : "paired"),
        },
        stats.map(statChip),
        hasMore && h("span.more", {}, "…"),
      ),
    rest.length > 0 &&
      h(
        "span.small-print",
        {},
        withMana(rest.map(({ name, text }) => `${sentence(spaced(name))}: ${text}`).join(" · ")),
      ),
    size === "unit" && health && h("span.meter", { "--fraction": health.fraction }),
  );
}

/**
 * @param {CardContext} context
 * @param {Piece} piece
 * @param {Size} size
 * @param {{ keys?: string[], copies?: number, showOwner?: boolean }} [options] With keys, it is a button.
 */
export function card(context, piece, size, { keys, copies = 1, showOwner = false } = {}) {
  const face = faceOf(context, piece);
  const owner = showOwner && piece.owner !== undefined ? seatLook(context.layout, piece.owner) : null;
  const isToken = face.token || piece.token;
  const flags = {
    playing: isPlayingCard(face, piece),
    horizontal: face.horizontal,
    turned: turnedBy(context, piece),
    token: isToken,
    owned: owner,
  };
  const marks = marksOf(context, piece, size);
  const facts = factsOf(context, piece).map((fact) => fact.join(" "));
  const label = [
    nameOf(context, piece),
    copies > 1 && `${copies} copies`,
    piece.cell && `at ${piece.cell}`,
    ...facts,
    face.text,
  ];
  return h(
    `${keys ? "button" : "span"}.card.${size}`,
    {
      class: classes(flags),
      role: keys ? null : "img",
      "aria-label": label.filter(Boolean).join(", "),
      "data-keys": keys?.join(" "),
      "data-id": piece.id,
      "data-type": face.type,
      "data-emblems": face.emblems.join(" "),
      "--seat": owner?.colour,
    },
    cardFace(context, piece, size),
    owner && h("span.owner", {}, owner.shape),
    marks.length > 0 &&
      h(
        "span.marks",
        {},
        marks.map((mark) => h("span", {}, mark)),
      ),
    copies > 1 && h("span.copies", {}, `×${copies}`),
  );
}

/**
 * @param {Layout} layout
 * @param {Size} size
 */
export function cardBack({ card_back: look }, size) {
  const emblem = look.image ? h("img", { src: look.image, alt: "" }) : h("span.glyph", {}, look.icon ?? "❖");
  return h(
    `span.card.back.${size}`,
    { "--tint": look.colour ?? "#34508a", "aria-hidden": "true" },
    h("span.face", {}, emblem),
  );
}
