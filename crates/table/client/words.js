// Putting values, seats and handles into words.

import { h, own } from "./dom.js";
import { withMana } from "./table/mana.js";

/** A seat has a shape as well as a colour, so that nothing depends on telling colours apart. */
const SEAT_SHAPES = "●◆▲■★⬟✚▼";
const SEAT_COLOURS = ["#62b0ff", "#ff8272", "#6fd690", "#f2c14e", "#cf9bff", "#5fdad3", "#ff9ccb", "#c4ccd6"];

/** @param {string} text */
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** An id as words. @param {string} id */
export const spaced = (id) => id.replaceAll("_", " ");

/** @param {number} number */
export const grouped = (number) => number.toLocaleString("en").replace("-", "−");

/** @param {number} number */
export const signed = (number) => (number > 0 ? "+" : "") + grouped(number);

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {string[]} names */
export const listed = (names) => new Intl.ListFormat("en-GB").format(names);

/**
 * Partners share their colour and shape.
 * @param {Layout} layout
 * @param {number} seat
 */
export function seatLook(layout, seat) {
  const side = layout.teams ? seat % layout.teams : seat;
  return { colour: SEAT_COLOURS[side % SEAT_COLOURS.length], shape: SEAT_SHAPES[side % SEAT_SHAPES.length] };
}

/**
 * @param {CardContext} context
 * @param {number} seat
 */
export const seatName = (context, seat) => context.seats[seat]?.name ?? `Seat ${seat}`;

/**
 * @param {CardContext} context
 * @param {number} team
 */
export function teamName(context, team) {
  const sides = context.layout.teams ?? (context.layout.cooperative ? 1 : context.seats.length);
  return context.seats.flatMap(({ name }, seat) => (seat % sides === team ? [name] : [])).join(" & ");
}

/**
 * @param {CardContext} context
 * @param {number} seat
 * @param {string} [name]
 */
export function seatTag(context, seat, name = seatName(context, seat)) {
  const { colour, shape } = seatLook(context.layout, seat);
  return h("span.seat-tag", { "--seat": colour }, h("span.shape", { "aria-hidden": "true" }, shape), name);
}

/**
 * A line of the engine's, with names in place of its "Seat 0" and "Team 1", pips for the suits of "QS", and mana.
 * @param {CardContext} context
 * @param {string} text
 */
export const prose = (context, text) =>
  withMana(text).flatMap((part) =>
    typeof part === "string" ? withNames(context, withSlotNames(context.layout, part)) : part,
  );

/**
 * "the stage, slot 0" as "the stage (left)".
 * @param {Layout} layout
 * @param {string} text
 */
const withSlotNames = ({ zones }, text) =>
  text.replace(/, slot (\d+)/g, (whole, slot, at) => {
    const zone = Object.values(zones).find(({ name, slots }) => slots && text.endsWith(` ${name}`, at));
    return zone?.slot_names[slot] ? ` (${zone.slot_names[slot]})` : whole;
  });

/**
 * @param {CardContext} context
 * @param {string} text
 */
function withNames(context, text) {
  const suits = context.layout.fields.suit?.values;
  return text.split(/\b((?:Seat|Team) \d+|(?:10|[1-9JQKA])?[CDHS])\b/).map((part, index) => {
    if (index % 2 === 0) return part;
    const [word, number] = part.split(" ");
    if (number === undefined) return part.slice(0, -1) + (own(suits, part.slice(-1))?.icon ?? part.slice(-1));
    const seat = Number(number);
    if (seat >= context.seats.length) return part;
    const name = word === "Team" ? teamName(context, seat) : seatName(context, seat);
    // The line's verb is in the singular.
    return seatTag(context, seat, name === seatName(context, seat) ? name : `Team ${name}`);
  });
}

/**
 * How a symbol looks: as its field says, or else as any field that has it does.
 * @param {Layout} layout
 * @param {string} symbol
 * @param {string | null} [field]
 * @returns {SymbolLook}
 */
export function symbolLook(layout, symbol, field) {
  const fields = field ? [own(layout.fields, field)] : Object.values(layout.fields);
  return fields.map((known) => own(known?.values, symbol)).find((look) => look && Object.keys(look).length > 0) ?? {};
}

