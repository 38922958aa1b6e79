// The page around the table, which a game in play and a replay share: the heading, the inspector and the log.

import { all, button, dialog, fill, h, own, pause, select } from "../dom.js";
import { recall, remember } from "../storage.js";
import { counted, keyOf, keysOf, pieceAt, prose, seatTag, sentence, spaced, whyItEnded, zoneTitle } from "../words.js";
import { animate, passingScene, survey } from "./animate.js";
import { drawArrows } from "./arrows.js";
import { card, faceOf, factsOf, fieldOf, isBare, isPlayingCard, nameOf } from "./card.js";
import { steer } from "./keyboard.js";
import { withMana } from "./mana.js";
import { markCards } from "./marks.js";
import { ambience, stage } from "./stage.js";
import { placed, stack, stacked } from "./zones.js";

/** Everything on the table is measured in ems, so that one font size fits it to the window. */
const SCALES = { least: 10.5, most: 21, step: 0.5 };
/** Milliseconds for which someone else's card is shown over the table. */
const SPOTLIGHT = 2200;
const MOST_LOG_LINES = 1200;
const isPhone = () => matchMedia("(max-width: 760px), (max-height: 500px)").matches;

/**
 * A card in full, with all that is known of it.
 * @param {CardContext} context
 * @param {Piece} piece
 */
export function details(context, piece) {
  const printed = context.faces[piece.id];
  const other = piece.acts_as !== undefined && piece.acts_as === printed.back ? piece.id : printed.back;
  const behaviours = fieldOf(context, piece, "behaviours");
  const keywords = (Array.isArray(behaviours) ? behaviours : []).map((word) => [
    spaced(word),
    own(context.layout.behaviours, word) ?? "",
  ]);
  const facts = [...factsOf(context, piece), ...keywords].map(([name, value]) =>
    h("div", { class: value.length > 24 && "long" }, h("dt", {}, sentence(name)), h("dd", {}, withMana(value))),
  );
  const reverse = other &&
    context.faces[other] && [h("p.caption", {}, "Its other face"), card(context, { id: other }, "full")];
  return h(".details", {}, card(context, piece, "full"), h("dl", {}, facts), reverse || null);
}

/**
 * @param {Layout} layout
 * @param {() => unknown} changed
 */
export function languageMenu(layout, changed) {
  if (layout.languages.length < 2) return null;
  const nameIn = (/** @type {string} */ code) => {
    try {
      return new Intl.DisplayNames([code], { type: "language" }).of(code) ?? code;
    } catch {
      return code;
    }
  };
  const wanted = recall("language").toLowerCase();
  const chosen =
    [wanted, wanted.split(/[-_]/)[0]]
      .map((code) => layout.languages.find((known) => known.toLowerCase() === code))
      .find(Boolean) ?? "en";
  return select(
    "Card language",
    layout.languages.map((code) => [code, nameIn(code)]),
    chosen,
    (code) => {
      remember("language", code);
      changed();
    },
  );
}

export class Screen {
  felt = h("main.felt");
  dock = h("footer.dock");
  tools = h("nav.tools", { "aria-label": "Table" });
  banner = h(".banner");
  /** Below the inspected card, for the author's answers. */
  notes = h(".notes");
  /** @type {Sight | null} */
  sight = null;
  /** The latest move in the log. @type {string} */
  lastMove = "";
  /** Called with the keys of what is being inspected. @type {(keys: string[]) => void} */
  onInspect = () => {};
  /** Called when the window has changed, and the table may have been drawn anew. */
  onRedraw = () => {};

  #heading = h(".heading");
  #inspector = h(".inspected");
  #log = h("ol.log", { tabindex: 0, "aria-label": "Log" });
  #announcer = h(".announcer", { "aria-live": "polite" });
  #layer = h(".effects", { "aria-hidden": "true" });
  #side = h(
    "aside.sidebar",
    {},
    h("section.inspector", { "aria-label": "Inspector" }, this.#inspector, this.notes),
    this.#log,
  );
  #spotlight = h(".spotlight", { "aria-hidden": "true" });
  #isDrawnForPhone = false;
  #scale = SCALES.most;
  /** The card in the inspector, with its keys if it was pointed at. @type {{ id: string, keys?: string[] } | null} */
  #inspected = null;

