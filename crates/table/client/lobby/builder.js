// Building a deck. The server says what is wrong with it after every change.

import { Refused, complaint, request } from "../api.js";
import { all, button, dialog, fill, h, input, own, select } from "../dom.js";
import { recall } from "../storage.js";
import { card, coloursOf } from "../table/card.js";
import { details, languageMenu } from "../table/screen.js";
import { counted, sentence, spaced } from "../words.js";
import { savedDecks } from "./decks.js";
import { Draft } from "./draft.js";
import { filters } from "./filters.js";
import { topBar } from "./lobby.js";

/** @typedef {import("./draft.js").Board} Board */

const PAGE = 60;
const LONGEST_NAME = 40;
const NOT_STORED = { message: "this browser cannot store the deck", hint: "download it before you leave" };

/**
 * How many cards there are at each cost.
 * @param {CardContext} context
 * @param {[string, number][]} entries
 */
function curve(context, entries) {
  const counts = Array.from({ length: 8 }, () => 0);
  for (const [id, copies] of entries)
    counts[Math.max(0, Math.min(7, Number(own(context.faces[id]?.fields, "cost")) || 0))] += copies;
  const bars = counts.map((count, cost) =>
    h(
      "span",
      {},
      h("b", {}, count || ""),
      h("span.column", { "--fraction": count / Math.max(1, ...counts) }),
      cost === 7 ? "7+" : cost,
    ),
  );
  return h(".curve", { role: "img", "aria-label": `Cards by cost, from 0: ${counts.join(", ")}` }, bars);
}

/** @param {[string, number][]} entries */
const sizeOf = (entries) =>
  counted(
    entries.reduce((sum, [, copies]) => sum + copies, 0),
    "card",
  );

/** @param {{ problems: string[] }} answer */
const verdict = ({ problems }) =>
  problems.length === 0
    ? h("p.legal", {}, "✓ This deck is legal")
    : h(
        "ul.illegal",
        {},
        problems.map((problem) => h("li", {}, `✕ ${sentence(problem)}`)),
      );

/**
 * @param {"games" | "table"} page Where the deck is for: a game in the lobby, or a table that waits for it.
 * @param {string} key The game's id, or the table's token.
 */
