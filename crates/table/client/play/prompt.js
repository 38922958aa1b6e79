// The words that tell a player what is wanted now.

import { groupBy, h, own } from "../dom.js";
import { faceOf, nameOf } from "../table/card.js";
import { withMana } from "../table/mana.js";
import {
  actionLook,
  counted,
  grouped,
  handleOf,
  keyOf,
  listed,
  pieceAt,
  prose,
  seatName,
  seatOf,
  sentence,
  spaced,
  zoneTitle,
} from "../words.js";

/** @typedef {import("./picker.js").Choice} Choice */
/** @typedef {import("./picker.js").Picker} Picker */
/** @typedef {import("../dom.js").Child} Child */

/** A longer description is more likely the text of one card than a word about the move. */
const LONGEST_LABEL = 70;

/** @param {string[]} words */
const either = (words) => new Intl.ListFormat("en-GB", { type: "disjunction" }).format([...new Set(words)]);

/**
 * The actions of some choices, as "call, raise or fold".
 * @param {Sight} sight
 * @param {Choice[]} choices
 */
const verbsOf = ({ layout }, choices) =>
  either(
    choices.map(({ action }) =>
      actionLook(layout, action)
        .name.toLowerCase()
        .replace(/ (to|by|for|with)$/, ""),
    ),
  );

/** @param {string} text */
const unstopped = (text) => text.replace(/\.$/, "");

/**
 * @param {Sight} sight
 * @param {string} key
 */
export function keyName(sight, key) {
  const [piece, seat] = [pieceAt(sight.scene, key), seatOf(handleOf(key))];
  return piece ? nameOf(sight, piece) : seat !== null ? seatName(sight, seat) : key.replace(":", " ");
}

/**
 * What some choices are, as "a card or a player". The name of a pick is the author's, and need not be a noun.
 * @param {Choice[]} choices
 */
function kindOf(choices) {
  /** @type {Record<string, string>} */
  const nouns = { card: "a card", cell: "a cell", seat: "a player", team: "a team" };
  return either(choices.map(({ keys }) => nouns[keys[0].split(":")[0]]));
}

/**
 * Where a set of cards is going, if that is to someone else.
 * @param {Sight} sight
 * @param {Choice} first
 */
function receiver(sight, { in_set: isSet, outlook }) {
  const zone = isSet && sight.scene.zones[outlook?.to ?? -1];
  return zone && ![null, sight.me].includes(seatOf(zone.holder)) ? ` They go to ${zoneTitle(sight, zone)}.` : "";
}

/**
 * What a player would pass up by ending the turn now, in words.
 * @param {Sight} sight
 * @param {Picker} picker
 */
export function passedUp(sight, picker) {
  const of = (/** @type {Outlook["chance"]} */ kind) => picker.first.filter(({ outlook }) => outlook?.chance === kind);
  const count = (/** @type {Choice[]} */ choices) =>
    new Set(choices.flatMap(({ keys, action }) => (keys.length > 0 ? keys : action))).size;
  const [cards, gains] = [count(of("free_card")), count(of("gain"))];
  return [
    cards > 0 && `play ${counted(cards, "card")}`,
    gains > 0 && `take ${counted(gains, "free gain")}`,
    ...new Set(of("attack").map(({ action }) => actionLook(sight.layout, action).name.toLowerCase())),
  ].flatMap((words) => words || []);
}

/**
 * The resources that a move would leave unspent, in words.
 * @param {Sight} sight
 * @param {Choice} choice
 */
export const unspent = ({ layout }, { outlook }) =>
  listed(
    (outlook?.unspent ?? []).map(
      ([id, amount]) => `${spaced(own(layout.trackers, id)?.name ?? id)} (${grouped(amount)})`,
    ),
  );

/**
 * @param {Sight} sight
 * @param {Picker} picker
 * @returns {Child[]}
 */
function opening(sight, picker) {
  const { choices } = picker;
  const { scene, layout } = sight;
  const asker = scene.asker && pieceAt(scene, keyOf(scene.asker));
  const name = picker.payingFor ?? (asker && nameOf(sight, asker));
  const source = name && !scene.prompt?.includes(name) ? [h("b", {}, name), ": "] : [];
  if (scene.prompt) return [...source, ...prose(sight, scene.prompt)];
  if (asker) return [...source, ...withMana(faceOf(sight, asker).text ?? "choose")];

  const aimed = choices.filter(({ keys }) => keys.length > 0);
  // A move with nothing to pick is named by its button.
  const picking = aimed.length > 0 ? choices.filter(({ pick }) => pick !== null && pick !== "done") : [];
  const actions = groupBy(picking, ({ action }) => action).map(([first]) => first);
  const mayPass = choices.some(({ action }) => action === "pass");
  const [next] = scene.stack;
  if (next && mayPass)
    return [
      choices.length > 1 ? "You may respond, or pass to let this resolve. " : "Pass to let this resolve. ",
      ...prose(sight, next.text),
    ];
  const verbs = verbsOf(sight, actions);
  const label =
    actions.length === 1 &&
    (actions[0].description?.length ?? Infinity) <= LONGEST_LABEL &&
    unstopped(actions[0].description ?? "");
  if (mayPass && actions.length > 0)
    return [label ? `${label}, or pass.` : `You may ${verbs}: pick something highlighted. Or pass.`];
  if (mayPass && choices.length === 1) return ["You have nothing to play now, so pass."];
  // Such actions have buttons, and are not to be asked about as if one had been chosen.
  const isAtPlayers = aimed.length > 0 && aimed.every(({ keys }) => keys[0].startsWith("seat"));
  if (isAtPlayers && choices.some(({ action }) => action !== choices[0].action))
    return [`Your move: ${verbsOf(sight, choices)}.`];
  if (actions.length === 1) {
    const [{ action, prompt: question }] = actions;
    if (question) return prose(sight, question);
    const plain =
      action === "choose" ? `Choose ${kindOf(aimed)}` : `${actionLook(layout, action).name}: pick ${kindOf(aimed)}`;
    return [`${label || plain}.${receiver(sight, actions[0])}`];
  }
  if (actions.length > 0) return [`Your move: ${verbs}.`];
  const descriptions = new Set(choices.map(({ description }) => description));
  return [(descriptions.size === 1 && choices[0].description) || `Your move: ${verbsOf(sight, choices)}.`];
}

