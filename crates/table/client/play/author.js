// The author's tools.

import { button, dialog, fill, h } from "../dom.js";
import { actionLook, counted, handleOf, keyOf, prose, sentence } from "../words.js";
import { refusals } from "./reasons.js";

/** @typedef {import("./connection.js").Connection} Connection */

/** @param {Place} place */
const placeName = ({ file, line, column }) => h("code.source", {}, `${file}:${line}:${column}`);

/** Numbers as the cards show them. @param {string} text */
const withCommas = (text) => text.replace(/\d{4,}/g, (digits) => Number(digits).toLocaleString("en"));

/**
 * "Why can't I do this?", of something that was clicked, or of every action.
 * @param {Connection} connection
 * @param {Sight} sight
 * @param {import("./picker.js").Picker} picker
 * @param {string | null} key
 */
export async function whyNot(connection, sight, picker, key) {
  const items = (await refusals(connection, picker, key)).map(({ action, reason, place }) => {
    return h(
      "li",
      {},
      h("p", {}, h("b", {}, actionLook(sight.layout, action).name), ": ", prose(sight, reason ?? "")),
      place && [placeName(place), h("pre", {}, place.excerpt)],
    );
  });
  const nothing =
    key === null ? "Every action of this phase is on offer." : "No action picks such a thing at this point.";
  dialog("Why can't I do this?", items.length > 0 ? h("ul.reasons", {}, items) : h("p", {}, nothing)).classList.add(
    "wide",
  );
}

/**
 * "Why is this 3,500?", of whatever is being inspected. A player's answer includes the game's own trackers.
 * @param {Connection} connection
 * @param {HTMLElement} notes
 * @param {string} key
 */
export async function why(connection, notes, key) {
  notes.dataset.about = key;
  const targets = key.startsWith("seat") ? [key, keyOf("game")] : [key];
  const answers = await Promise.all(
    targets.map((one) => connection.ask("why", { target: handleOf(one) }).catch(() => [])),
  );
  if (notes.dataset.about !== key) return;
  const breakdowns = answers.flat().map(({ name, base, value, modifiers }) => {
    const steps = modifiers.map(({ change, source, place }) =>
      h("li", {}, h("b", {}, withCommas(change)), ` from ${source ?? "a rule of the game"} `, placeName(place)),
    );
    return h(
      ".breakdown",
      {},
      h("h3", {}, `Why is ${name} ${withCommas(value)}?`),
      h("ul", {}, h("li", {}, h("b", {}, withCommas(base)), " to begin with"), steps),
    );
  });
  fill(notes, breakdowns);
}

/** The errors whose box the author has closed. It opens again for others. */
let dismissed = "";

/**
 * What is wrong with the game's files as they are now.
 * @param {NonNullable<Frame["author"]>} author
 */
export function diagnosticsBanner({ diagnostics, has_errors: hasErrors }) {
  const errors = hasErrors ? diagnostics.join() : "";
  if (errors !== dismissed) dismissed = "";
  if (diagnostics.length === 0) return null;
  const listing = () => diagnostics.map((text) => h("pre", {}, text));
  const reminder = h(
    "p.notice",
    {},
    hasErrors
      ? "The game's files have errors. "
      : `${sentence(counted(diagnostics.length, "warning"))} in the game's files. `,
    button("Show", () => dialog(hasErrors ? "Errors" : "Warnings", listing()).classList.add("wide"), {
      class: "quiet",
    }),
  );
  if (errors === dismissed) return reminder;
  const close = () => {
    dismissed = errors;
    box.replaceWith(reminder);
  };
  const heading = h(
    ".closable",
    {},
    h("strong", {}, "The saved files have errors, so the table keeps the rules from before."),
    button("✕", close, { class: "quiet", "aria-label": "Close" }),
  );
  const box = h(".complaint", { role: "alert" }, heading, listing());
  return box;
}
