// Setting up a table: who sits where, with which deck, and under which params.

import { Refused, complaint, request } from "../api.js";
import { checkbox, fill, h, input, own, select } from "../dom.js";
import { PACES } from "../play/dialogs.js";
import { recall, remember, rememberTable } from "../storage.js";
import { sentence, spaced } from "../words.js";
import { deckChoices } from "./decks.js";
import { gameHeading, ownLink, topBar } from "./lobby.js";

/** In the place of a deck's position in the menu. */
const THEIR_OWN = -1;

/** @param {string} option */
const optionName = (option) =>
  own({ true: "Yes", false: "No" }, option) ?? sentence(spaced(option).replace(/^seat(?=\d+$)/, "seat "));

/**
 * @param {Param} param
 * @param {Record<string, string>} chosen
 */
function paramField({ name, value, min, max, values, description }, chosen) {
  const options = typeof value === "boolean" ? ["true", "false"] : values;
  chosen[name] = String(value);
  const number = input({
    type: "number",
    value,
    min,
    max,
    required: true,
    oninput: () => (chosen[name] = number.value),
  });
  const control = options
    ? select(
        spaced(name),
        options.map((option) => [option, optionName(option)]),
        chosen[name],
        (option) => (chosen[name] = option),
      )
    : number;
  // A param's name is for its author, and its description for players.
  control.ariaLabel = description ?? sentence(spaced(name));
  return h("label.field", { title: name, "data-param": name }, control.ariaLabel, control);
}

/** @param {string} id */
export async function showSetup(id) {
  /** @type {Details} */
  const game = await request(`/api/games/${id}`);
  const { summary } = game;
  /** @type {ReturnType<typeof deckChoices>} */
  const decks = [
    ...deckChoices(summary.id, game.decks),
    ...game.proposed_decks.flatMap((deck, seat) =>
      typeof deck === "string" ? [] : [{ name: `Deck list ${seat + 1}`, deck }],
    ),
  ];
  const justBuilt = decks.find(({ wanted }) => wanted);
  const usual =
    game.strengths.find((strength) => strength.id.startsWith("custom") || strength.id === "normal") ??
    game.strengths[0];
  const seats = Array.from({ length: Math.max(...summary.players) }, (_, seat) => {
    const proposed = (seat === 0 && justBuilt?.deck) || (game.proposed_decks[seat] ?? game.proposed_decks[0]);
    return {
      name: "",
      bot: seat === 0 ? "" : usual.id,
      deck: Math.max(
        0,
        decks.findIndex(({ deck }) => deck === proposed),
      ),
    };
  });
  let [players, author, paysByHand] = [game.players, summary.own, false];
  /** @type {Record<string, string>} */
  const params = {};

  /** @type {[string, string][]} */
  const sitters = [
    ["", "A person"],
    ...game.strengths.map(
      ({ id, description }) => /** @type {[string, string]} */ ([id, `CPU, ${id}: ${description.toLowerCase()}`]),
    ),
  ];
  const list = h(".seats");
  const drawSeats = () => {
    const rows = seats.slice(0, players).map((seat, number) => {
      const name = input({
        value: seat.name,
        maxlength: 24,
        placeholder: "Name (optional)",
        "aria-label": `Name in seat ${number}`,
        oninput: () => (seat.name = name.value),
      });
      /** @type {[string, string][]} */
      const options = decks.map((one, index) => [String(index), `Deck: ${one.name}`]);
      if (!seat.bot) options.push([String(THEIR_OWN), "They pick their own deck"]);
      const deck =
        decks.length > 0 &&
        select(`Deck of seat ${number}`, options, String(seat.deck), (index) => (seat.deck = Number(index)));
      const setSitter = (/** @type {string} */ bot) => {
        const isFriend = !bot && seats.slice(0, players).some((other) => other !== seat && !other.bot);
        // Decks that were named on the command line stay, and so does a game's only one, which all may be meant to have.
        if (isFriend && game.decks.length > 1 && game.proposed_decks.length === 0) seat.deck = THEIR_OWN;
        else seat.deck = Math.max(0, seat.deck);
        seat.bot = bot;
        drawSeats();
        list.children[number].querySelector("select")?.focus();
      };
      const label = h("b", {}, `Seat ${number}`, game.teams && h("span.note", {}, ` team ${number % game.teams}`));
      return h(".seat-row", {}, label, select(`Who plays seat ${number}`, sitters, seat.bot, setSitter), name, deck);
    });
    fill(list, rows);
  };
  drawSeats();

  const outcome = h(
    "div",
    {},
    game.errors.length > 0 &&
      complaint(
        new Refused({
          message: "the game's files have errors",
          hint: "until they are mended, a new table has the rules from before",
          diagnostics: game.errors,
        }),
      ),
  );
  // It stays on while the browser leaves for the table, and a page that comes back from the history is as it was left.
  let isStarting = false;
  addEventListener("pageshow", ({ persisted }) => persisted && (isStarting = false));
  const start = async (/** @type {Event} */ event) => {
    event.preventDefault();
    if (isStarting) return;
    isStarting = true;
    const chosen = seats.slice(0, players).map(({ name, bot, deck }) => ({
      name,
      bot: bot || null,
      deck: decks[deck]?.deck ?? null,
      picks_deck: deck === THEIR_OWN,
    }));
    try {
      /** @type {{ id: string, links: Link[] }} */
      const table = await request("/api/tables", {
        game: summary.id,
        params,
        seats: chosen,
        author,
        pays_by_hand: paysByHand,
        pace: recall("pace"),
      });
      rememberTable({ ...table, name: summary.name, started: Date.now(), over: false });
      location.assign(ownLink(table.links) + (chosen.filter(({ bot }) => !bot).length > 1 ? "#invite" : ""));
    } catch (error) {
      isStarting = false;
      fill(outcome, complaint(error));
    }
  };
  const counts = summary.players.map((count) => /** @type {[string, string]} */ ([String(count), String(count)]));
  const setPlayers = (/** @type {string} */ count) => {
    players = Number(count);
    drawSeats();
  };
  const form = h(
    "form.panel",
    { onsubmit: start },
    h(
      ".inline",
      {},
      counts.length > 1 && h("label.field", {}, "Players", select("Players", counts, String(players), setPlayers)),
      h(
        "label.field",
        {},
        "The CPU's pace",
        select("The CPU's pace", PACES, String(recall("pace")), (pace) => remember("pace", Number(pace))),
      ),
    ),
    list,
    game.params.length > 0 &&
      h(
        "details",
        {},
        h("summary", {}, "Game options"),
        h(
          ".params",
          {},
          game.params.map((param) => paramField(param, params)),
        ),
      ),
    game.has_mana &&
      checkbox("Always pay by hand: people pick the cards that pay a cost", paysByHand, (is) => (paysByHand = is)),
    checkbox(
      `Sit as the author: undo, reveal all and ask why${summary.own ? "; saving a file reloads the game" : ""}`,
      author,
      (checked) => (author = checked),
    ),
    outcome,
    h(
      ".inline",
      {},
      h("button.button.primary.large", { type: "submit" }, "Start the game"),
      decks.length > 0 && h("a.button.large", { href: `/games/${summary.id}/decks` }, "Build a deck"),
      h("a.button.large", { href: `/games/${summary.id}/print` }, "Print"),
    ),
  );
  document.title = summary.name;
  fill(document.body, topBar(), h("main.page.slim", {}, gameHeading(summary), form));
}
