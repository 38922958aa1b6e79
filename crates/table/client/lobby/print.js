// Printing a game from the lobby: the choices of `cardwright print`, and the file that they make.

import { complaint, request } from "../api.js";
import { checkbox, fill, h, input, select } from "../dom.js";
import { recall } from "../storage.js";
import { languageMenu } from "../table/screen.js";
import { counted, listed, sentence, spaced } from "../words.js";
import { gameHeading, topBar } from "./lobby.js";

/**
 * @typedef {object} Printed
 * @property {{ name: string, contents: string } | null} file
 * @property {{ cards: { copies: number }[], removed: string[], pages: number | null, flip: string | null, warnings: { card: string | null, message: string }[] }} report
 */

/** @type {[string, string][]} */
const TARGETS = [
  ["sheets", "Sheets of cards to cut out"],
  ["rules", "A rules sheet"],
  ["png", "A picture of each card"],
  ["tts", "A deck for Tabletop Simulator"],
];

/**
 * The files of a chosen folder in Base64, by their paths in it.
 * @param {File[]} files
 */
async function contentsOf(files) {
  const read = (/** @type {File} */ file) =>
    new Promise((resolve, reject) => {
      const reader = new FileReader();
      reader.onload = () =>
        resolve([file.webkitRelativePath.replace(/^[^/]*\//, ""), String(reader.result).split(",")[1] ?? ""]);
      reader.onerror = () => reject(reader.error);
      reader.readAsDataURL(file);
    });
  return Object.fromEntries(
    await Promise.all(files.filter((file) => !file.webkitRelativePath.includes("/.")).map(read)),
  );
}

/** @param {Printed} printed */
function outcomeOf({ file, report }) {
  const copies = report.cards.reduce((sum, card) => sum + card.copies, 0);
  const bytes = file && Uint8Array.from(atob(file.contents), (letter) => letter.charCodeAt(0));
  const lines = [
    !file && "There is no card to print.",
    copies > 0 &&
      `${counted(copies, "card")} of ${counted(report.cards.length, "kind")}${report.pages ? `, on ${counted(report.pages, "page")}` : ""}.`,
    file && report.flip && `Print on both sides, flipping on the ${report.flip} edge.`,
    file?.name.endsWith(".html") &&
      "The server has no Chrome, Chromium or Edge to make a PDF. Open this page, and print it at 100%.",
    report.removed.length > 0 && `No longer in the game: ${listed(report.removed)}.`,
  ];
  return [
    ...lines.map((line) => line && h("p", {}, line)),
    ...report.warnings.map(({ card, message }) => h("p.complaint", {}, card && h("b", {}, `${card}: `), `${message}.`)),
    bytes &&
      h(
        "a.button.primary.large",
        { href: URL.createObjectURL(new Blob([bytes])), download: file.name },
        `Download ${file.name}`,
      ),
  ];
}

/** @param {string} id */
export async function showPrint(id) {
  /** @type {[Details, { layout: Layout }]} */
  const [game, { layout }] = await Promise.all([request(`/api/games/${id}`), request(`/api/games/${id}/cards`)]);
  const decks = [
    ...game.decks.map((deck) => ({ name: sentence(spaced(deck.id)), deck: deck.id })),
    ...recall("decks").flatMap((deck) =>
      deck.game === id ? [{ name: `${deck.name} (yours)`, deck: deck.cards }] : [],
    ),
  ];
  const chosen = {
    target: "sheets",
    paper: /-(US|CA|MX)$/.test(navigator.language) ? "letter" : "a4",
    deck: "",
    players: "",
    backs: false,
    low_ink: false,
  };
  const size = input({ value: "poker", list: "card-sizes", required: true });
  const sizes = h(
    "datalist",
    { id: "card-sizes" },
    ["poker", "bridge", "tarot", "mini", "square"].map((value) => h("option", { value })),
  );
  const bleed = input({ type: "number", value: 0, min: 0, max: 10, step: "any" });
  const copies = input({ type: "number", min: 1, max: 9999, placeholder: "As the game needs" });
  const tokens = input({ type: "number", value: 4, min: 0, max: 9999 });
  const since = input({ type: "file", webkitdirectory: true });
  const sheetsAt = input({ placeholder: "C:\\Games\\cards, or https://…" });
  const language = languageMenu(layout, () => {});
  const outcome = h(".printed", { "aria-live": "polite" });
  const submit = /** @type {HTMLButtonElement} */ (h("button.button.primary.large", { type: "submit" }, "Make it"));

  const field = (/** @type {string} */ label, /** @type {HTMLElement} */ control, note = "") =>
    h("label.field", {}, label, control, note && h("span.note", {}, note));
  const menu = (
    /** @type {string} */ label,
    /** @type {"target" | "paper" | "deck" | "players"} */ key,
    /** @type {[string, string][]} */ options,
  ) =>
    field(
      label,
      select(label, options, chosen[key], (value) => (chosen[key] = value)),
    );
  const ofCards = "sheets png tts";
  /** Each control, with the targets that it bears on. @type {[HTMLElement | null | false, string][]} */
  const controls = [
    [
      menu("Paper", "paper", [
        ["a4", "A4"],
        ["letter", "Letter"],
      ]),
      "sheets rules",
    ],
    [field("Card size", size, "Or such as 63x88mm or 2.5x3.5in"), ofCards],
    [field("Bleed", bleed, "Millimetres of colour past the cut"), "sheets png"],
    [language && field("Language", language), `${ofCards} rules`],
    [
      decks.length > 0 &&
        menu("Cards", "deck", [
          ["", "The whole game"],
          ...decks.map(({ name }, index) => /** @type {[string, string]} */ ([String(index), `Deck: ${name}`])),
        ]),
      ofCards,
    ],
    [
      game.summary.players.length > 1 &&
        menu("Players", "players", [
          ["", "Any number"],
          ...game.summary.players.map((count) => /** @type {[string, string]} */ ([`${count}`, `${count}`])),
        ]),
      `${ofCards} rules`,
    ],
    [field("Copies of each card", copies), "sheets tts"],
    [field("Copies of each token", tokens), "sheets tts"],
    [field("Only what has changed since", since, "The folder of an earlier version"), ofCards],
    [field("Where you will put the sheets", sheetsAt, "A folder, or a web address to play with others"), "tts"],
    [checkbox("Backs", false, (checked) => (chosen.backs = checked)), "sheets png"],
    [checkbox("Low ink", false, (checked) => (chosen.low_ink = checked)), ofCards],
  ];
  const refresh = () => {
    for (const [control, targets] of controls) if (control) control.hidden = !targets.includes(chosen.target);
    sheetsAt.required = chosen.target === "tts";
    fill(outcome);
  };
  const make = async (/** @type {Event} */ event) => {
    event.preventDefault();
    submit.disabled = true;
    fill(outcome, h("p.note", {}, "Drawing…"));
    try {
      const earlier = [...(since.files ?? [])];
      const order = {
        ...chosen,
        size: size.value,
        bleed: Number(bleed.value),
        language: language?.value ?? "en",
        deck: (chosen.deck && chosen.target !== "rules" && decks[Number(chosen.deck)].deck) || null,
        players: Number(chosen.players) || null,
        copies: (chosen.target !== "rules" && Number(copies.value)) || null,
        tokens: Number(tokens.value),
        since: earlier.length > 0 ? await contentsOf(earlier) : null,
        sheets_at: sheetsAt.value.trim(),
      };
      fill(outcome, outcomeOf(await request(`/api/games/${id}/print`, order)));
    } catch (error) {
      fill(outcome, complaint(error));
    }
    submit.disabled = false;
  };
  refresh();
  const form = h(
    "form.panel",
    { onsubmit: make, onchange: refresh },
    menu("What to make", "target", TARGETS),
    h(
      ".params",
      {},
      controls.map(([control]) => control),
      sizes,
    ),
    h(".inline", {}, submit, h("a.button.large", { href: `/games/${id}` }, "Back")),
    outcome,
  );
  document.title = `Print ${game.summary.name}`;
  fill(document.body, topBar(), h("main.page.slim", {}, gameHeading(game.summary), form));
}
