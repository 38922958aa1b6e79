// Showing what can be chosen: lit on the table where it lies there, and as buttons below where it does not.

import { all, button, classes, groupBy, h, own, select } from "../dom.js";
import { card, faceOf } from "../table/card.js";
import { withMana } from "../table/mana.js";
import {
  actionLook,
  change,
  grouped,
  keyOf,
  keysOf,
  listed,
  pieceAt,
  prose,
  seatOf,
  sentence,
  shown,
  spaced,
  zoneTitle,
} from "../words.js";
import { keyName, prompt, unspent } from "./prompt.js";

/** @typedef {import("./picker.js").Choice} Choice */
/** @typedef {import("./picker.js").Picker} Picker */

/** More values than this are put in a menu. */
const MOST_BUTTONS = 24;

/**
 * What a move would do to the thing that it is aimed at.
 * @param {Sight} sight
 * @param {Choice} choice
 */
function effectOn(sight, { preview, keys }) {
  const motions = preview?.motions ?? [];
  const changes = motions.flatMap((motion) =>
    motion.kind === "added" && keys.includes(keyOf(motion.holder)) ? [change(sight.layout, motion)] : [],
  );
  const vital = changes.filter(({ isVital }) => isVital);
  const leaves = motions.some(
    (motion) =>
      motion.kind === "moved" && motion.card && keys.includes(keyOf(motion.card)) && motion.from !== motion.to,
  );
  const isLethal = leaves && vital.some(({ gain }) => gain < 0);
  return (
    vital.length > 0 && {
      text: vital.map(({ text }) => text).join(" ") + (isLethal ? " ☠" : ""),
      hurts: vital[0].gain < 0,
    }
  );
}

/**
 * Lights what can be clicked, and gives the choices that have nothing on the table to click.
 * @param {HTMLElement} felt
 * @param {Sight} sight
 * @param {Picker | null} picker
 * @param {string[]} sealed The keys of what the viewer has picked in a move that waits for the others'.
 */
export function light(felt, sight, picker, sealed) {
  const reachable = new Set();
  const picked = picker?.picked ?? sealed;
  const isUnderWay = (picker?.steps.length ?? 0) > 0;
  all(felt, ".aim, .tap").forEach((badge) => badge.remove());
  felt.classList.toggle("choosing", Boolean(picker?.choices.some(({ keys }) => keys.length > 0)));
  for (const element of all(felt, "button[data-keys]")) {
    const keys = keysOf(element);
    const matches = picker?.match(keys)?.matches ?? [];
    const times = picked.filter(
      (key) => keys.includes(key) && !(element.matches(".floor") && key.startsWith("seat")),
    ).length;
    matches.forEach((choice) => reachable.add(choice));
    element.classList.toggle("lit", matches.length > 0);
    element.classList.toggle("target", matches.length > 0 && isUnderWay && !matches[0].in_set);
    element.classList.toggle("picked", times > 0);
    element.tabIndex = matches.length > 0 || times > 0 ? 0 : -1;
    element.ariaPressed = times > 0 ? "true" : null;
    element.ariaDescription =
      matches.length > 0
        ? listed([...new Set(matches.map(({ action }) => actionLook(sight.layout, action).name))])
        : null;
    if (times > 0) element.append(h("span.aim.tick", {}, times > 1 ? `✓ ${times}` : "✓"));
    else if (element.matches(".target")) {
      const effect = matches.map((choice) => effectOn(sight, choice)).find(Boolean);
      const icons = [...new Set(matches.map(({ action }) => actionLook(sight.layout, action).icon ?? "◎"))].join(" ");
      element.append(
        h(
          "span.aim",
          { class: effect && classes({ hurts: effect.hurts, heals: !effect.hurts }) },
          effect ? effect.text : icons,
        ),
      );
    }
  }
  const unlit = (picker?.choices ?? []).filter((choice) => !reachable.has(choice));
  unlit.forEach((choice) => lightPlace(felt, sight, choice));
  // A place that two moves claim stands for neither.
  all(felt, ":has(> .tap + .tap) > .tap").forEach((tap) => tap.remove());
  return unlit;
}

/**
 * Lets a pile or a slot stand for the button of an action, if its hint says so.
 * @param {HTMLElement} felt
 * @param {Sight} sight
 * @param {Choice} choice
 */
