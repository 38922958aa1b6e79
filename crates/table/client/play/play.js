// A game in play: frames come in, and clicks go out as moves.

import { complaint } from "../api.js";
import { all, button, fill, h, pause } from "../dom.js";
import { knownTable, recall, rememberTable } from "../storage.js";
import { Screen, languageMenu } from "../table/screen.js";
import { keysOf, listed, prose, seatName } from "../words.js";
import { diagnosticsBanner, why, whyNot } from "./author.js";
import { Connection } from "./connection.js";
import { Controls } from "./controls.js";
import { invite, result, settings, verdict } from "./dialogs.js";
import { choosing, light, previewLine } from "./dock.js";
import { Picker } from "./picker.js";

/** @typedef {import("./picker.js").Choice} Choice */

/** @param {string} token */
export const showTable = (token) => new Play(token);

/** On a phone the table scrolls, and all that can be picked may be out of sight. @param {HTMLElement} felt */
function bringIntoView(felt) {
  const [lit, { top, bottom }] = [all(felt, ".lit"), felt.getBoundingClientRect()];
  const isInView = (/** @type {HTMLElement} */ element) => {
    const box = element.getBoundingClientRect();
    return box.top >= top && box.bottom <= bottom;
  };
  if (!lit.some(isInView)) (lit[0] ?? all(felt, ".near")[0])?.scrollIntoView({ block: "nearest" });
}

class Play {
  screen = new Screen();
  /** @type {Frame | null} */
  frame = null;
  /** @type {Picker | null} */
  picker = null;
  /** Frames that wait while a finished trick is shown. @type {Frame[]} */
  queue = [];
  /** Clicks are acted on one at a time, as each may need an answer from the server. */
  busy = Promise.resolve();
  /** The question whose answer has been sent. @type {number | null} */
  answered = null;
  /** The choices that were last drawn. Until they change, the table stays where it was scrolled to. @type {Choice[]} */
  offered = [];
  wantsRematch = false;
  /** Whether the keyboard is in use, so that the focus must be kept on something useful. */
  byKeyboard = false;
  /** @type {HTMLDialogElement | null} */
  resultDialog = null;

  /** @param {string} token */
  constructor(token) {
    this.token = token;
    this.id = token.split("-")[0];
    this.key = token.split("-")[1];
    this.connection = new Connection(token, {
      frame: (frame) =>
        this.receive(frame).catch((error) => {
          this.queue = [];
          fill(this.screen.banner, complaint(error));
          reportError(error);
        }),
      lost: (error, isFinal) => this.lose(error, isFinal),
    });
    this.controls = new Controls(this.connection, (deed) => this.act(deed));
    const { felt, dock } = this.screen;
    for (const area of [felt, dock]) {
      area.addEventListener("click", ({ target }) => {
        const element = target instanceof Element && target.closest("button[data-keys]");
        if (element instanceof HTMLElement) this.act(() => this.click(element));
        else if (area === felt && target instanceof Element && !target.closest("button"))
          this.act(() => this.picker?.steps.splice(0));
      });
      for (const type of ["pointerover", "focusin"]) area.addEventListener(type, ({ target }) => this.preview(target));
    }
    addEventListener("pointerdown", () => (this.byKeyboard = false));
    addEventListener("keydown", ({ key }) => {
      this.byKeyboard = true;
      if (key === "Escape" && !document.querySelector("dialog")) this.act(() => this.picker?.back());
    });
    this.screen.onInspect = ([key]) => this.frame?.author && why(this.connection, this.screen.notes, key);
    fill(dock, h("p.prompt", {}, "Joining the table…"));
  }

  /** @param {Frame} frame */
  async receive(frame) {
    if (this.queue.push(frame) > 1) return;
    for (; this.queue.length > 0; this.queue.shift()) {
      const [next] = this.queue;
      const previous = this.frame;
      const isSame = previous?.moves === next.moves && !next.picture.layout;
      if (!isSame) this.screen.felt.classList.remove("choosing");
      await this.screen.show(
        next.picture,
        next.seats,
        next.seat,
        this.queue.length > 3 ? 0 : Math.min(1100, next.pace * 2.5),
      );
      this.frame = next;
      if (next.picture.layout) this.answered = null;
      if (next.question !== this.picker?.question || next.picture.layout) {
        this.picker =
          next.question === null || !next.offers ? null : new Picker(next.question, next.offers, this.connection);
      }
      if (next.picture.layout || previous?.pace !== next.pace) this.drawTools(next);
      this.drawBanner(next);
      this.drawChoices();
      this.follow(next, previous);
    }
  }

