// What this browser remembers. The server lists no table, so the links to those made here are kept here.

/**
 * @typedef {object} StoredDraft
 * @property {string} name
 * @property {string | null} savedAs The name of the saved deck that it came from.
 * @property {DeckList} cards
 * @property {DeckList} sideboard
 * @property {string} clean The fingerprint of its cards when it was opened or saved.
 */

/**
 * @typedef {object} Remembered
 * @property {string} lobbyKey
 * @property {string} language
 * @property {boolean} confirmAll
 * @property {boolean} pauseAfterDeals
 * @property {boolean} autoPass
 * @property {boolean} autoPay
 * @property {number} pace
 * @property {{ id: string, name: string, started: number, over: boolean, links: Link[] }[]} tables
 * @property {{ game: string, name: string, cards: DeckList, sideboard?: DeckList }[]} decks
 * @property {Record<string, StoredDraft>} drafts By game.
 */

/** Also stands in for the storage of a browser that has none. @type {Remembered} */
const fallback = {
  lobbyKey: "",
  language: navigator.language,
  confirmAll: false,
  pauseAfterDeals: true,
  autoPass: true,
  autoPay: false,
  pace: 900,
  tables: [],
  decks: [],
  drafts: {},
};

/**
 * @template {keyof Remembered} K
 * @param {K} key
 * @returns {Remembered[K]}
 */
export function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(`cardwright.${key}`) ?? "null") ?? fallback[key];
  } catch {
    return fallback[key];
  }
}

/**
 * False if it will last only as long as this page.
 * @template {keyof Remembered} K
 * @param {K} key
 * @param {Remembered[K]} value
 */
export function remember(key, value) {
  fallback[key] = value;
  try {
    localStorage.setItem(`cardwright.${key}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

/** @param {string} id */
export const knownTable = (id) => recall("tables").find((table) => table.id === id);

/** @param {Remembered["tables"][number]} table */
export function rememberTable(table) {
  const others = recall("tables").filter((other) => other.id !== table.id);
  remember(
    "tables",
    [table, ...others].sort((a, b) => b.started - a.started),
  );
}
