// Before a game at which people pick their own decks.

import { complaint, request } from "../api.js";
import { button, fill, h, pause, select } from "../dom.js";
import { invite } from "../play/dialogs.js";
import { knownTable } from "../storage.js";
import { listed } from "../words.js";
import { deckChoices } from "./decks.js";
import { gameHeading, topBar } from "./lobby.js";

const POLL = 700;

/** Resolves once every seat has its deck. @param {string} token */
export async function waitForDecks(token) {
  const address = `/api/tables/${token}/decks`;
  /** @returns {Promise<Waiting | null>} */
  const ask = () => request(address).catch(() => null);
  // If the link is wrong or the server is away, the table's own page says so.
  let waiting = await ask();
  if (!waiting?.seats.length) return;

  const { summary } = waiting;
  const decks = deckChoices(summary.id, waiting.decks);
  const [choosers, status, outcome] = [h(".seats"), h("p", { role: "status" }), h("div")];
  const chooser = (/** @type {Waiting["seats"][number]} */ { seat, name }) => {
    const menu = select(
      `Deck of ${name}`,
      decks.map((one, index) => [String(index), one.name]),
      String(decks.findIndex(({ wanted }) => wanted)),
      () => fill(outcome),
    );
    const ready = async () => {
      row.inert = true;
      try {
        await request(address, { seat, deck: decks[Number(menu.value)].deck });
      } catch (error) {
        row.inert = false;
        fill(outcome, complaint(error));
      }
    };
    const row = h(
      ".seat-row",
      { "data-seat": seat },
      h("b", {}, `${name}'s deck`),
      menu,
      button("Play with this deck", ready, { class: "primary" }),
      h("a.button", { href: `/table/${token}/decks` }, "Build a deck"),
    );
    return row;
  };
  const rows = waiting.seats.filter(({ mine }) => mine).map(chooser);
  const links = knownTable(token.split("-")[0])?.links ?? [];
  const inviter =
    links.length > 1 &&
    h(
      ".inline",
      {},
      button("Invite", () => invite(links)),
    );
  document.title = summary.name;
  fill(choosers, rows);
  const panel = h(".panel", {}, status, rows.length > 0 && choosers, outcome, inviter);
  fill(document.body, topBar(), h("main.page.slim", {}, gameHeading(summary), panel));
  if (location.hash === "#invite") invite(links);
  history.replaceState(null, "", location.pathname);

  while (waiting?.seats.length !== 0) {
    const seats = waiting?.seats;
    const words = seats
      ? `The game begins when ${listed(seats.map(({ name }) => name))} ${seats.length > 1 ? "have" : "has"} picked a deck.`
      : "The server does not answer. Trying again…";
    if (status.textContent !== words) fill(status, words);
    rows.filter((row) => seats?.every(({ seat }) => String(seat) !== row.dataset.seat)).forEach((row) => row.remove());
    await pause(POLL);
    waiting = await ask();
  }
}
