// Starting the server and a browser, and playing by clicks.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

export const ROOT = resolve(import.meta.dirname, "../../..");
// Bots train for a moment, and keep nothing outside the test.
Object.assign(process.env, { CARDWRIGHT_EFFORT: "0.002", CARDWRIGHT_CACHE: "" });
export const CARDWRIGHT = resolve(ROOT, process.env.CARDWRIGHT ?? "target/debug/cardwright");

/** Milliseconds for any one wait, which only a failure should use up, however busy the machine. */
const PATIENCE = 90_000;

function chromiumPath() {
  const onPath = (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)));
  return (
    process.env.CHROMIUM ??
    onPath.find(existsSync) ??
    assert.fail("Chromium is not on PATH: install it, or set CHROMIUM")
  );
}

const launch = () => chromium.launch({ executablePath: chromiumPath(), args: ["--disable-gpu", "--disable-quic"] });

/** Runs in each page. Clicks seem seconds apart, so that a fast machine's are not taken for slips. A double click still is. */
function takeTimeOverClicks() {
  let clicks = 0;
  addEventListener(
    "click",
    (click) =>
      Object.hasOwn(click, "timeStamp") || Object.defineProperty(click, "timeStamp", { value: 2000 * ++clicks }),
    true,
  );
}

/** A server with a folder of its own, and the pages that visit it. */
export class Club {
  folder = mkdtempSync(join(tmpdir(), "cardwright-"));
  url = "";
  /** @type {import("node:child_process").ChildProcess | undefined} */
  #server;
  /** @type {import("playwright-core").BrowserContext[]} */
  #contexts = [];
  /** Whatever went wrong in a page. @type {string[]} */
  #faults = [];

  /** @param {import("playwright-core").Browser} browser */
  constructor(browser) {
    this.browser = browser;
  }

  /** Starts the server, on the port that it had before if it is a restart. @param {string[]} options */
  async serve(...options) {
    const port = this.url ? new URL(this.url).port : "0";
    const server = spawn(CARDWRIGHT, ["serve", "--port", port, ...options], {
      cwd: this.folder,
      stdio: ["ignore", "pipe", "inherit"],
    });
    this.#server = server;
    for await (const line of createInterface(server.stdout)) {
      this.url = line.match(/http:\S+/)?.[0] ?? assert.fail(`no address in: ${line}`);
      return this;
    }
    assert.fail("the server did not start");
  }

