// Finding cards in the deck builder.

import { h, input, select } from "../dom.js";
import { fieldOf } from "../table/card.js";
import { isBlank, shown } from "../words.js";

/** A field with more values than this is left to the search box. */
const MOST_FILTER_VALUES = 40;

/** @type {Record<string, (a: number, b: number) => boolean>} */
const COMPARISONS = {
  ":": (a, b) => a === b,
  "=": (a, b) => a === b,
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
};

/**
 * A word is looked for in all that is printed on a card, or as in `cost<=3` and `element:fire`, in one field.
 * @param {CardContext} context
 * @param {string} id
 * @param {string} word In lower case.
 */
function hasWord(context, id, word) {
  const { name, text, type, behaviours, fields } = context.faces[id];
  const printed = Object.entries(/** @type {Record<string, Shown>} */ ({ type, ...fields }))
    .filter(([, value]) => !isBlank(value))
    .map(([field, value]) => ({
      names: [field, context.layout.fields[field]?.name ?? field].map((one) => one.toLowerCase()),
      value,
      words: `${value} ${shown(context, value, field)}`.toLowerCase(),
    }));
  const [, key, sign, wanted] = word.match(/^([^:<>=]+)([<>]=?|[:=])(.*)$/) ?? [];
  const field = printed.find(({ names }) => names.includes(key));
  if (typeof field?.value === "number") return !wanted || COMPARISONS[sign](field.value, Number(wanted));
  if (field) return field.words.includes(wanted);
  const values = printed.map(({ names, value, words }) => (value === true ? names.join(" ") : words));
  return [id, name, text, ...behaviours, ...values].join(" ").toLowerCase().includes(word);
}

/**
 * The search box, and the menus by which cards can be filtered: the type, and each field that has a few values.
 * @param {CardContext} context
 * @param {string[]} ids
 * @param {(filter: (id: string) => boolean) => void} changed
 */
export function filters(context, ids, changed) {
  const valuesOf = (/** @type {string} */ id, /** @type {string} */ field) => {
    const value = fieldOf(context, { id }, field);
    return Array.isArray(value)
      ? value.map((symbol) => shown(context, [symbol], field))
      : value === null || (field !== "cost" && typeof value !== "boolean")
        ? []
        : [shown(context, value)];
  };
  /** @type {Map<string, string>} */
  const chosen = new Map();
  const update = () => {
    const words = search.value.toLowerCase().split(/\s+/);
    const matches = (/** @type {string} */ id) =>
      words.every((word) => hasWord(context, id, word)) &&
      [...chosen].every(([field, value]) => !value || valuesOf(id, field).includes(value));
    changed(matches);
  };
  const search = input({
    type: "search",
    placeholder: "Search, as in: draw cost<=3",
    "aria-label": "Search",
    oninput: update,
  });
  const fields = new Set(["type", ...ids.flatMap((id) => Object.keys(context.faces[id].fields)), "behaviours"]);
  const menus = [...fields].map((field) => {
    const values = [...new Set(ids.flatMap((id) => valuesOf(id, field)))].sort((a, b) =>
      a.localeCompare(b, "en", { numeric: true }),
    );
    if (values.length < 2 || values.length > MOST_FILTER_VALUES) return null;
    const name = field === "behaviours" ? "keyword" : context.layout.fields[field].name;
    const choose = (/** @type {string} */ value) => {
      chosen.set(field, value);
      update();
    };
    return select(
      `Filter by ${name}`,
      [["", `Any ${name}`], ...values.map((value) => /** @type {[string, string]} */ ([value, value]))],
      "",
      choose,
    );
  });
  return h(".filters", { role: "search" }, search, menus);
}
