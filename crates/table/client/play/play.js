// A game in play: frames come in, and clicks go out as moves.

import { complaint } from "../api.js";
import { all, button, fill, h, own, pause } from "../dom.js";
import { knownTable, recall, rememberTable } from "../storage.js";
import { Screen, languageMenu } from "../table/screen.js";
import { actionLook, keysOf, listed, prose, seatName } from "../words.js";
import { diagnosticsBanner, why, whyNot } from "./author.js";
import { Connection } from "./connection.js";
import { Controls } from "./controls.js";
import { invite, result, rules, settings, verdict } from "./dialogs.js";
import { choosing, light, previewLine } from "./dock.js";
import { watchGestures } from "./gestures.js";
import { Picker } from "./picker.js";
import { keyName, passedUp } from "./prompt.js";
import { whyNotInWords } from "./reasons.js";
import { closingLines, showRecap } from "./recap.js";
import { SlipGuard } from "./slips.js";

/** @typedef {import("./picker.js").Choice} Choice */

/** @param {string} token */
export const showTable = (token) => new Play(token);

/** Moves that are made together stop here, in case each brings on another. */
const LONGEST_BATCH = 100;

/** On a phone the table scrolls, and all that can be picked may be out of sight. @param {HTMLElement} felt */
function bringIntoView(felt) {
  const [lit, [held]] = [all(felt, ".lit, .tap"), all(felt, ".held")];
  const { top, bottom } = felt.getBoundingClientRect();
  const isInView = (/** @type {HTMLElement} */ element) => {
    const box = element.getBoundingClientRect();
    return box.top >= top && box.bottom <= bottom - (held?.offsetHeight ?? 0);
  };
  // A card in the hand is played to the trick, which must be seen first.
  const [played] = all(felt, ".trick .card");
  if (played && !isInView(played)) played.scrollIntoView({ block: "start" });
  else if (!lit.some((element) => held?.contains(element) || isInView(element)))
    lit[0]?.scrollIntoView({ block: "center", inline: "nearest" });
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
  /** The keys of what was picked in a move that waits for the others'. @type {string[]} */
  sealed = [];
  /** The name of that move's action. @type {string | null} */
  sealedAction = null;
  /** The name of what the last move picked first. @type {string | null} */
  lastPicked = null;
  /** Why the last click could pick nothing. @type {HTMLElement | null} */
  refusal = null;
  /** The lines that ended the last deal. @type {LogLine[]} */
  closing = [];
  slips = new SlipGuard();
  /** Called when a frame has been drawn, or the connection is lost. */
  wake = () => {};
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
      area.addEventListener("click", (click) => this.isSlip(click) && click.stopPropagation(), true);
      area.addEventListener("click", ({ target }) => {
        const element = target instanceof Element && target.closest("button[data-keys]");
        if (element instanceof HTMLElement) this.act(() => this.click(element));
        else if (target instanceof HTMLElement && target.matches(".tap"))
          this.choose(this.picker?.choices.filter(({ path }) => path.join() === target.dataset.choice) ?? []);
        else if (area === felt && target instanceof Element && !target.closest("button"))
          this.act(() => this.picker?.steps.splice(0));
      });
      for (const type of ["pointerover", "focusin"]) area.addEventListener(type, ({ target }) => this.preview(target));
    }
    watchGestures(felt, {
      lift: (card) => this.act(() => this.lift(card)),
      drop: (onto, hasLeftItsPlace) => this.act(() => this.drop(onto, hasLeftItsPlace)),
      read: (card) => this.screen.inspectAlone(keysOf(card)),
    });
    addEventListener("pointerdown", () => (this.byKeyboard = false));
    addEventListener("keydown", (event) => {
      const { key } = event;
      this.byKeyboard = true;
      // A key that is held down would make move after move.
      if (event.repeat && key === "Enter") event.preventDefault();
      if (key === "Escape" && !document.querySelector("dialog")) this.act(() => this.picker?.back());
    });
    this.screen.onRedraw = () => this.picker && this.drawChoices();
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
      if (next.picture.layout || next.picture.motions.length > 0 || next.picture.log.length > 0) this.unseal();
      await this.pauseAtEndOfDeal(next);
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
        if (this.picker?.isPayment) this.picker.payingFor = this.lastPicked;
        this.refusal = null;
      }
      if (next.picture.layout || previous?.pace !== next.pace) this.drawTools(next);
      this.drawBanner(next);
      this.drawChoices();
      this.follow(next, previous);
      this.wake();
    }
  }

  /** The end of the last deal is told with the result. @param {Frame} frame */
  async pauseAtEndOfDeal({ picture, seat }) {
    const { sight } = this.screen;
    const lines = sight && closingLines(sight, picture);
    if (picture.layout || picture.log.length > 0) this.closing = lines ?? [];
    if (!sight || !lines || picture.scene.ending || seat === null || !recall("pauseAfterDeals")) return;
    await showRecap({ ...sight, faces: { ...sight.faces, ...picture.faces } }, picture.scene, lines);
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
        () =>
          this.frame?.over && (this.resultDialog = result(sight, frame.failure, this.closing, this.afterGame(frame))),
      );

    this.answerRoutine(frame, sight);
  }

  /**
   * Makes the moves that the player has left to the page.
   * @param {Frame} frame
   * @param {Sight} sight
   */
  answerRoutine(frame, sight) {
    const { picker } = this;
    const autopay = picker?.first.find(({ action }) => action === "autopay");
    // After a move is taken back to a payment, paying again at once would undo that.
    if (autopay && recall("autoPay") && !frame.picture.layout)
      return this.act(() => picker === this.picker && this.send(autopay));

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
    this.wake();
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
        this.refusal = null;
        await deed();
      } catch (error) {
        this.answered = null;
        this.unseal();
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

  /** @param {MouseEvent} click */
  isSlip(click) {
    const element = click.target instanceof Element && click.target.closest("button");
    if (!element) return false;
    const { picker } = this;
    const [choice, ...others] = picker?.match(keysOf(element))?.matches ?? [];
    const isEnding = element.dataset.choice && picker?.steps[0]?.chosen[0].outlook?.ends_turn;
    return this.slips.isSlip(click, {
      endsTurn: Boolean("endsTurn" in element.dataset || isEnding || choice?.outlook?.ends_turn),
      isHarmless: choice?.outlook?.batch === "play" && others.length === 0,
      // The Enter that confirms a move's picks comes straight after the last of them.
      byKeyboard: this.byKeyboard && !picker?.picked.length,
    });
  }

  /** Whether a move that one click would make asks first. @param {Choice} choice */
  mustConfirm = ({ action, keys, outlook }) => {
    const { picker, screen } = this;
    if (!picker || !screen.sight) return false;
    const hinted = own(screen.sight.layout.actions, action)?.confirm;
    if (keys.length === 0) return hinted ?? (Boolean(outlook?.ends_turn) && passedUp(screen.sight, picker).length > 0);
    // A card that a question asks for is expected to go.
    const isAsked = screen.sight.scene.prompt !== null;
    return recall("confirmAll") || (hinted ?? (!isAsked && Boolean(outlook?.destroys)));
  };

  /** A click on what lies in a cell is meant for the cell or its base, if only that can be picked. @param {HTMLElement} element */
  meantBy(element) {
    const [{ picker }, floor] = [this, element.closest(".cell")?.querySelector(".floor")];
    const isFloorMeant = floor instanceof HTMLElement && picker?.match(keysOf(floor)) && !picker.match(keysOf(element));
    return keysOf(isFloorMeant ? floor : element);
  }

  /** @param {HTMLElement} element */
  async click(element) {
    const { livePicker: picker, screen, frame } = this;
    const keys = this.meantBy(element);
    const outcome = picker && element.isConnected ? await picker.click(keys, this.mustConfirm) : "miss";
    if (outcome !== "miss") return outcome && this.send(outcome);
    if (picker && screen.sight && element.isConnected) {
      if (frame?.author) return whyNot(this.connection, screen.sight, picker, keys[0]);
      this.refusal = await whyNotInWords(this.connection, screen.sight, picker, keys[0]);
    }
    const pile = element.closest(".pile");
    if (pile instanceof HTMLElement) screen.browse(Number(pile.dataset.zone));
    else screen.inspectAlone(keys, this.refusal?.cloneNode(true));
  }

  /** Acts on a button. @param {Choice[]} chosen */
  choose(chosen) {
    this.act(async () => {
      const { livePicker: picker } = this;
      const move = picker?.choices.includes(chosen[0]) && (await picker.choose(chosen, null, this.mustConfirm));
      if (move) await this.send(move);
    });
  }

  /** A card that is dragged is picked, so that its targets light up. @param {HTMLElement} card */
  async lift(card) {
    const { livePicker: picker } = this;
    if (!picker || !card.isConnected || card.matches(".picked")) return;
    // Later in a move it may be the last pick, which must wait for the drop.
    if (!picker.steps.some(({ chosen }) => chosen[0].in_set)) picker.steps.splice(0);
    if (picker.match(keysOf(card))) await picker.click(keysOf(card), () => true);
  }

  /**
   * @param {HTMLElement | null} onto
   * @param {boolean} hasLeftItsPlace
   */
  async drop(onto, hasLeftItsPlace) {
    const { livePicker: picker } = this;
    const [first] = picker?.steps[0]?.chosen ?? [];
    if (!picker || !first || picker.steps.at(-1)?.chosen[0].in_set) return;
    const [only, ...others] = picker.choices;
    const slot = onto?.matches(".tap") && picker.choices.filter(({ path }) => path.join() === onto.dataset.choice);
    if (slot) this.choose(slot);
    else if (onto && picker.match(this.meantBy(onto))) await this.click(onto);
    else if (!hasLeftItsPlace) picker.steps.splice(0);
    else if (only?.ready && others.length === 0 && !this.mustConfirm(first)) await this.send(only);
  }

  /** @param {Choice} choice */
  async send({ path, action }) {
    const { livePicker: picker, frame, screen } = this;
    if (!picker || !screen.sight) return;
    const keys = [...picker.picked, ...(picker.first.find((choice) => choice.path === path)?.keys.slice(0, 1) ?? [])];
    if (!picker.isPayment) this.lastPicked = keys.length > 0 ? keyName(screen.sight, keys[0]) : null;
    this.unseal();
    if (screen.sight.scene.deciders.length > 1)
      [this.sealed, this.sealedAction] = [keys, actionLook(screen.sight.layout, action).name];
    this.answered = picker.question;
    this.drawChoices();
    await this.connection.ask("move", { question: picker.question, path });
    return frame?.moves;
  }

  unseal() {
    [this.sealed, this.sealedAction] = [[], null];
  }

  /** Resolves once the table has been drawn with another number of moves, or the connection is lost. @param {number} [moves] */
  async movedOnFrom(moves) {
    while (this.frame?.moves === moves && this.picker)
      await new Promise((resolve) => (this.wake = () => resolve(null)));
  }

  /** Makes such moves one by one, for as long as one is on offer. @param {(choice: Choice) => boolean} isWanted */
  async makeAll(isWanted) {
    const turn = this.screen.sight?.scene.turn;
    for (let made = 0; made < LONGEST_BATCH && this.screen.sight?.scene.turn === turn; made++) {
      const choice = this.livePicker?.first.find(isWanted);
      if (!choice) return;
      await this.movedOnFrom(await this.send(choice));
    }
  }

  /** Takes back each card that has been paid with, and then the move. */
  async cancelPayment() {
    while (this.picker?.isPayment && this.frame?.may_take_back) {
      const { moves } = this.frame;
      await this.connection.ask("take_back", { moves });
      await this.movedOnFrom(moves);
    }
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
    const unlit = light(felt, sight, picker, this.sealed);
    dock.classList.toggle("yours", picker !== null);
    dock.dataset.moves = String(frame.moves);
    if (picker) {
      fill(
        dock,
        choosing(sight, picker, unlit, {
          choose: (chosen) => this.choose(chosen),
          read: (keys) => this.screen.inspectAlone(keys),
          makeAll: (isWanted) => this.act(() => picker === this.livePicker && this.makeAll(isWanted)),
          narrow: (chosen) => this.act(() => picker === this.livePicker && picker.narrow(chosen)),
          back: () => this.act(() => picker.back()),
          cancelPayment: picker.isPayment && frame.may_take_back ? () => this.act(() => this.cancelPayment()) : null,
        }),
      );
      if (this.refusal) fill(all(dock, ".preview")[0], this.refusal);
      else if (picker.steps.length === 0 && picker.leftOut === 0)
        fill(all(dock, ".preview")[0], prose(sight, lastMove));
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
      const sealed =
        this.sealedAction && `Your choice is sealed${this.sealed.length > 0 ? "" : `: ${this.sealedAction}`}.`;
      const waitingFor = listed(
        sight.scene.deciders.filter((seat) => seat !== frame.seat).map((seat) => seatName(sight, seat)),
      );
      fill(
        dock,
        h(
          ".asking",
          {},
          h("p.prompt", {}, sealed || (lastMove ? prose(sight, lastMove) : "The game begins.")),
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
      tool("Rules", () => rules(this.token)),
      tool("Settings", () =>
        settings(sight, pace, (wanted) => this.act(() => connection.ask("pace", { pace: wanted }))),
      ),
    );
    all(tools, "button, select")[focused]?.focus();
  }
}