  async kill() {
    if (this.#server?.exitCode === null && this.#server.kill("SIGKILL")) await once(this.#server, "exit");
  }

  /**
   * A page in a browser profile of its own.
   * @param {string} address
   * @param {import("playwright-core").BrowserContextOptions} [options]
   */
  async visit(address, options = {}) {
    const context = await this.browser.newContext({
      viewport: { width: 1360, height: 860 },
      reducedMotion: "reduce",
      locale: "en-GB",
      ...options,
    });
    context.setDefaultTimeout(PATIENCE);
    await context.addInitScript(takeTimeOverClicks);
    this.#contexts.push(context);
    const page = await context.newPage();
    page.on("pageerror", (error) => this.#faults.push(String(error.stack)));
    page.on(
      "console",
      (message) => message.text().includes("Content Security Policy") && this.#faults.push(message.text()),
    );
    page.on(
      "request",
      (request) =>
        /^(blob:|data:)/.test(request.url()) ||
        request.url().startsWith(this.url) ||
        this.#faults.push(`asked for ${request.url()}`),
    );
    await page.goto(new URL(address, this.url || undefined).href);
    return page;
  }

  async close() {
    await Promise.all(this.#contexts.map((context) => context.close()));
    await this.kill();
    rmSync(this.folder, { recursive: true });
    assert.deepEqual(this.#faults, []);
  }
}

/**
 * Fills in the setup page, and starts the game.
 * @param {Page} page
 * @param {{ seats?: string[], params?: Record<string, number>, pace?: string, author?: boolean }} [choices] A seat is a strength, or "" for a person.
 */
export async function start(page, { seats = [], params = {}, pace = "Instant", author } = {}) {
  await page.getByLabel("The CPU's pace").selectOption({ label: pace });
  for (const [seat, who] of seats.entries()) await page.getByLabel(`Who plays seat ${seat}`).selectOption(who);
  if (Object.keys(params).length > 0) await page.getByText("Game options").click();
  for (const [name, value] of Object.entries(params))
    await page.locator(`[data-param="${name.replaceAll(" ", "_")}" i] input`).fill(String(value));
  if (author !== undefined) await page.getByLabel("Sit as the author").setChecked(author);
  await page.getByRole("button", { name: "Start the game" }).click();
  await page.locator(".stage").waitFor();
}

/** Waits until the page has acted on every click, and has a move to make or a game that is over. @param {Page} page */
export const settled = (page) => page.locator(".dock:not([aria-busy]):is(.yours, :has(a[download]))").waitFor();

/**
 * Clicks on what is lit and on the buttons, inside the page for speed, until the game is over or has had this many moves.
 * @param {Page} page
 * @param {{ moves?: number, prefer?: string[], stopsAtRecap?: boolean }} [plan] `prefer` lists selectors, the best first.
 */
export function playOn(page, { moves = Infinity, prefer = [], stopsAtRecap = false } = {}) {
  return page.evaluate(
    async ({ moves, prefer, stopsAtRecap, patience }) => {
      const dock = /** @type {HTMLElement} */ (document.querySelector(".dock"));
      let [seed, lastChange, lastCount] = [7, Date.now(), ""];
      while (!dock.querySelector("a[download]") && (Number(dock.dataset.moves) < moves || !dock.matches(".yours"))) {
        await new Promise((resolve) => setTimeout(resolve, 2));
        if (dock.dataset.moves !== lastCount) [lastChange, lastCount] = [Date.now(), dock.dataset.moves ?? ""];
        if (Date.now() - lastChange > patience) throw new Error(`no move could be made: ${dock.textContent}`);
        if (stopsAtRecap && document.querySelector(".recap")) return;
        /** @type {HTMLElement | null} */ (document.querySelector(".recap .primary"))?.click();
        if (!dock.matches(".yours:not([aria-busy])") || Number(dock.dataset.moves) >= moves) continue;
        const found = [".dock .primary", ...prefer, ".play .lit, .dock [data-choice]"]
          .map((selector) => document.querySelectorAll(selector))
          .find((list) => list.length > 0);
        seed = (seed * 48271) % 2147483647;
        /** @type {HTMLElement | undefined} */ (found?.[seed % found.length])?.click();
      }
    },
    { moves, prefer, stopsAtRecap, patience: PATIENCE },
  );
}

const browser = await launch();
after(() => browser.close());

/**
 * @param {string} name
 * @param {(club: Club) => Promise<void>} body
 */
export function atTheClub(name, body) {
  test(name, { timeout: 600_000 }, async () => {
    const club = new Club(browser);
    try {
      await body(club);
    } finally {
      await club.close();
    }
  });
}

/**
 * Copies a built-in game into the club's folder, and gives the path of one of its files.
 * @param {Club} club
 * @param {string} game
 * @param {string} folder
 */
export function copy(club, game, folder) {
  execFileSync(CARDWRIGHT, ["games", "--copy", game, folder], { cwd: club.folder, stdio: "ignore" });
  return (/** @type {string} */ file) => join(club.folder, folder, file);
}

/**
 * Grid Tactics with a known hand, and an enemy Gale Scout at 3,1.
 * @param {Club} club
 * @param {string[]} options
 */
export async function serveStaged(club, ...options) {
  const path = copy(club, "grid_tactics", "tactics");
  const append = [
    { do: "move_all", from: "seat(0).hand", to: "seat(0).deck" },
    {
      do: "create",
      cards: "['flame_knight', 'attack_up', 'high_ground', 'heatwave', 'dawn_paladin', 'revive']",
      to: "seat(0).hand",
    },
    { do: "create", cards: "gale_scout", to: "seat(1).graveyard" },
    { do: "move", cards: "seat(1).graveyard", to: "board.at(cell(3, 1))" },
    { do: "set_tracker", tracker: "ap", who: "seat(0)", to: 6 },
  ];
  writeFileSync(path("staged.json"), JSON.stringify({ include: ["game.json"], flow: { setup: { append } } }));
  await club.serve("tactics/staged.json", "--seed", "1", ...options);
  return path;
}

/** @param {Page} page @param {string} id */
export const inHand = (page, id) => page.locator(`.near .hand [data-id="${id}"]`).first();
/** @param {Page} page @param {string} name */
export const cell = (page, name) => page.locator(`.cell:has(.floor[data-keys~="cell:${name}"])`);
/** @param {Page} page @param {number} seat @param {string} id */
export const tracker = (page, seat, id) => page.locator(`[data-seat="${seat}"] [data-tracker="${id}"] b`).innerText();
/** @param {Page} page @param {number} count */
export const afterMoves = (page, count) => page.locator(`.dock[data-moves="${count}"]:not([aria-busy])`).waitFor();
/** @param {Page} page @param {string | RegExp} name */
export const press = (page, name) => page.getByRole("button", { name }).last().click();