/**
 * @param {Sight} sight
 * @param {Picker} picker
 * @returns {Child[]}
 */
export function prompt(sight, picker) {
  const { choices, steps } = picker;
  if (steps.length === 0) return opening(sight, picker);
  const [first] = steps[0].chosen;
  const names = (/** @type {typeof steps} */ some) =>
    listed(some.flatMap(({ key }) => (key === null ? [] : keyName(sight, key))));
  const verb = (/** @type {Choice} */ { action }) => actionLook(sight.layout, action).name;
  if (steps[0].key === null && first.outlook?.ends_turn && choices[0].ready && passedUp(sight, picker).length > 0) {
    const lost = unspent(sight, first);
    return [
      `You can still ${listed(passedUp(sight, picker))}${lost && `, and your ${lost} would be lost`}. End the turn?`,
    ];
  }

  const aimed = choices.filter(({ keys }) => keys.length > 0);
  const question =
    choices.every(({ prompt }) => prompt === choices[0].prompt) && !choices[0]?.ready && choices[0]?.prompt;
  if (question) {
    const { pick_name: pick } = choices[0];
    const picked = names(steps.filter(({ chosen }) => chosen[0].pick_name === pick));
    const isAboutCard = steps[0].key?.startsWith("card") && !first.in_set && first.pick_name !== pick;
    const piece = isAboutCard && pieceAt(sight.scene, steps[0].key ?? "");
    const isNamed = piece && [nameOf(sight, piece), piece.id].some((name) => question.includes(name));
    return [
      piece && !isNamed && [h("b", {}, nameOf(sight, piece)), ": "],
      ...prose(sight, question),
      picked && [/[.?!]$/.test(question) ? " Picked: " : ". Picked: ", h("b", {}, picked)],
    ].flat();
  }
  const inSet = steps.filter(({ chosen }) => chosen[0].in_set);
  if (inSet.length === steps.length && (aimed[0]?.in_set ?? true)) {
    const aim = unstopped(sight.scene.prompt ?? first.description ?? verb(first));
    return [...prose(sight, aim), `.${receiver(sight, first)} Picked: `, h("b", {}, names(steps))];
  }
  const [subject, later] = [names(steps.slice(0, 1)), names(steps.slice(1))];
  const isOneAction = choices.every(({ action }) => action === choices[0].action);
  const wanted = groupBy(aimed, ({ action }) => action).map((group) =>
    isOneAction ? kindOf(group) : `${kindOf(group)} to ${verb(group[0]).toLowerCase()}`,
  );
  const doing = isOneAction && choices[0].action !== "choose";
  let ask = "choose below";
  if (wanted.length > 0) ask = `pick ${wanted.join(", or ")}`;
  else if (choices.length === 1 && choices[0].ready)
    ask = first.outlook?.destroys ? "this takes it out of play. Sure?" : "confirm below";
  const asked = doing ? [] : sight.scene.prompt && [...prose(sight, unstopped(sight.scene.prompt)), ". "];
  return [
    asked,
    h("b", {}, subject),
    doing && (subject ? ` (${verb(choices[0]).toLowerCase()})` : verb(choices[0])),
    `: ${ask}`,
    later && [". Picked: ", h("b", {}, later)],
  ].flat();
}

/**
 * One of the engine's reasons for refusing a pick, without its talk of the rules' own workings.
 * @param {string | null} reason Null if it would give a secret away.
 */
export function plainReason(reason) {
  const words = spaced(reason ?? "").replaceAll("`", "");
  const isOutranked = words.endsWith("are preferred");
  if (/^(no .* will do|there (is nothing|are too few) to pick)/.test(words))
    return "There is nothing that it could be used on";
  if (/^the mana/.test(words)) return "You cannot pay for it";
  if (/^its limit/.test(words)) return "You have done that as often as you may";
  if (/^the zone that/.test(words)) return "There is no room for it";
  if (/^(?!the left side).* is .*, but must/.test(words))
    return sentence(words.replace(/, and others that pass.*/, ""));
  return isOutranked ? "The rules make you choose another" : "The rules do not allow it now";
}
