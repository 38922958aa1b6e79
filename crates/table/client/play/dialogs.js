// What opens over a game: invitations, settings and the result.

import { button, checkbox, dialog, h, input, select } from "../dom.js";
import { recall, remember } from "../storage.js";
import { grouped, keyOf, listed, seatName, seatTag, spaced, whyItEnded } from "../words.js";
import { account, scoresOf } from "./recap.js";

/** The pause before each move of the CPU, in milliseconds. @type {[string, string][]} */
export const PACES = [
  ["1600", "Slow"],
  ["900", "Normal"],
  ["350", "Fast"],
  ["0", "Instant"],
];

/** @param {Link[]} links */
export function invite(links) {
  const rows = links
    .filter(({ role }) => role !== "author")
    .map(({ name, token }) => {
      const [address, who] = [`${location.origin}/table/${token}`, name ?? "Spectators"];
      const field = input({
        readonly: true,
        value: address,
        "aria-label": `Link for ${who}`,
        onfocus: () => field.select(),
      });
      // The clipboard is only for pages on this machine or behind HTTPS. Elsewhere the selected link can be copied by hand.
      const copy = button("Copy", async () => {
        field.select();
        copy.textContent =
          (await navigator.clipboard?.writeText(address).then(
            () => "Copied",
            () => "Selected",
          )) ?? "Selected";
      });
      return h(
        ".invitation",
        {},
        h("b", {}, who),
        field,
        copy,
        h("a.button", { href: address, target: "_blank" }, "Open"),
      );
    });
  const isLocal = ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);
  const reach =
    isLocal &&
    h(
      "p.note",
      {},
      "These links work on this computer only. For friends on your network, start the server with ",
      h("code", {}, "--listen 0.0.0.0"),
      ".",
    );
  dialog(
    "Invite",
    h("p", {}, "Send each person their own link. Whoever has a link can play that seat and see its cards."),
    rows,
    reach,
  ).classList.add("wide");
}

/** @param {string} token */
export const rules = (token) =>
  dialog("Rules", h("iframe.rules-sheet", { src: `/api/tables/${token}/rules`, title: "The rules" })).classList.add(
    "wide",
  );

/**
 * @param {Sight} sight
 * @param {number | null} pace The table's, if the viewer may change it.
 * @param {(pace: number) => unknown} setPace
 */
export function settings(sight, pace, setPace) {
  const changePace = (/** @type {string} */ value) => {
    remember("pace", Number(value));
    setPace(Number(value));
  };
  const keys = [
    ["Tab", "Go to the next thing that you can pick"],
    ["Arrows", "Move about the table"],
    ["Enter", "Pick it"],
    ["Esc", "Take back a pick"],
  ];
  dialog(
    "Settings and help",
    sight.layout.goal && h("p", {}, h("b", {}, "The goal. "), sight.layout.goal),
    pace !== null && h("label.field", {}, "The CPU's pace", select("The CPU's pace", PACES, String(pace), changePace)),
    checkbox("Ask before playing any card", recall("confirmAll"), (checked) => remember("confirmAll", checked)),
    checkbox("Pause at the end of a deal", recall("pauseAfterDeals"), (checked) =>
      remember("pauseAfterDeals", checked),
    ),
    checkbox("Against the CPU, pass for me when that is my only move", recall("autoPass"), (checked) =>
      remember("autoPass", checked),
    ),
    sight.layout.has_mana &&
      checkbox("When I am asked how to pay, choose for me", recall("autoPay"), (checked) =>
        remember("autoPay", checked),
      ),
    h(
      "dl.keys",
      {},
      keys.flatMap(([key, meaning]) => [h("dt", {}, h("kbd", {}, key)), h("dd", {}, meaning)]),
    ),
  );
}

/**
 * @param {Sight} sight
 * @param {string | null} failure
 */
export function verdict(sight, failure) {
  const { ending } = sight.scene;
  if (!ending) return failure ? "The game's rules failed" : "The game ran too long, and was stopped";
  if (ending.winners.length === 0) return sight.layout.cooperative && sight.me !== null ? "Defeat" : "A draw";
  if (ending.winners.length === sight.seats.length && !sight.layout.cooperative) return "A tie";
  if (sight.me !== null) return ending.winners.includes(sight.me) ? "Victory" : "Defeat";
  return `${listed(ending.winners.map((seat) => seatName(sight, seat)))} ${ending.winners.length === 1 ? "wins" : "win"}`;
}

/**
 * @param {Sight} sight
 * @param {string | null} failure
 * @param {LogLine[]} closing How the last deal ended.
 * @param {import("../dom.js").Child[]} buttons
 */
export function result(sight, failure, closing, buttons) {
  const { ending } = sight.scene;
  const hasPayoffs = ending?.payoffs.some((payoff, seat) => payoff !== Number(ending.winners.includes(seat)));
  const scores = scoresOf(sight.layout, sight.scene);
  const scoreOf = (/** @type {number} */ seat) => {
    const holders = [{ seat }, { team: seat % (sight.layout.teams ?? sight.seats.length) }].map(keyOf);
    return scores.find(({ holder }) => holder === "game" || holders.includes(keyOf(holder)))?.score;
  };
  const rows = ending?.payoffs.map((payoff, seat) =>
    h(
      "tr",
      {},
      h("th", {}, seatTag(sight, seat)),
      ending.sides && h("td", {}, spaced(ending.sides.find(({ seats }) => seats.includes(seat))?.name ?? "")),
      h("td", {}, ending.winners.includes(seat) && "🏆 wins"),
      (hasPayoffs || scores.length > 0) && h("td", {}, grouped(scoreOf(seat) ?? payoff)),
    ),
  );
  const opened = dialog(
    "Game over",
    h("p.verdict", {}, verdict(sight, failure)),
    ending && [h("p.note", {}, whyItEnded(sight.layout, ending.reason)), h("table.scores", {}, rows ?? [])],
    failure && h("pre", {}, failure),
    h(".choices", {}, buttons),
    closing.length > 0 && [h("h3", {}, "The last round"), account(sight, closing)],
  );
  opened.classList.add("result", failure ? "wide" : "narrow");
  return opened;
}