/**
 * @param {CardContext} context
 * @param {Shown} value
 * @param {string | null} [field] The field whose symbols it holds.
 * @returns {string}
 */
export function shown(context, value, field) {
  if (value === null) return "none";
  if (typeof value === "number") return grouped(value);
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value === "string")
    return withNames(context, value)
      .map((part) => (part instanceof Node ? part.lastChild?.textContent : part))
      .join("");
  if (!Array.isArray(value)) return seatName(context, value.seat);
  const words = value.map((symbol) => {
    const { name = spaced(symbol), icon } = symbolLook(context.layout, symbol, field);
    return icon ? `${icon} ${name}` : name;
  });
  return words.join(", ") || "none";
}

/**
 * @param {CardContext} context
 * @param {TrackerLook} look
 * @param {Shown} value
 */
export function trackerValue(context, look, value) {
  if (!Array.isArray(value) || value.length === 0) return shown(context, value);
  const word = (/** @type {string} */ symbol) => {
    const hinted = own(look.values, symbol);
    if (!hinted) return shown(context, [symbol], look.values_of);
    return [hinted.icon, hinted.name ?? spaced(symbol)].filter(Boolean).join(" ");
  };
  return value.map(word).join(", ");
}

/** Whether a value says nothing. @param {Shown} value */
export const isBlank = (value) =>
  value === null || value === false || value === "" || (Array.isArray(value) && value.length === 0);

/**
 * @param {Layout} layout
 * @param {string} id
 */
export function actionLook(layout, id) {
  const look = own(layout.actions, id);
  return { name: look?.name ?? sentence(spaced(id)), icon: look?.icon ?? null };
}

/** The reasons that are not a game's own. @type {Record<string, string>} */
const USUAL_ENDINGS = {
  game_length_cap: "The game has reached its greatest length.",
  last_one_in: "Everyone else is out.",
  endless_loop: "Play would have gone on for ever.",
  game_over: "",
};

/**
 * @param {Layout} layout
 * @param {string} reason
 */
export const whyItEnded = ({ endings }, reason) =>
  own(endings, reason) ?? own(USUAL_ENDINGS, reason) ?? sentence(spaced(reason));

/** A handle as one word, for attributes and comparisons. @param {Handle} handle */
export const keyOf = (handle) => (handle === "game" ? handle : Object.entries(handle)[0].join(":"));

/**
 * @param {string} key
 * @returns {Handle}
 */
export function handleOf(key) {
  const [kind, numbers = ""] = key.split(":");
  const [first, second] = numbers.split(",").map(Number);
  if (kind === "card") return { card: [first, second] };
  if (kind === "cell") return { cell: [first, second] };
  if (kind === "seat") return { seat: first };
  return kind === "team" ? { team: first } : "game";
}

/** The keys of everything that an element stands for. @param {HTMLElement} element */
export const keysOf = (element) => element.dataset.keys?.split(" ") ?? [];

/**
 * @param {Scene} scene
 * @param {string} key
 */
export function pieceAt(scene, key) {
  const handle = handleOf(key);
  return handle !== "game" && "card" in handle ? scene.zones[handle.card[0]]?.pieces[handle.card[1]] : undefined;
}

/** The seat of a handle or a value that is a player. @param {Handle | Shown} value */
export const seatOf = (value) => (value !== null && typeof value === "object" && "seat" in value ? value.seat : null);

/**
 * @param {Sight} sight
 * @param {Spread} zone
 */
export function zoneTitle(sight, zone) {
  const [name, seat] = [spaced(sight.layout.zones[zone.id].name), seatOf(zone.holder)];
  return seat === null ? sentence(name) : `${seat === sight.me ? "Your" : `${seatName(sight, seat)}'s`} ${name}`;
}

/**
 * A tracker's change as a player thinks of it: more wounds are less health.
 * @param {Layout} layout
 * @param {Added} added
 */
export function change(layout, { tracker, amount }) {
  const look = own(layout.trackers, tracker);
  const reduced = own(layout.fields, look?.reduces);
  const gain = reduced ? -amount : amount;
  return {
    gain,
    text: `${signed(gain)} ${spaced(reduced?.name ?? look?.name ?? tracker)}`,
    isVital: Boolean(reduced) || look?.style === "bar",
  };
}
