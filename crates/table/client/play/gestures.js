// Dragging a card to play it, and holding one to read it.

import { h } from "../dom.js";

/** Pixels that a pointer must move before it drags, and milliseconds that a finger must rest before it reads. */
const SLACK = 12;
const HOLD = 450;

/**
 * @param {HTMLElement} felt
 * @param {object} listener
 * @param {(card: HTMLElement) => void} listener.lift
 * @param {(onto: HTMLElement | null, hasLeftItsPlace: boolean) => void} listener.drop
 * @param {(card: HTMLElement) => void} listener.read
 */
export function watchGestures(felt, { lift, drop, read }) {
  /** @type {{ card: HTMLElement, x: number, y: number, home: DOMRect, timer: number, ghost?: HTMLElement } | null} */
  let held = null;
  // The click that ends a gesture is no click.
  let isSpent = false;
  const cardAt = (/** @type {EventTarget | null} */ target) =>
    /** @type {HTMLElement | null} */ (target instanceof Element ? target.closest("button.card") : null);
  const release = () => {
    clearTimeout(held?.timer);
    held?.ghost?.remove();
    held?.card.classList.remove("lifted");
    held = null;
  };

  addEventListener("pointerdown", () => (isSpent = false), true);
  felt.addEventListener("pointerdown", ({ target, button, clientX: x, clientY: y, pointerType }) => {
    const card = cardAt(target);
    release();
    if (!card || button !== 0) return;
    const hold = () => {
      release();
      isSpent = true;
      read(card);
    };
    const home = (card.closest(".cell, .zone") ?? card).getBoundingClientRect();
    held = { card, x, y, home, timer: pointerType === "mouse" ? 0 : window.setTimeout(hold, HOLD) };
  });
  addEventListener("pointermove", ({ clientX: x, clientY: y }) => {
    if (!held || (!held.ghost && Math.hypot(x - held.x, y - held.y) < SLACK)) return;
    if (!held.ghost) {
      if (!held.card.matches(".lit, .picked")) return release();
      clearTimeout(held.timer);
      const { width, height } = held.card.getBoundingClientRect();
      const copy = /** @type {HTMLElement} */ (held.card.cloneNode(true));
      copy.removeAttribute("data-keys");
      held.ghost = h(".dragged", { "aria-hidden": "true" }, copy);
      Object.assign(held.ghost.style, {
        width: `${width}px`,
        height: `${height}px`,
        fontSize: getComputedStyle(held.card).fontSize,
      });
      document.body.append(held.ghost);
      held.card.classList.add("lifted");
      lift(held.card);
    }
    Object.assign(held.ghost.style, { left: `${x}px`, top: `${y}px` });
  });
  addEventListener("pointerup", ({ clientX: x, clientY: y }) => {
    const { ghost, home, card } = held ?? {};
    release();
    if (!ghost || !home) return;
    const under = document.elementFromPoint(x, y);
    const onto = /** @type {HTMLElement | null} */ (under?.closest("button[data-keys], .tap") ?? null);
    const isHome = x >= home.left && x <= home.right && y >= home.top && y <= home.bottom;
    isSpent = true;
    drop(onto === card ? null : onto, !isHome && felt.contains(under));
  });
  addEventListener("pointercancel", () => {
    if (held?.ghost) drop(null, false);
    release();
  });
  addEventListener(
    "click",
    (click) => {
      if (!isSpent || click.detail === 0) return;
      click.stopPropagation();
      click.preventDefault();
    },
    true,
  );
  // A long press would open the browser's own menu.
  felt.addEventListener("contextmenu", (event) => (held || isSpent) && event.preventDefault());
}