export async function showBuilder(page, key) {
  const [home, api] = [`/${page}/${key}`, `/api/${page === "table" ? "tables" : page}/${key}`];
  /** @type {CardPool} */
  const { layout, faces, order, decks, rules } = await request(
    `${api}/cards?language=${encodeURIComponent(recall("language"))}`,
  );
  const context = { layout, faces, seats: [] };
  const draft = new Draft(layout.game, decks[0]?.cards ?? {});
  let [matching, limit, checks] = [order, PAGE, 0];
  const [gallery, lists, legality, summary] = [h(".gallery"), h("div"), h(".legality", { role: "status" }), h("div")];
  const [opener, saving] = [h("span.opener"), h(".saving")];
  const name = input({
    maxlength: LONGEST_NAME,
    "aria-label": "The deck's name",
    oninput: () => {
      draft.update({ name: name.value });
      drawSaving();
    },
  });

  /** A change to the draft, which is then drawn. @param {() => unknown} change */
  const changing = (change) => () => {
    change();
    drawDeck();
  };
  const nameOf = (/** @type {string} */ id) => spaced(own(faces, id)?.name ?? id);
  const costOf = (/** @type {string} */ id) => Number(own(own(faces, id)?.fields, "cost")) || 0;
  const entriesOf = (/** @type {Board} */ board) =>
    Object.entries(draft.deck[board]).sort(([a], [b]) => costOf(a) - costOf(b) || nameOf(a).localeCompare(nameOf(b)));

  /**
   * @param {Board} board
   * @param {string} id
   */
  function stepper(board, id) {
    const step = (/** @type {string} */ sign, /** @type {string} */ verb, /** @type {number} */ by) =>
      button(
        sign,
        changing(() => draft.add(board, id, by)),
        {
          "aria-label": `${verb} ${nameOf(id)}${board === "sideboard" ? " (sideboard)" : ""}`,
        },
      );
    const count = h("b", { "data-copies": id }, draft.copies(board, id));
    return h("span.stepper", {}, step("−", "Remove", -1), count, step("+", "Add", 1));
  }

  /**
   * @param {Board} board
   * @param {string} id
   */
  function row(board, id) {
    const isMain = board === "cards";
    const move = changing(() => {
      draft.add(board, id, -1);
      draft.add(isMain ? "sideboard" : "cards", id, 1);
    });
    const label = `Move ${nameOf(id)} to the ${isMain ? "sideboard" : "deck"}`;
    return h(
      "li",
      { "--tint": own(faces, id) && coloursOf(layout, faces[id])[0] },
      h("span.cost", {}, costOf(id)),
      h("span.name", {}, nameOf(id)),
      h(
        "span.stepper",
        {},
        stepper(board, id),
        button(isMain ? "↓" : "↑", move, { "aria-label": label, title: label }),
      ),
    );
  }

  function drawGallery() {
    const offered = matching.slice(0, limit).map((id) => {
      const face = card(context, { id }, "full");
      face.addEventListener(
        "click",
        changing(() => draft.add("cards", id, 1)),
      );
      const inspect = button("?", () => dialog(nameOf(id), details(context, { id })), {
        class: "quiet",
        "aria-label": `Read ${nameOf(id)}`,
      });
      return h(".offered", {}, face, h("span.stepper", {}, stepper("cards", id), inspect));
    });
    const more = () => {
      limit += PAGE;
      drawGallery();
    };
    fill(
      gallery,
      offered,
      matching.length > limit && button(`Show more of ${matching.length}`, more),
      matching.length === 0 && h("p.note", {}, "No card matches."),
    );
  }

  function drawOpener() {
    const fresh = [
      { name: "No cards", cards: {} },
      ...decks.map(({ id, cards }) => ({ name: sentence(spaced(id)), cards })),
    ];
    const starts = [...fresh, ...savedDecks(layout.game)];
    /** @type {[string, string][]} */
    const options = starts.map((start, index) => [
      String(index),
      start.name + (index < fresh.length ? "" : " (yours)"),
    ]);
    const open = (/** @type {string} */ index) => {
      if (index) draft.open(starts[Number(index)], Number(index) >= fresh.length);
      drawDeck();
    };
    fill(opener, select("Start from", [["", "Start from…"], ...options], "", open));
  }

  function drawSaving() {
    const { savedAs } = draft.deck;
    const use = () => draft.save() && location.assign(`${home}?deck=${encodeURIComponent(draft.name)}`);
    const rename = () => {
      const wanted = prompt(`A new name for "${savedAs}"`, draft.name)?.trim().slice(0, LONGEST_NAME);
      if (wanted) draft.rename(wanted);
    };
    const download = () => {
      const href = URL.createObjectURL(new Blob([draft.toText()], { type: "text/plain" }));
      h("a", { href, download: `${draft.name}.txt` }).click();
    };
    const isCopy = savedAs !== null && savedAs !== draft.name;
    fill(
      saving,
      h(
        ".inline",
        {},
        button("Save and use", changing(use), { class: "primary" }),
        button(
          isCopy ? "Save a copy" : "Save",
          changing(() => draft.save()),
        ),
        button("Download", download),
        savedAs !== null && [
          button("Rename", changing(rename)),
          button(
            "Delete",
            changing(() => draft.deleteSaved()),
          ),
        ],
      ),
      draft.isStored
        ? h(
            "p.note",
            {},
            savedAs !== null && !draft.hasChanges ? `Saved as "${savedAs}".` : "Kept as a draft until you save it.",
          )
        : complaint(new Refused(NOT_STORED)),
    );
  }

  async function drawDeck() {
    const [main, sideboard] = [entriesOf("cards"), entriesOf("sideboard")];
    const labelOf = (/** @type {Element} */ control) => control.ariaLabel ?? control.textContent;
    const focused = document.activeElement && side.contains(document.activeElement) && labelOf(document.activeElement);
    name.value = draft.deck.name;
    fill(
      lists,
      h(
        "ul.deck-list",
        {},
        main.map(([id]) => row("cards", id)),
      ),
      h("h3", {}, `Sideboard: ${sizeOf(sideboard)}`),
      sideboard.length === 0 && h("p.note", {}, "↓ sets a card aside, to swap in between games."),
      h(
        "ul.deck-list",
        {},
        sideboard.map(([id]) => row("sideboard", id)),
      ),
    );
    all(gallery, "[data-copies]").forEach((count) => fill(count, draft.copies("cards", count.dataset.copies ?? "")));
    fill(summary, h("h2", {}, sizeOf(main)), h("p.note", {}, rules.map(sentence).join(" ")), curve(context, main));
    drawOpener();
    drawSaving();
    all(side, "button, select")
      .find((control) => labelOf(control) === focused)
      ?.focus();
    const mine = ++checks;
    const answer = await request(`${api}/deck`, { cards: draft.deck.cards, sideboard: draft.deck.sideboard }).then(
      verdict,
      complaint,
    );
    if (mine === checks) fill(legality, answer);
  }

  const filter = (/** @type {(id: string) => boolean} */ matches) => {
    [matching, limit] = [order.filter(matches), PAGE];
    drawGallery();
  };
  const side = h(
    "aside.deck",
    { "aria-label": "The deck" },
    h(".inline", {}, name, opener),
    summary,
    legality,
    saving,
    lists,
  );
  document.title = `Decks of ${layout.name}`;
  const bar = topBar(
    h(".heading", {}, h("h1", {}, h("a", { href: home }, layout.name)), h("span.moment", {}, "Deck builder")),
    languageMenu(layout, () => location.reload()),
  );
  fill(
    document.body,
    bar,
    h("main.builder", {}, h("section", { "aria-label": "Cards" }, filters(context, order, filter), gallery), side),
  );
  // Another page may work on the same draft, and neither must write over the other's changes.
  for (const type of ["storage", "pageshow"])
    addEventListener(
      type,
      changing(() => draft.load()),
    );
  addEventListener("beforeunload", (event) => !draft.isStored && draft.hasChanges && event.preventDefault());
  drawGallery();
  await drawDeck();
}