  constructor() {
    const home = h("a.home", { href: "/", "aria-label": "Lobby" }, h("img", { src: "/client/icon.svg", alt: "" }));
    const log = button("Log", () => this.#openLog(), { class: "quiet narrow-only" });
    const menu = button("Menu", () => this.tools.classList.toggle("open"), { class: "quiet menu" });
    addEventListener(
      "click",
      ({ target }) => target === menu || target instanceof HTMLSelectElement || this.tools.classList.remove("open"),
    );
    addEventListener("pointerdown", () => this.#spotlight.getAnimations().forEach((animation) => animation.cancel()));
    const play = h(".play", {}, this.banner, this.felt, this.dock, this.#spotlight);
    fill(
      document.body,
      h(".screen", {}, h("header.top-bar", {}, home, this.#heading, this.tools, log, menu), play, this.#side),
      this.#layer,
      this.#announcer,
    );
    for (const type of ["pointerover", "focusin"]) {
      play.addEventListener(type, ({ target }) => {
        const element = target instanceof Element && target.closest(".card[data-keys], .plate, [data-about]");
        if (element instanceof HTMLElement)
          this.inspect(element.dataset.about ? [element.dataset.about] : keysOf(element));
      });
    }
    this.felt.addEventListener("click", ({ target }) => {
      const index = target instanceof HTMLElement && target.dataset.browse;
      if (index) this.browse(Number(index));
    });
    new ResizeObserver(() => (this.#log.scrollTop = this.#log.scrollHeight)).observe(this.#log);
    addEventListener("resize", () => {
      if (this.sight && isPhone() !== this.#isDrawnForPhone) this.#draw(this.sight, []);
      this.#fit(true);
      if (this.sight) drawArrows(this.felt, this.sight);
      this.onRedraw();
    });
    addEventListener("keydown", (event) => this.usesArrows && steer(play, event));
  }

  usesArrows = true;

  /**
   * Draws a picture, and resolves once it is on the table.
   * @param {Picture} picture
   * @param {Sitter[]} seats
   * @param {number | null} me
   * @param {number} linger How long to show a finished trick, in milliseconds.
   */
  async show(picture, seats, me, linger) {
    const old = this.sight;
    const layout = picture.layout ?? old?.layout;
    if (!layout) return;
    const sight = { layout, faces: { ...old?.faces, ...picture.faces }, scene: picture.scene, seats, me };
    markCards(sight);
    this.#write(sight, picture.log, picture.layout !== null);
    const passing = old && linger > 0 && passingScene(old, picture.motions);
    if (passing) {
      this.#draw({ ...sight, scene: passing.scene }, passing.first);
      await pause(passing.isShared ? linger : linger / 2);
    }
    this.#draw(sight, passing ? passing.rest : picture.motions);
    if (picture.layout) this.#inspectAgain(sight, picture.faces);
    if (sight.scene.asker) return this.inspect([keyOf(sight.scene.asker)]);
    if (old) this.#showPlay(sight, old.scene, picture);
  }

  /**
   * Someone else's card may be gone from the table sooner than it can be read.
   * @param {Sight} sight
   * @param {Scene} before
   * @param {Picture} picture
   */
  #showPlay(sight, before, { motions, log }) {
    const line = log.find(({ kind }) => kind === "move");
    const mover = before.deciders.length === 1 ? before.deciders[0] : sight.me;
    // The cards that pay for a play go to a pile, and the card itself is laid out.
    const laid = motions.find(
      (motion) =>
        motion.kind === "moved" &&
        motion.owner === mover &&
        ["row", "trick"].includes(sight.layout.zones[before.zones[motion.to ?? -1]?.id]?.layout),
    );
    const isUsed = (/** @type {string} */ id) =>
      motions.some((motion) => motion.kind === "moved" && motion.id === id && motion.owner !== sight.me) ||
      before.zones.some(
        (zone) => zone.in_sight && zone.pieces.some((piece) => piece.id === id && piece.owner === mover),
      );
    const id = (laid?.kind === "moved" && laid.id) || line?.cards.find(isUsed);
    if (mover === sight.me || mover === null || !id || isPlayingCard(sight.faces[id], { id })) return;
    this.#showDetails(sight, { id });
    // A card that is paid for by hand is still hidden when its move is logged.
    if (!line && /\ba card\b/.test(this.lastMove)) {
      this.lastMove = this.lastMove.replace("a card", () => nameOf(sight, { id }));
      fill(all(this.#log, ".move").at(-1) ?? h("li"), prose(sight, this.lastMove));
    }
    // The log has said all that there is to read on it.
    if (isBare(sight.faces[id])) return;
    const words = line?.cards.includes(id)
      ? prose(sight, line.text)
      : [seatTag(sight, mover), ` plays ${nameOf(sight, { id })}`];
    fill(this.#spotlight, h("p", {}, words), card(sight, { id }, "full"));
    this.#spotlight.getAnimations().forEach((animation) => animation.cancel());
    this.#spotlight.animate({ opacity: [1, 1, 0], offset: [0, 0.9, 1] }, SPOTLIGHT);
  }

  /**
   * @param {Sight} sight
   * @param {Motion[]} motions
   */
  #draw(sight, motions) {
    const { layout, scene } = sight;
    const [before, isNewRound] = [survey(this.felt), scene.round !== this.sight?.scene.round];
    const focused = this.felt.contains(document.activeElement)
      ? /** @type {HTMLElement} */ (document.activeElement).dataset.keys
      : undefined;
    this.sight = sight;
    document.title = `${sight.me !== null && scene.deciders.includes(sight.me) ? "▶ " : ""}${layout.name}`;
    const phase = own(layout.phases, scene.phase);
    const moment = scene.ending
      ? ["Game over"]
      : [
          `Round ${scene.round}`,
          scene.turn > 0 && `Turn ${scene.turn}`,
          scene.phase && sentence(spaced(phase?.name ?? scene.phase)),
        ];
    fill(
      this.#heading,
      h("h1", {}, layout.name),
      h("span.moment", { title: phase?.description }, moment.filter(Boolean).join(" · ")),
    );
    this.felt.style.setProperty("--felt", layout.table.colour ?? "#1f4d3c");
    this.felt.style.setProperty("--ambience", ambience(sight));
    this.felt.style.setProperty("--picture", layout.table.image ? `url("${layout.table.image}")` : "none");
    const scrolled = all(this.felt, "[data-zone] > .cards").map((row) => ({
      zone: row.parentElement?.dataset.zone,
      left: row.scrollLeft,
    }));
    const [drawn, top] = [stage(sight), this.felt.scrollTop];
    // On a phone the table scrolls, and the hand and the numbers beside it stay in view below it.
    const held = (this.#isDrawnForPhone = isPhone()) && drawn.querySelector(".near .hands:has(.open)");
    fill(
      this.felt,
      drawn,
      held && h(".held.near", { "data-seat": sight.me ?? 0 }, drawn.querySelector(".near .plate"), held),
    );
    // Tab stops only at what can be picked. The arrow keys reach the rest.
    all(this.felt, "[data-keys]").forEach((element) => (element.tabIndex = -1));
    if (focused) all(this.felt, `[data-keys="${focused}"]`)[0]?.focus({ preventScroll: true });
    this.#fit(isNewRound);
    this.felt.scrollTop = top;
    for (const { zone, left } of scrolled)
      if (left > 0) all(this.felt, `[data-zone="${zone}"] > .cards`)[0]?.scrollTo({ left });
    drawArrows(this.felt, sight);
    if (before.boxes.size > 0) animate({ felt: this.felt, layer: this.#layer, sight, before, motions });
  }

  /** The table grows only when asked, so that it does not breathe with every move. @param {boolean} mayGrow */
  #fit(mayGrow) {
    const { felt } = this;
    const fits = (/** @type {number} */ scale) => {
      felt.style.fontSize = this.#layer.style.fontSize = `${scale}px`;
      const drawn = /** @type {HTMLElement | null} */ (felt.firstElementChild);
      felt.querySelector(".arrows")?.remove();
      return !drawn || (drawn.offsetHeight <= felt.clientHeight && drawn.scrollWidth <= felt.clientWidth + 1);
    };
    if (isPhone()) return void fits(Math.min(14, innerWidth / 28));
    if (!mayGrow && fits(this.#scale)) return;
    let [least, most] = [SCALES.least, mayGrow ? SCALES.most : this.#scale];
    while (most - least > SCALES.step) {
      const middle = (least + most) / 2;
      [least, most] = fits(middle) ? [middle, most] : [least, middle];
    }
    fits((this.#scale = least));
  }

  /**
   * The rules or the language may have changed under the inspected card.
   * @param {Sight} sight
   * @param {Record<string, Face>} fresh
   */
  #inspectAgain(sight, fresh) {
    const { id = "", keys } = this.#inspected ?? {};
    this.#introduce(sight);
    if (keys && pieceAt(sight.scene, keys[0])?.id === id) this.inspect(keys);
    else if (own(fresh, id)) this.#showDetails(sight, { id });
    else fill(this.notes);
  }

  /** @param {Sight} sight */
  #introduce({ layout, faces }) {
    const hasText = Object.values(faces).some((face) => !face.rank_and_suit);
    fill(
      this.#inspector,
      h(
        ".introduction",
        {},
        h("h2", {}, "The goal"),
        h("p", {}, layout.goal ?? "This game does not say."),
        hasText && h("p.note", {}, "Point at a card to read it here."),
      ),
    );
  }

  /**
   * @param {Sight} sight
   * @param {Piece} piece
   * @param {string[]} [keys]
   */
  #showDetails(sight, piece, keys) {
    this.#inspected = { id: piece.id, keys };
    // A playing card has nothing more to say, so the log keeps the room.
    if (!isPlayingCard(faceOf(sight, piece), piece) || piece.changed) fill(this.#inspector, details(sight, piece));
    fill(this.notes);
  }

  /** @param {string[]} keys */
  inspect(keys) {
    const piece = this.sight && pieceAt(this.sight.scene, keys[0]);
    if (this.sight && piece) this.#showDetails(this.sight, piece, keys);
    this.onInspect(keys);
  }

  /**
   * Where there is no room for the inspector, a card is read in a dialog.
   * @param {string[]} keys
   * @param {Node} [remark]
   */
  inspectAlone(keys, remark) {
    const piece = this.sight && pieceAt(this.sight.scene, keys[0]);
    if (!this.sight || !piece || this.#side.offsetParent) return;
    const [home, opened] = [
      this.notes.parentElement,
      dialog(nameOf(this.sight, piece), remark, details(this.sight, piece), this.notes),
    ];
    opened.addEventListener("close", () => home?.append(this.notes));
  }

  /** Lists a pile. @param {number} index */
  browse(index) {
    const { sight } = this;
    if (!sight) return;
    const zone = sight.scene.zones[index];
    const unseen = zone.count - zone.pieces.length;
    const cards = stacked(placed(sight, index)).map((copies) => stack(sight, copies, "full"));
    dialog(
      zoneTitle(sight, zone),
      h(".gallery", {}, cards),
      unseen > 0 && h("p.note", {}, `And ${counted(unseen, "card")} that you have not seen.`),
    ).classList.add("wide");
  }

  #openLog() {
    dialog("Log", this.#log).addEventListener("close", () => this.#side.append(this.#log));
    this.#log.scrollTop = this.#log.scrollHeight;
  }

  /**
   * @param {Sight} sight
   * @param {LogLine[]} lines
   * @param {boolean} afresh
   */
  #write(sight, lines, afresh) {
    const log = this.#log;
    const isAtEnd = afresh || log.scrollTop + log.clientHeight >= log.scrollHeight - 60;
    if (afresh) fill(log);
    for (const { kind, text } of lines) {
      // A phase in which nothing happened needs no heading.
      if (kind !== "move" && kind !== "effect" && log.lastElementChild?.matches(".phase"))
        log.lastElementChild.remove();
      const reason = kind === "end" && sight.scene.ending?.reason;
      const words = reason ? text.replace(` (${spaced(reason)})`, () => `. ${whyItEnded(sight.layout, reason)}`) : text;
      log.append(h(`li.${kind}`, {}, prose(sight, words)));
    }
    while (log.childElementCount > MOST_LOG_LINES) log.firstElementChild?.remove();
    if (isAtEnd) log.scrollTop = log.scrollHeight;
    const moves = lines.filter(({ kind }) => kind === "move" || kind === "end");
    this.lastMove = moves.findLast(({ kind }) => kind === "move")?.text ?? (afresh ? "" : this.lastMove);
    if (!afresh && moves.length > 0)
      fill(
        this.#announcer,
        moves.map(({ text }) => h("p", {}, prose(sight, text))),
      );
  }
}
