// The first page: the games on offer, this browser's tables, and opening a record.

import { Refused, complaint, request } from "../api.js";
import { button, fill, h, input, select } from "../dom.js";
import { recall, remember } from "../storage.js";
import { colourFor, sigil } from "../table/sigil.js";
import { counted } from "../words.js";

/** @param {...import("../dom.js").Child} rest */
export const topBar = (...rest) =>
  h(
    "header.top-bar",
    {},
    h("a.home", { href: "/" }, h("img", { src: "/client/icon.svg", alt: "" }), "Cardwright"),
    ...rest,
  );

/** @param {Summary} game */
const emblem = ({ id, look }) =>
  h("span.game-emblem", { "--tint": look.colour ?? colourFor(id), "aria-hidden": "true" }, look.icon ?? sigil(id));

/** @param {Summary} game */
function playerCount({ players }) {
  const [least, most] = [players[0], players[players.length - 1]];
  if (least === most) return counted(least, "player");
  if (most - least + 1 === players.length) return `${least} to ${most} players`;
  return `${players.slice(0, -1).join(", ")} or ${most} players`;
}

/** @param {Summary} game */
export const gameHeading = (game) =>
  h(
    ".game-heading",
    {},
    emblem(game),
    h("div", {}, h("h1", {}, game.name), h("p.note", {}, playerCount(game)), h("p", {}, game.goal)),
  );

/**
 * The link by which whoever made a table joins it.
 * @param {Link[]} links
 */
export const ownLink = (links) => `/table/${(links.find(({ role }) => role === "author") ?? links[0]).token}`;

function tables() {
  const list = h("ul.tables");
  const section = h("section", {}, h("h2", {}, "Your tables"), list);
  const draw = () => {
    const rows = recall("tables").map(({ id, name, started, over, links }) => {
      const when = new Date(started).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
      const forget = () => {
        if (!over && !confirm("Forget the links to this unfinished game?")) return;
        remember(
          "tables",
          recall("tables").filter((table) => table.id !== id),
        );
        draw();
      };
      const open = h("a.button", { href: ownLink(links), class: !over && "primary" }, over ? "Result" : "Resume");
      return h(
        "li",
        {},
        h("b", {}, name),
        h("span.note", {}, `${when} · ${over ? "finished" : "in play"}`),
        open,
        button("Forget", forget, { class: "quiet" }),
      );
    });
    fill(list, rows);
    section.hidden = rows.length === 0;
  };
  draw();
  return section;
}

/**
 * @param {Summary[]} games
 * @param {string | null} featured
 */
function records(games, featured) {
  const outcome = h("div");
  let game = featured ?? "";
  const number = input({ type: "number", min: 1, placeholder: "1", "aria-label": "Which record of the file" });
  const open = async () => {
    const [chosen] = file.files ?? [];
    if (!chosen) return;
    const query = new URLSearchParams({
      file: chosen.name,
      ...(game && { game }),
      ...(number.value && { number: number.value }),
    });
    try {
      location.assign(`/replay/${(await request(`/api/replays?${query}`, chosen)).token}`);
    } catch (error) {
      const options = games.map(({ id, name }) => /** @type {[string, string]} */ ([id, name]));
      const menu = select("Its game", [["", "The one that it carries"], ...options], game, (id) => (game = id));
      const retry = h(
        ".inline",
        {},
        h("label.field", {}, "Its game", menu),
        h("label.field", {}, "Which record", number),
        button("Try again", open),
      );
      fill(outcome, complaint(error), error instanceof Refused && retry);
    }
  };
  const file = input({ type: "file", accept: ".json,application/json", "aria-label": "Open a record", onchange: open });
  return h(
    "section",
    {},
    h("h2", {}, "Step through a record"),
    h("p.note", {}, "A downloaded game, a saved game, a test, or a failure that smoke found."),
    file,
    outcome,
  );
}

export async function showLobby() {
  /** @type {{ games: Summary[], featured: string | null }} */
  const { games, featured } = await request("/api/lobby").catch((error) => {
    if (recall("tables").length === 0) throw error;
    return { games: [], featured: null };
  });
  const tile = (/** @type {Summary} */ game) => {
    const words = h(
      "span",
      {},
      h("b", {}, game.name),
      h("span.note", {}, playerCount(game), game.own && " · your game"),
      h("span.goal", {}, game.goal),
    );
    return h("a.game", { href: `/games/${game.id}`, class: game.id === featured && "featured" }, emblem(game), words);
  };
  // Games with a look of their own come first.
  const rank = (/** @type {Summary} */ game) => (game.id === featured ? 0 : game.look.icon ? 1 : 2);
  const shelf =
    games.length > 0 &&
    h(
      "section",
      {},
      h("h1", {}, "Choose a game"),
      h(".games", {}, games.toSorted((a, b) => rank(a) - rank(b)).map(tile)),
    );
  fill(document.body, topBar(), h("main.page", {}, tables(), shelf, games.length > 0 && records(games, featured)));
}
