// The deck that is being built. It is stored after every change, so leaving the page loses nothing.

import { own } from "../dom.js";
import { recall, remember } from "../storage.js";
import { replaceDecks, savedDecks } from "./decks.js";

/** @typedef {"cards" | "sideboard"} Board */

const UNNAMED = "My deck";

/** The same for the same cards in any order. @param {{ cards: DeckList, sideboard?: DeckList }} deck */
const fingerprint = ({ cards, sideboard = {} }) =>
  JSON.stringify([cards, sideboard].map((list) => Object.entries(list).sort()));

export class Draft {
  /** False while the browser refuses to store it. */
  isStored = true;

  /**
   * @param {string} game
   * @param {DeckList} cards To begin with, if there is no draft yet.
   */
  constructor(game, cards) {
    this.game = game;
    /** @type {import("../storage.js").StoredDraft} */
    this.deck = { name: UNNAMED, savedAs: null, cards, sideboard: {}, clean: fingerprint({ cards }) };
    this.load();
  }

  load() {
    this.deck = own(recall("drafts"), this.game) ?? this.deck;
  }

  /** @param {Partial<import("../storage.js").StoredDraft>} changes */
  update(changes) {
    this.deck = { ...this.deck, ...changes };
    this.isStored = remember("drafts", { ...recall("drafts"), [this.game]: this.deck });
  }

  get name() {
    return this.deck.name.trim() || UNNAMED;
  }

  get hasChanges() {
    return fingerprint(this.deck) !== this.deck.clean;
  }

  /**
   * @param {Board} board
   * @param {string} id
   */
  copies = (board, id) => own(this.deck[board], id) ?? 0;

  /**
   * @param {Board} board
   * @param {string} id
   * @param {number} by
   */
  add(board, id, by) {
    const entries = Object.entries({ ...this.deck[board], [id]: this.copies(board, id) + by });
    this.update({ [board]: Object.fromEntries(entries.filter(([, copies]) => copies > 0)) });
  }

  /**
   * Goes on with another deck, if the player lets the changes to this one go.
   * @param {import("./decks.js").SavedDeck} deck
   * @param {boolean} isSaved Whether it is one of the player's own.
   */
  open({ name, cards, sideboard = {} }, isSaved) {
    if (this.hasChanges && !confirm(`Drop the changes to "${this.name}" that you have not saved?`)) return;
    // A name that was typed for a new deck stays, but that of a saved deck would have it overwritten.
    const newName = this.deck.name === this.deck.savedAs ? UNNAMED : this.deck.name;
    const names = isSaved ? { name, savedAs: name } : { name: newName, savedAs: null };
    this.update({ ...names, cards, sideboard, clean: fingerprint({ cards, sideboard }) });
  }

  /** @param {string} name */
  #mayUse(name) {
    const isTaken = name !== this.deck.savedAs && savedDecks(this.game).some((other) => other.name === name);
    return !isTaken || confirm(`Replace your deck "${name}"?`);
  }

  /** Under a new name it is a new deck. False if it was not saved. */
  save() {
    const { name } = this;
    const { cards, sideboard } = this.deck;
    if (!this.#mayUse(name)) return false;
    this.isStored = replaceDecks(this.game, [name], { name, cards, sideboard });
    if (this.isStored) this.update({ name, savedAs: name, clean: fingerprint(this.deck) });
    return this.isStored;
  }

  /** Renames the saved deck, whose cards stay as they were saved. @param {string} name */
  rename(name) {
    const saved = savedDecks(this.game).find((deck) => deck.name === this.deck.savedAs);
    if (!saved || !this.#mayUse(name)) return;
    replaceDecks(this.game, [saved.name, name], { ...saved, name });
    this.update({ name, savedAs: name });
  }

  /** Its cards stay in the draft. */
  deleteSaved() {
    const { savedAs } = this.deck;
    if (savedAs === null || !confirm(`Delete your deck "${savedAs}"?`)) return;
    replaceDecks(this.game, [savedAs]);
    this.update({ savedAs: null });
  }

  /** As `--deck` reads it. */
  toText() {
    const lines = (/** @type {DeckList} */ list) => Object.entries(list).map(([id, copies]) => `${copies} ${id}\n`);
    const sideboard = lines(this.deck.sideboard);
    return [...lines(this.deck.cards), ...(sideboard.length > 0 ? ["\nSideboard\n"] : []), ...sideboard].join("");
  }
}