function lightPlace(felt, sight, choice) {
  const { layout, scene, me } = sight;
  const id = !choice.ready && own(layout.actions, choice.action)?.at;
  const index = scene.zones.findIndex((zone) => zone.id === id && [null, me].includes(seatOf(zone.holder)));
  const place =
    choice.pick === null
      ? `.pile[data-zone="${index}"] > .cards`
      : `[data-zone="${index}"] [data-slot="${slotOf(sight, choice)?.slot}"]`;
  const { name } = actionLook(layout, choice.action);
  // The keyboard has the button below.
  const attributes = { "data-choice": choice.path.join(), title: name, tabindex: -1, "aria-hidden": "true" };
  felt.querySelector(place)?.append(h("button.tap", attributes));
}

/**
 * The slot that a picked number or symbol stands for, if its action's hint names a zone.
 * @param {Sight} sight
 * @param {Choice} choice
 */
function slotOf({ layout }, { action, value, pick }) {
  const zone = own(layout.zones, own(layout.actions, action)?.at);
  const slot = typeof value === "number" ? value : (zone?.slot_names.indexOf(pick ?? "") ?? -1);
  return zone?.slots && slot >= 0 ? { slot, name: zone.slot_names[slot] } : null;
}

/**
 * @param {Sight} sight
 * @param {Choice} choice
 */
function valueName(sight, choice) {
  const { value, pick, keys } = choice;
  if (keys.length > 0) return keyName(sight, keys[0]);
  const slot = slotOf(sight, choice)?.name;
  if (slot) return sentence(slot);
  const face = own(sight.faces, typeof value === "string" ? value : null);
  if (face && !face.rank_and_suit) return sentence(spaced(face.name));
  return sentence(value === null ? (pick ?? "") : typeof value === "string" ? spaced(value) : shown(sight, value));
}

/**
 * @param {Sight} sight
 * @param {Preview | null | undefined} preview
 */
export const previewLine = (sight, preview) =>
  preview?.lines.slice(0, 5).flatMap((line, index) => [index > 0 ? " · " : "Result: ", ...prose(sight, line)]) ?? [];

/**
 * The buttons of one action.
 * @param {Sight} sight
 * @param {Choice[]} choices
 * @param {(chosen: Choice[]) => void} choose
 */
function actionButtons(sight, choices, choose) {
  const [first] = choices;
  const { name, icon } = actionLook(sight.layout, first.action);
  const attributes = (/** @type {Choice} */ choice) => ({
    "data-choice": choice.path.join(),
    "data-action": choice.action,
    "data-ends-turn": choice.outlook?.ends_turn,
    title: [choice.description, unspent(sight, choice) && `Unspent: ${unspent(sight, choice)}`]
      .filter(Boolean)
      .join("\n"),
  });
  // A card may have several actions of one id, which only their descriptions tell apart.
  const isAmbiguous = choices.filter((choice) => choice.ready || choice.pick === null).length > 1;
  const whole = choices
    .filter((choice) => choice.ready || choice.pick === null)
    .map((choice) => {
      const usual = choice.action === "choose" ? "Confirm" : icon ? `${icon} ${name}` : name;
      // The engine's own description says which phase it is.
      const isVague = choice.action === "end_phase" && !own(sight.layout.actions, choice.action)?.name;
      const words = ((isAmbiguous || isVague) && choice.description) || usual;
      return button(words, () => choose([choice]), {
        ...attributes(choice),
        class: choice.ready ? "primary" : "action",
      });
    });
  const rest = choices.filter((choice) => !choice.ready && choice.pick !== null);
  const cards = rest.flatMap((choice) => {
    const piece = pieceAt(sight.scene, choice.keys[0] ?? "");
    return piece ? [{ choice, piece, zone: sight.scene.zones[Number(choice.keys[0].split(/[:,]/)[1])] }] : [];
  });
  const trays = groupBy(cards, ({ zone }) => zoneTitle(sight, zone)).map((group) => {
    const faces = group.map(({ choice, piece }) => card(sight, piece, "small", { keys: choice.keys }));
    faces.forEach((face) => face.classList.add("lit"));
    return h(".tray", {}, h("span.caption", {}, zoneTitle(sight, group[0].zone)), faces);
  });
  const values = rest.filter((choice) => !cards.some((one) => one.choice === choice));
  let controls = values.map((choice) =>
    button(valueName(sight, choice), () => choose([choice]), {
      ...attributes(choice),
      class: choice.pick === "done" ? "primary" : "value",
    }),
  );
  if (values.length > MOST_BUTTONS) {
    const menu = select(
      name,
      values.map((choice, index) => [String(index), valueName(sight, choice)]),
      "0",
      () => {},
    );
    controls = [
      menu,
      button("OK", () => choose([values[Number(menu.value)]]), { class: "primary", "data-choice": "menu" }),
    ];
  }
  const label = first.action !== "choose" && values.some(({ pick }) => pick !== "done") && h("span.caption", {}, name);
  return [
    ...trays,
    controls.length > 0 && h(".values", { role: "group", "aria-label": name }, label, controls),
    ...whole,
  ];
}

