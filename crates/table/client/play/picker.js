// Building a move from clicks. A card may begin several actions, so all of them are followed until one is complete.

import { keyOf } from "../words.js";

/**
 * An offer. It is `ready` once its last pick has been made, and it waits only to be confirmed.
 * @typedef {Offer & { keys: string[], ready: boolean, outlook?: Outlook }} Choice
 * @typedef {{ key: string | null, chosen: Choice[], next: Choice[] }} Step
 */

/** @param {Offer} offer @returns {Choice} */
const choiceOf = (offer) => ({ ...offer, keys: offer.handles.map(keyOf), ready: false });

export class Picker {
  /** @type {Step[]} */
  steps = [];
  /** The name of the card that is being paid for by hand. @type {string | null} */
  payingFor = null;

  /**
   * @param {number} question
   * @param {Offers} offers
   * @param {import("./connection.js").Connection} connection
   */
  constructor(question, offers, connection) {
    this.question = question;
    /** @type {Choice[]} */
    this.first = offers.list.map((offer, index) => ({ ...choiceOf(offer), outlook: offers.outlooks?.[index] }));
    this.leftOut = offers.left_out;
    this.connection = connection;
  }

  /** What can be chosen now. */
  get choices() {
    return this.steps.at(-1)?.next ?? this.first;
  }

  /** Whether the decision is which cards pay for a move that has been made. */
  get isPayment() {
    return this.first.some(({ action }) => action === "autopay");
  }

  /** The keys of what has been picked. */
  get picked() {
    return this.steps.flatMap(({ key }) => key ?? []);
  }

  /**
   * The choices that a click on an element with these keys would make, and which of the keys it would pick.
   * @param {string[]} keys
   */
  match(keys, choices = this.choices, picked = this.picked) {
    const fits = (/** @type {Choice} */ choice, /** @type {string} */ key) =>
      choice.keys.includes(key) && !(choice.in_set && picked.includes(key));
    const matches = choices.filter((choice) => keys.some((key) => fits(choice, key)));
    // A heap of different cards is picked from the top.
    const key = keys.find((one) => matches.some((choice) => fits(choice, one)));
    if (key === undefined) return null;
    return { key, matches: key.startsWith("card") ? matches.filter((choice) => fits(choice, key)) : matches };
  }

  /**
   * Takes a step, and gives the move to make if nothing is left to choose or confirm.
   * @param {Choice[]} chosen
   * @param {string | null} key What was clicked, or null for a button.
   * @param {(choice: Choice) => boolean} confirms Whether a move that one click completes must still be confirmed.
   */
  async choose(chosen, key, confirms) {
    const [only] = chosen;
    const needsConfirming = (key !== null && only.in_set) || (this.steps.length === 0 && confirms(only));
    if (chosen.length === 1 && only.complete && !needsConfirming) return only;
    const next = await Promise.all(
      chosen.map(async (choice) => {
        const answer = await this.connection.ask("offers", { question: this.question, path: choice.path });
        if ("preview" in answer) return [{ ...choice, keys: [], ready: true, preview: answer.preview }];
        this.leftOut = answer.left_out;
        return answer.list.map(choiceOf);
      }),
    );
    this.steps.push({ key, chosen, next: next.flat() });
    return null;
  }

  /**
   * Acts on a click, and gives the move to make, or "miss" if the click means nothing.
   * @param {string[]} keys
   * @param {(choice: Choice) => boolean} confirms
   */
  async click(keys, confirms) {
    const found = this.match(keys);
    if (found) return this.choose(found.matches, found.key, confirms);
    const position = this.steps.findLastIndex(({ key }) => key !== null && keys.includes(key));
    if (position >= 0) {
      const { chosen, next } = this.steps[position];
      if (position === this.steps.length - 1 && next.length === 1 && next[0].ready && !chosen[0].in_set) return next[0];
      return this.#unpick(position);
    }
    const fresh = this.steps.some(({ chosen }) => chosen[0].in_set) ? null : this.match(keys, this.first, []);
    if (!fresh) return "miss";
    this.steps = [];
    return this.choose(fresh.matches, fresh.key, () => true);
  }

  /** Takes back a pick and those after it, but for the other members of its set. @param {number} position */
  async #unpick(position) {
    const [dropped, ...later] = this.steps.splice(position);
    for (const { key, chosen } of later) {
      const again = key !== null && dropped.chosen[0].in_set && chosen[0].in_set && this.match([key]);
      if (again) await this.choose(again.matches, again.key, () => true);
    }
    return null;
  }

  /** Begins a move by naming its action, which leaves only that action's first picks. @param {Choice[]} chosen */
  narrow(chosen) {
    this.steps = [{ key: null, chosen, next: chosen }];
  }

  back() {
    this.steps.pop();
  }
}
