// Telling a second click that was not meant from one that was. After a click, another button may lie under the pointer.

/** Milliseconds for which a click in the same place is taken for a slip: usually, and after a turn has been ended. */
const BRIEFLY = 450;
const AFTER_A_TURN = 1000;
/** Pixels, by the kind of pointer. */
const REACH = { mouse: 8, other: 28 };

export class SlipGuard {
  /** The last click that counted. */
  #last = { x: NaN, y: NaN, until: 0 };

  /**
   * Whether a click is to be ignored. If not, it is the one that later clicks are judged by.
   * @param {MouseEvent} click
   * @param {{ endsTurn: boolean, isHarmless: boolean, byKeyboard: boolean }} meaning What it would do, and how it came.
   */
  isSlip(click, { endsTurn, isHarmless, byKeyboard }) {
    const { x, y, until } = this.#last;
    const hasPlace = click.detail > 0;
    const reach = click instanceof PointerEvent && click.pointerType === "mouse" ? REACH.mouse : REACH.other;
    // The focus moves on after each pick, so only the ending of a turn is guarded from a second Enter.
    const isAgain = hasPlace ? Math.hypot(click.clientX - x, click.clientY - y) <= reach : byKeyboard && endsTurn;
    if (isAgain && !isHarmless && (click.timeStamp < until || click.detail === 2)) return true;
    this.#last = { x: click.clientX, y: click.clientY, until: click.timeStamp + (endsTurn ? AFTER_A_TURN : BRIEFLY) };
    return false;
  }
}
