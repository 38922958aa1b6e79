// Telling a player why a card cannot be picked.

import { h } from "../dom.js";
import { actionLook, handleOf } from "../words.js";
import { keyName, plainReason } from "./prompt.js";

/**
 * The engine's refusals of something that was clicked, or with no key of every action.
 * @param {import("./connection.js").Connection} connection
 * @param {import("./picker.js").Picker} picker
 * @param {string | null} key
 */
export async function refusals(connection, picker, key) {
  const unfinished = picker.steps.at(-1)?.chosen.filter(({ complete }) => key !== null && !complete) ?? [];
  const target = key === null ? null : handleOf(key);
  const paths = unfinished.length > 0 ? unfinished.map(({ path }) => path) : [[]];
  return (
    await Promise.all(paths.map((path) => connection.ask("why_not", { question: picker.question, path, target })))
  ).flat();
}

/**
 * A line that says why, or null if no action picks such a thing now.
 * @param {import("./connection.js").Connection} connection
 * @param {Sight} sight
 * @param {import("./picker.js").Picker} picker
 * @param {string} key
 */
export async function whyNotInWords(connection, sight, picker, key) {
  const found = await refusals(connection, picker, key);
  // Of several actions, one that fails for a reason that can be told is most likely the one that was meant.
  const telling = found.filter(({ reason }) => plainReason(reason) !== plainReason(null));
  const words = (telling.length > 0 ? telling : found.slice(0, 1)).map(({ action, reason }) =>
    telling.length > 1
      ? `${actionLook(sight.layout, action).name}: ${plainReason(reason)}.`
      : `${plainReason(reason)}.`,
  );
  return words.length > 0
    ? h("span.refusal", { role: "status" }, h("b", {}, keyName(sight, key)), ": ", words.join(" "))
    : null;
}
