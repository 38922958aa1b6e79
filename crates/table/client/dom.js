// Making elements. Text only ever enters the page as text nodes, so nothing that a game says can become markup.

/** @typedef {Node | string | number | null | undefined | false} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} Attributes */

/**
 * Makes an element. `spec` is a tag with classes, as in "button.primary". An attribute that begins with "on" is a
 * listener, and one that begins with "--" is a CSS variable.
 * @param {string} spec
 * @param {Attributes} [attributes]
 * @param {...(Child | Child[])} children
 */
export function h(spec, attributes = {}, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (value === null || value === undefined || value === false) continue;
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, String(value));
    else if (name === "class") element.classList.add(...String(value).split(" ").filter(Boolean));
    else element.setAttribute(name, value === true ? "" : String(value));
  }
  fill(element, ...children);
  return element;
}

/**
 * @param {Element} element
 * @param {...(Child | Child[])} children
 */
export function fill(element, ...children) {
  const present = children.flat().filter((child) => child !== null && child !== undefined && child !== false);
  element.replaceChildren(...present.map((child) => (child instanceof Node ? child : String(child))));
}

/**
 * The names of the flags that are set, as a class attribute.
 * @param {Record<string, unknown>} flags
 */
export const classes = (flags) =>
  Object.keys(flags)
    .filter((name) => flags[name])
    .join(" ");

/**
 * @param {ParentNode} parent
 * @param {string} selector
 */
export const all = (parent, selector) => /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(selector)]);

/**
 * @param {string} label
 * @param {() => unknown} onclick
 * @param {Attributes} [attributes]
 */
export const button = (label, onclick, attributes = {}) =>
  h("button.button", { type: "button", onclick, ...attributes }, label);

/** @param {Attributes} attributes */
export const input = (attributes) => /** @type {HTMLInputElement} */ (h("input", attributes));

/**
 * @param {string} label
 * @param {boolean} checked
 * @param {(checked: boolean) => unknown} changed
 */
export function checkbox(label, checked, changed) {
  const box = input({ type: "checkbox", checked, onchange: () => changed(box.checked) });
  return h("label.check", {}, box, label);
}

/**
 * @param {string} label
 * @param {[value: string, words: string][]} options
 * @param {string} chosen
 * @param {(value: string) => unknown} changed
 */
export function select(label, options, chosen, changed) {
  const items = options.map(([value, words]) => h("option", { value, selected: value === chosen }, words));
  const element = /** @type {HTMLSelectElement} */ (h("select", { "aria-label": label }, items));
  element.addEventListener("change", () => changed(element.value));
  return element;
}

/**
 * Opens a modal dialog, which leaves the page when it is closed.
 * @param {string} title
 * @param {...(Child | Child[])} children
 */
export function dialog(title, ...children) {
  const element = /** @type {HTMLDialogElement} */ (h("dialog", { "aria-label": title }));
  const close = button("✕", () => element.close(), { class: "quiet", "aria-label": "Close" });
  element.append(h("header", {}, h("h2", {}, title), close), h(".dialog-body", {}, ...children));
  element.addEventListener("close", () => element.remove());
  // The second half of a double click may land on a dialog that the first has opened.
  element.addEventListener("click", (event) => event.target === element && event.detail < 2 && element.close());
  document.body.append(element);
  element.showModal();
  return element;
}

/** @param {number} milliseconds */
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => string} keyOf
 */
export function groupBy(items, keyOf) {
  /** @type {Map<string, T[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return [...groups.values()];
}

/**
 * Looks up a name from a game, which may well be "constructor".
 * @template T
 * @param {Record<string, T> | undefined} record
 * @param {string | null | undefined} key
 */
export const own = (record, key) =>
  record && typeof key === "string" && Object.hasOwn(record, key) ? record[key] : undefined;
