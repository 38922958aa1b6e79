// The controls that act on the table as a whole, and not on a move.

import { button, dialog, fill, h } from "../dom.js";
import { counted } from "../words.js";

export class Controls {
  /** For the top bar. */
  tools = h("span.controls");
  /** What the tools were last drawn from. Drawing them again would lose a click that is under way. */
  #drawn = "";

  /**
   * @param {import("./connection.js").Connection} connection
   * @param {(deed: () => unknown) => void} act Does something in its turn, and shows why if it is refused.
   */
  constructor(connection, act) {
    /** @type {<K extends keyof Asks>(type: K, details: Asks[K][0]) => void} */
    this.ask = (type, details) => act(() => connection.ask(type, details));
  }

  /** Brings the tools up to date, and gives what belongs in the banner. @param {Frame} frame */
  update(frame) {
    this.frame = frame;
    const { author } = frame;
    const hasLines = author?.may_go_back && author.lines.length > 1;
    const state = JSON.stringify([hasLines, frame.may_concede, frame.may_take_back]);
    const tool = (/** @type {string} */ name, /** @type {() => unknown} */ use) =>
      button(name, use, { class: "quiet" });
    if (state !== this.#drawn)
      fill(
        this.tools,
        hasLines && tool("Lines", () => this.#showLines()),
        frame.may_concede &&
          !author &&
          h(
            "button.button.quiet",
            {
              type: "button",
              disabled: !frame.may_take_back,
              title: "Your last move, while nothing hidden has come to light and nobody else has acted",
              onclick: (/** @type {MouseEvent} */ { detail }) =>
                detail < 2 && this.ask("take_back", { moves: this.frame?.moves ?? 0 }),
            },
            "Take back",
          ),
        frame.may_concede && tool("Concede", () => this.#askToConcede()),
      );
    this.#drawn = state;
    return (
      frame.may_play_on &&
      h(
        "p.notice.paused",
        {},
        "The table is paused.",
        button(frame.over ? "Let it end here" : "Play on from here", () => this.ask("play_on", {})),
        author?.is_trying_an_edit && button("Go back to the old rules", () => this.ask("line", { line: author.line })),
      )
    );
  }

  #askToConcede() {
    const { seats = [], seat = null, author } = this.frame ?? {};
    const hasOthers = seats.length > 2 && seats.some(({ bot }, other) => !bot && other !== seat);
    const concede = () => {
      opened.close();
      this.ask("concede", {});
    };
    const opened = dialog(
      author && seat !== null ? `Concede for ${seats[seat].name}?` : "Concede this game?",
      h("p", {}, "This cannot be taken back.", hasOthers && " If the others can play on, the CPU takes your seat."),
      h(
        ".choices",
        {},
        button("Keep playing", () => opened.close(), { autofocus: true }),
        button("Concede", concede),
      ),
    );
  }

  #showLines() {
    const { author, may_play_on: isPaused } = this.frame ?? {};
    const rows = author?.lines.map((moves, line) => {
      const go = () => {
        opened.close();
        this.ask("line", { line });
      };
      return h(
        "li",
        {},
        h("b", {}, `Line ${line + 1}`),
        h("span.note", {}, counted(moves, "move")),
        line === author.line && !isPaused
          ? "In play"
          : button("Go there", go, { "aria-label": `Go to line ${line + 1}` }),
      );
    });
    const opened = dialog(
      "Lines of play",
      h(
        "p",
        {},
        "When a change of rules cuts the game short, the old line is kept with its rules. The oldest is first.",
      ),
      h("ul.tables", {}, rows ?? []),
    );
  }
}
