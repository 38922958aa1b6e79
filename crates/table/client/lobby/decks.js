// The decks that this browser has saved, and the menu from which a seat's deck is chosen.

import { recall, remember } from "../storage.js";
import { sentence, spaced } from "../words.js";

/** @typedef {{ name: string, cards: DeckList, sideboard?: DeckList }} SavedDeck */

/** @param {string} game */
export const savedDecks = (game) => recall("decks").filter((deck) => deck.game === game);

/**
 * Removes the decks of some names, and adds one if it is given. False if the browser cannot store that.
 * @param {string} game
 * @param {string[]} names
 * @param {SavedDeck} [deck]
 */
export function replaceDecks(game, names, deck) {
  const others = recall("decks").filter((other) => other.game !== game || !names.includes(other.name));
  return remember("decks", deck ? [...others, { ...deck, game }] : others);
}

/**
 * The game's decks and this browser's. One that the builder has just sent here is `wanted`.
 * @param {string} game
 * @param {Details["decks"]} builtIn
 * @returns {{ name: string, deck: Deck, wanted?: boolean }[]}
 */
export const deckChoices = (game, builtIn) => [
  ...builtIn.map(({ id }) => ({ name: sentence(spaced(id)), deck: id })),
  ...savedDecks(game).map(({ name, cards, sideboard = {} }) => ({
    name: `${name} (yours)`,
    deck: { cards, sideboard },
    wanted: name === new URLSearchParams(location.search).get("deck"),
  })),
];