/**
 * A button for each action that begins with picking a player, as a lit plate does not say what it is for.
 * @param {Sight} sight
 * @param {Picker} picker
 * @param {(chosen: Choice[]) => void} narrow
 */
function aimingButtons(sight, picker, narrow) {
  const actions = groupBy(picker.steps.length === 0 ? picker.first : [], ({ action }) => action);
  const isAtPlayers = (/** @type {Choice[]} */ choices) =>
    choices.every(({ keys, in_set: isSet }) => !isSet && keys[0]?.startsWith("seat"));
  return (actions.length > 1 ? actions.filter(isAtPlayers) : []).map((choices) => {
    const [{ action, description }] = choices;
    const { name, icon } = actionLook(sight.layout, action);
    const attributes = { class: "action", "data-aims": action, title: description };
    return button(`${icon ? `${icon} ` : ""}${name}…`, () => narrow(choices), attributes);
  });
}

/**
 * A button for each kind of move that can be made many times over with nothing more to choose.
 * @param {Sight} sight
 * @param {Picker} picker
 * @param {(isWanted: (choice: Choice) => boolean) => void} makeAll
 */
function batchButtons(sight, picker, makeAll) {
  const kindOf = (/** @type {Choice} */ { outlook, action }) =>
    outlook?.batch === "play" ? action : (outlook?.batch ?? "");
  const batches = groupBy(picker.steps.length === 0 ? picker.first.filter(kindOf) : [], kindOf);
  return batches.map((choices) => {
    const [first] = choices;
    const count = choices.reduce((sum, { keys }) => sum + Math.max(1, keys.length), 0);
    const isPlay = first.outlook?.batch === "play";
    const name = isPlay ? `${actionLook(sight.layout, first.action).name.split(" ")[0]} all` : "Take gains";
    const title = listed(
      choices.map(({ keys, action }) =>
        keys.length > 0 ? keyName(sight, keys[0]) : actionLook(sight.layout, action).name,
      ),
    );
    // One card is played with a click, but one gain may be among several uses of its card.
    return (
      (count > 1 || (!isPlay && first.keys.length > 0)) &&
      button(`${name} (${count})`, () => makeAll((choice) => kindOf(choice) === kindOf(first)), {
        class: "action batch",
        "data-batch": first.outlook?.batch,
        title,
      })
    );
  });
}

/**
 * @param {Sight} sight
 * @param {Picker} picker
 * @param {Choice[]} unlit
 * @param {object} listener
 * @param {(chosen: Choice[]) => void} listener.choose
 * @param {(isWanted: (choice: Choice) => boolean) => void} listener.makeAll
 * @param {(chosen: Choice[]) => void} listener.narrow
 * @param {() => void} listener.back
 * @param {(() => void) | null} listener.cancelPayment
 * @param {(keys: string[]) => void} listener.read
 */
export function choosing(sight, picker, unlit, { choose, makeAll, narrow, back, cancelPayment, read }) {
  const ready = picker.choices.filter((choice) => choice.ready);
  const piece = pieceAt(sight.scene, picker.picked[0] ?? "");
  const hasText = piece && !picker.steps[0].chosen[0].in_set && faceOf(sight, piece).text;
  return [
    h(
      ".asking",
      {},
      h("p.prompt", {}, prompt(sight, picker)),
      hasText && h("p.rules", {}, withMana(hasText)),
      h(
        "p.preview",
        {},
        ready.length === 1
          ? previewLine(sight, ready[0].preview)
          : picker.leftOut > 0 && `${grouped(picker.leftOut)} more options are too many to list.`,
      ),
    ),
    h(
      ".choices",
      {},
      batchButtons(sight, picker, makeAll),
      aimingButtons(sight, picker, narrow),
      groupBy(unlit, ({ action }) => action).flatMap((choices) => actionButtons(sight, choices, choose)),
      piece &&
        !faceOf(sight, piece).rank_and_suit &&
        button("Read", () => read(picker.picked.slice(-1)), { class: "quiet narrow-only" }),
      picker.steps.length > 0 && button("Back", back, { title: "Esc" }),
      cancelPayment && button("Cancel", cancelPayment, { title: "Take back the move that this pays for" }),
    ),
  ];
}
