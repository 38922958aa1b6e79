// The self-contained page of `cardwright print`: it draws each card once, fits its text, and lays out copies of it.

import { fill, h, own } from "../dom.js";
import { card, cardBack } from "../table/card.js";
import { fit } from "./fit.js";

/**
 * Lengths are in millimetres. An id of null is the common back.
 * @typedef {{ is_reverse: boolean, ids: (string | null)[] }} Page
 * @typedef {{ width: number, height: number, columns: number, rows: number, pages: Page[] }} Sheets
 * @typedef {object} Job
 * @property {Layout} layout
 * @property {Record<string, Face>} faces
 * @property {Record<string, string>} images
 * @property {string[]} ids
 * @property {{ width: number, height: number }} size
 * @property {number} bleed
 * @property {boolean} low_ink
 * @property {string} style The designer's.
 * @property {Sheets | null} sheets
 * @property {string | null} flip
 */

const PIXELS_PER_MM = 96 / 25.4;

/** @type {Job} */
const job = JSON.parse(document.getElementById("job")?.textContent ?? "");
const { layout, faces, size, bleed, sheets } = job;
const cell = { width: size.width + 2 * bleed, height: size.height + 2 * bleed };
/** Each card in its place, to be copied. @type {Map<string | null, HTMLElement>} */
const drawn = new Map();

/** @param {string | null} id */
const copyOf = (id) => /** @type {HTMLElement} */ (drawn.get(id)?.cloneNode(true));

/** Puts the pictures in place of their addresses, and gives the ids of the cards whose picture is broken. */
async function loadPictures() {
  /** @type {(string | null)[]} */
  const broken = [];
  /** @type {[string | null, Look | Face][]} */
  const looks = [...Object.entries(faces), [null, layout.card_back]];
  for (const [id, look] of looks) {
    look.image = (!job.low_ink && own(job.images, look.image)) || null;
    if (!look.image) continue;
    const image = h("img", { src: look.image });
    if (
      await new Promise(
        (done) => (image.onload = image.onerror = (/** @type {any} */ event) => done(event.type === "load")),
      )
    )
      continue;
    look.image = null;
    broken.push(id);
  }
  return broken;
}

/**
 * A page of cards, with a cut mark beyond each end of each cut.
 * @param {Sheets} sheets
 * @param {Page} page
 */
function sheet({ columns, rows }, { is_reverse: isReverse, ids }) {
  const used = { columns: Math.min(columns, ids.length), rows: Math.ceil(ids.length / columns) };
  const cuts = (/** @type {number} */ count, /** @type {number} */ pitch, /** @type {string} */ way) => {
    const places = Array.from({ length: count }, (_, index) => [index * pitch + bleed, (index + 1) * pitch - bleed]);
    return [...new Set(places.flat())].map((place) => h(`.cut.${way}`, { "--at": `${place}mm` }));
  };
  return h(
    "section.sheet",
    { class: isReverse && "reverse", "--columns": columns, "--rows": rows },
    h(
      ".block",
      {},
      !isReverse &&
        h(
          ".cuts",
          { "--columns": used.columns, "--rows": used.rows },
          cuts(used.columns, cell.width, "down"),
          cuts(used.rows, cell.height, "across"),
        ),
      ids.map(copyOf),
    ),
  );
}

/** @param {{ card: string | null, message: string }[]} warnings */
const instructions = (warnings) =>
  h(
    "aside.instructions",
    {},
    h(
      "p",
      {},
      "Print this page at 100%, with no headers or footers.",
      job.flip && ` Use both sides, flipping on the ${job.flip} edge.`,
    ),
    warnings.map(({ card, message }) => h("p", {}, h("b", {}, card ?? "The back"), `: ${message}.`)),
  );

async function prepare() {
  const root = document.documentElement;
  const lengths = {
    "card-width": size.width,
    "card-height": size.height,
    bleed,
    "paper-width": sheets?.width,
    "paper-height": sheets?.height,
  };
  for (const [name, length] of Object.entries(lengths)) root.style.setProperty(`--${name}`, `${length ?? 0}mm`);
  root.classList.toggle("low-ink", job.low_ink);
  if (sheets) document.head.append(h("style", {}, `@page { size: ${sheets.width}mm ${sheets.height}mm; margin: 0 }`));
  document.head.append(h("style", {}, job.style));

  const broken = await loadPictures();
  const context = { layout, faces, seats: [] };
  for (const id of job.ids) drawn.set(id, h(".slot", {}, card(context, { id }, "paper")));
  drawn.set(null, h(".slot", {}, cardBack(layout, "paper")));
  fill(document.body, [...drawn.values()]);
  // A font is loaded only once the layout needs it.
  document.body.getBoundingClientRect();
  await document.fonts.ready;
  const warnings = [
    ...broken.map((card) => ({ card, message: "its picture cannot be read" })),
    ...fit([...drawn.values()]),
  ];
  fill(document.body, sheets && [instructions(warnings), ...sheets.pages.map((page) => sheet(sheets, page))]);
  await picturesLoaded();
  return warnings;
}

const picturesLoaded = () =>
  Promise.all(
    [...document.images].map((image) => image.complete || new Promise((done) => (image.onload = image.onerror = done))),
  );

/**
 * Fills a window of this many pixels with cards, for a picture.
 * @param {{ ids: (string | null)[], columns: number, turns: boolean }} what With `turns`, a horizontal card is stood on end.
 * @param {number} width
 * @param {number} height
 */
async function pose({ ids, columns, turns }, width, height) {
  const isLying = !turns && own(faces, ids[0])?.horizontal;
  const [across, down] = (isLying ? [cell.height, cell.width] : [cell.width, cell.height]).map(
    (mm) => mm * PIXELS_PER_MM,
  );
  const scale = width / columns / across;
  const rows = Math.round(height / scale / down);
  const attributes = { class: isLying && "lying", "--columns": columns, "--scale": `${scale} ${height / rows / down}` };
  fill(document.body, h(".pose", attributes, ids.map(copyOf)));
  await Promise.allSettled([...document.images].map((image) => image.decode()));
}

Object.assign(globalThis, { printing: { ready: prepare(), pose } });