  /**
   * Whatever a frame sets off besides being drawn.
   * @param {Frame} frame
   * @param {Frame | null} previous
   */
  follow(frame, previous) {
    const { sight } = this.screen;
    if (!sight) return;
    const known = knownTable(this.id) ?? {
      id: this.id,
      name: sight.layout.name,
      started: Date.now(),
      over: !frame.over,
      links: [],
    };
    const hasLink = known.links.some(({ token }) => token === this.token);
    if (known.over !== frame.over || !hasLink) {
      const own = {
        role: frame.role,
        name: frame.seat === null ? null : seatName(sight, frame.seat),
        token: this.token,
      };
      rememberTable({ ...known, over: frame.over, links: hasLink ? known.links : [...known.links, own] });
    }
    if (!previous && location.hash === "#invite") {
      history.replaceState(null, "", location.pathname);
      invite(known.links);
    }
    if (frame.rematch && this.wantsRematch) this.joinRematch(frame.rematch);
    if (!frame.over) this.resultDialog?.close();
    else if (!previous?.over)
      pause(previous ? 900 : 0).then(
        () => this.frame?.over && (this.resultDialog = result(sight, frame.failure, this.afterGame(frame))),
      );

    // Against people, an instant pass would tell them that there was nothing else to do.
    const isAlone = frame.seats.every(({ bot }, seat) => bot || seat === frame.seat);
    const [only, ...others] = this.picker?.first ?? [];
    if (
      only?.action === "pass" &&
      only.pick === null &&
      others.length === 0 &&
      isAlone &&
      !frame.author &&
      recall("autoPass")
    ) {
      const { picker } = this;
      pause(sight.scene.stack.length > 0 ? frame.pace : frame.pace / 10).then(() =>
        this.act(() => picker === this.picker && this.send(only)),
      );
    }
  }

  /**
   * @param {unknown} error
   * @param {boolean} isFinal
   */
  lose(error, isFinal) {
    this.picker = null;
    this.drawChoices();
    fill(this.screen.banner, complaint(error));
    fill(
      this.screen.dock,
      h("p.prompt", {}, isFinal ? h("a.button", { href: "/" }, "Go to the lobby") : "Reconnecting…"),
    );
  }

  /** Does something for the player, and then shows the choices, or why it could not be done. @param {() => unknown} deed */
  act(deed) {
    this.screen.dock.ariaBusy = "true";
    const done = (this.busy = this.busy.then(async () => {
      try {
        await deed();
      } catch (error) {
        this.answered = null;
        this.picker?.steps.splice(0);
        fill(this.screen.banner, complaint(error));
      }
      if (this.picker) this.drawChoices();
      if (done === this.busy) this.screen.dock.ariaBusy = null;
    }));
  }

  /** The move that is being built, unless the table is between two positions. */
  get livePicker() {
    return this.picker?.question === this.answered ? null : this.picker;
  }

  /** @param {HTMLElement} element */
  async click(element) {
    const { livePicker: picker, screen, frame } = this;
    let keys = keysOf(element);
    // A click on what lies in a cell is meant for the cell, if only that can be picked.
    const floor = element.closest(".cell")?.querySelector(".floor");
    const isCellWanted = floor instanceof HTMLElement && picker?.match(keysOf(floor).slice(0, 1));
    if (floor instanceof HTMLElement && isCellWanted && !picker?.match(keys)) keys = keysOf(floor);
    const outcome = picker && element.isConnected ? await picker.click(keys, !recall("oneClick")) : "miss";
    if (outcome !== "miss") return outcome && this.send(outcome);
    if (picker && frame?.author && screen.sight && element.isConnected)
      return whyNot(this.connection, screen.sight, picker, keys[0]);
    const pile = element.closest(".pile");
    if (pile instanceof HTMLElement) screen.browse(Number(pile.dataset.zone));
    else screen.inspectAlone(keys);
  }

  /** @param {Choice} choice */
  async send({ path }) {
    const { livePicker: picker } = this;
    if (!picker) return;
    this.answered = picker.question;
    this.drawChoices();
    await this.connection.ask("move", { question: picker.question, path });
  }

  /** Says what the move under the pointer would do. @param {EventTarget | null} target */
  preview(target) {
    const { livePicker: picker, screen } = this;
    const element = target instanceof Element && target.closest("button");
    const line = screen.dock.querySelector(".preview");
    if (!element || !picker || !screen.sight || !line) return;
    const choice =
      picker.match(keysOf(element))?.matches[0] ??
      picker.choices.find(({ path }) => path.join() === element.dataset.choice);
    if (choice?.preview) fill(line, previewLine(screen.sight, choice.preview));
  }

  drawChoices() {
    const { frame, livePicker: picker } = this;
    const { sight, felt, dock, lastMove } = this.screen;
    if (!sight || !frame) return;
    const unlit = light(felt, sight, picker);
    dock.classList.toggle("yours", picker !== null);
    dock.dataset.moves = String(frame.moves);
    if (picker) {
      const choose = (/** @type {Choice[]} */ chosen) =>
        this.act(async () => {
          const move = this.livePicker?.choices.includes(chosen[0]) && (await picker.choose(chosen, null, false));
          if (move) await this.send(move);
        });
      fill(
        dock,
        choosing(sight, picker, unlit, {
          choose,
          read: (keys) => this.screen.inspectAlone(keys),
          back: () => this.act(() => picker.back()),
        }),
      );
      if (picker.steps.length === 0 && picker.leftOut === 0) fill(all(dock, ".preview")[0], prose(sight, lastMove));
      if (this.byKeyboard) this.keepFocus(picker);
      else if (picker.choices !== this.offered) bringIntoView(felt);
      this.offered = picker.choices;
    } else if (frame.over) {
      fill(
        dock,
        h(".asking", {}, h("p.prompt", {}, verdict(sight, frame.failure))),
        h(".choices", {}, this.afterGame(frame)),
      );
    } else {
      const waitingFor = listed(
        sight.scene.deciders.filter((seat) => seat !== frame.seat).map((seat) => seatName(sight, seat)),
      );
      fill(
        dock,
        h(
          ".asking",
          {},
          h("p.prompt", {}, lastMove ? prose(sight, lastMove) : "The game begins."),
          h("p.preview", {}, waitingFor && `Waiting for ${waitingFor}…`),
        ),
      );
    }
  }

  /** @param {Picker} picker */
  keepFocus(picker) {
    const { felt, dock } = this.screen;
    const focused = document.activeElement;
    if (focused?.closest("dialog, .top-bar, .sidebar")) return;
    const [target] = [...all(felt, ".target"), ...(picker.steps.length > 0 ? all(dock, ".primary") : [])];
    if (focused?.matches(".target") || (!target && focused?.matches(".lit, .picked"))) return;
    (target ?? all(felt, ".near .lit")[0] ?? all(felt, ".lit")[0] ?? all(dock, "button, select")[0])?.focus();
  }

  /** @param {Frame} frame */
  mayDirect = (frame) => frame.role !== "spectator" || frame.seats.every(({ bot }) => bot);

  /** @param {Frame} frame */
  afterGame(frame) {
    if (!frame.has_record) return [h("p.note", {}, "The author may still go on with this game.")];
    const again = () =>
      this.act(async () => {
        this.wantsRematch = true;
        if (this.frame?.rematch) this.joinRematch(this.frame.rematch);
        else await this.connection.ask("rematch", {});
      });
    return [
      (frame.rematch || this.mayDirect(frame)) &&
        button(frame.rematch ? "Join the next game" : "Play again", again, { class: "primary", autofocus: true }),
      h("a.button", { href: `/replay/${this.token}` }, "Step through"),
      h("a.button", { href: `/api/tables/${this.token}/record`, download: "" }, "Download the record"),
      h("a.button", { href: "/" }, "Lobby"),
    ];
  }

  /** The next table has the same keys. @param {string} id */
  joinRematch(id) {
    const known = knownTable(this.id);
    if (known && !knownTable(id))
      rememberTable({
        ...known,
        id,
        started: Date.now(),
        over: false,
        links: known.links.map((link) => ({ ...link, token: link.token.replace(this.id, id) })),
      });
    location.assign(`/table/${id}-${this.key}`);
  }

  /** @param {Frame} frame */
  drawBanner(frame) {
    const warning =
      frame.has_author &&
      !frame.author &&
      frame.moves < 4 &&
      "This is a test table: its author can see every card and take moves back.";
    fill(
      this.screen.banner,
      frame.author && diagnosticsBanner(frame.author),
      [frame.notice, warning].map((text) => text && h("p.notice", { role: "status" }, text)),
      this.controls.update(frame),
    );
  }

  /** @param {Frame} frame */
  drawTools(frame) {
    const { sight, tools } = this.screen;
    if (!sight) return;
    const { connection } = this;
    const tool = (/** @type {string} */ name, /** @type {() => unknown} */ deed, attributes = {}) =>
      button(name, () => this.act(deed), { class: "quiet", ...attributes });
    const links = knownTable(this.id)?.links ?? [];
    const pace = this.mayDirect(frame) && frame.seats.some(({ bot }) => bot) ? frame.pace : null;
    const focused = all(tools, "button, select").findIndex((control) => control === document.activeElement);
    fill(
      tools,
      frame.author && [
        tool("Undo", () => connection.ask("undo", {})),
        tool("Reveal all", () => connection.ask("reveal", { reveals: !frame.author?.reveals }), {
          "aria-pressed": String(frame.author.reveals),
        }),
        tool(
          "Why not?",
          () => this.picker && this.screen.sight && whyNot(connection, this.screen.sight, this.picker, null),
          { title: "Why each action that is not on offer is not" },
        ),
      ],
      this.controls.tools,
      languageMenu(sight.layout, () => this.act(() => connection.ask("language", { language: recall("language") }))),
      links.length > 1 && tool("Invite", () => invite(links)),
      tool("Settings", () =>
        settings(sight, pace, (wanted) => this.act(() => connection.ask("pace", { pace: wanted }))),
      ),
    );
    all(tools, "button, select")[focused]?.focus();
  }
}
