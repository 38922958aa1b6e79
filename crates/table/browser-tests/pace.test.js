// Making moves with few clicks, and losing nothing by a slip.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { afterMoves, atTheClub, cell, copy, inHand, press, serveStaged, settled, start, tracker } from "./support.js";

/** @typedef {import("./support.js").Page} Page */
/** @typedef {import("./support.js").Club} Club */

/** @param {Page} page */
const moves = async (page) => Number(await page.locator(".dock").getAttribute("data-moves"));
/** @param {Page} page */
const prompt = (page) => page.locator(".prompt").innerText();

/** @param {import("playwright-core").Locator} thing */
async function middle(thing) {
  const { x, y, width, height } = (await thing.boundingBox()) ?? assert.fail("it is not drawn");
  return /** @type {[number, number]} */ ([x + width / 2, y + height / 2]);
}

/**
 * A double click whose second half comes once the page has acted on the first.
 * @param {Page} page
 * @param {string} name
 */
async function doubleClick(page, name) {
  await page.mouse.move(...(await middle(page.getByRole("button", { name }).last())));
  for (const clickCount of [1, 2]) {
    await page.mouse.down({ clickCount });
    await page.mouse.up({ clickCount });
    await settled(page);
  }
}

/** @param {Page} page @param {import("playwright-core").Locator} card @param {import("playwright-core").Locator} onto */
async function drag(page, card, onto) {
  await page.mouse.move(...(await middle(card)));
  await page.mouse.down();
  await page.mouse.move(...(await middle(page.locator(".commons"))), { steps: 2 });
  await page.locator(".felt .picked").waitFor();
  await page.mouse.move(...(await middle(onto)), { steps: 2 });
  await page.mouse.up();
}

/** StarForge against the CPU, with these cards in hand. @param {Club} club @param {string[]} cards */
async function holding(club, cards) {
  const append = [
    { do: "move_all", from: "seat(0).hand", to: "seat(0).draw_pile" },
    { do: "create", cards: `['${cards.join("', '")}']`, to: "seat(0).hand" },
  ];
  writeFileSync(
    copy(club, "starforge", "forge")("staged.json"),
    JSON.stringify({ include: ["game.json"], flow: { setup: { append } } }),
  );
  await club.serve("forge/staged.json", "--seed", "1");
  const page = await club.visit("/games/staged");
  await start(page, { seats: ["", "easy"], author: false });
  await settled(page);
  return page;
}

atTheClub("all cards are played and all gains taken with a click each, and only a scrap asks twice", async (club) => {
  const page = await holding(club, ["skiff", "skiff", "prospector", "toll_runner", "toll_runner", "ash_sifter"]);
  await press(page, "Play all (6)");
  await afterMoves(page, 6);
  await press(page, "Take gains (2)");
  await afterMoves(page, 8);
  assert.equal(await page.locator(".batch").count(), 0);
  await page.locator('.near [data-zone-id="in_play"] [data-id="prospector"]').click();
  await settled(page);
  assert.match(await prompt(page), /Prospector \(scrap\): this takes it out of play/);
  assert.equal(await moves(page), 8);
  await press(page, "Scrap");
  await afterMoves(page, 9);
  await page.locator('[data-zone-id="trade_row"] .lit').first().click();
  await afterMoves(page, 10);
});

atTheClub(
  "ending a turn with cards or an attack left says so, and a double click on Back does not end it",
  async (club) => {
    const page = await holding(club, ["picket", "skiff"]);
    await inHand(page, "picket").click();
    await afterMoves(page, 1);
    await doubleClick(page, "End turn");
    assert.equal(
      await prompt(page),
      "You can still play 1 card and attack opponent, and your combat (1) would be lost. End the turn?",
    );
    await doubleClick(page, "Back");
    assert.match(await prompt(page), /^Play a card/);
    assert.equal(await moves(page), 1);
  },
);

atTheClub("two clicks on End turn end one turn, and so does a double click on what it replaces", async (club) => {
  const path = copy(club, "kuhn_poker", "turns");
  const phases = [
    { id: "first", allowed_actions: [{ id: "go_on" }] },
    { id: "last", allowed_actions: [{ id: "end_turn" }] },
  ];
  const game = {
    topology: { zones: [{ id: "deck" }] },
    content: { cards: [{ id: "kite" }] },
    flow: { setup: [{ do: "create", cards: "all_cards", to: "deck" }], phases, game_length_cap: { turns: 40 } },
  };
  writeFileSync(path("slips.json"), JSON.stringify(game));
  await club.serve("turns/slips.json");
  const page = await club.visit("/games/slips");
  await start(page, { seats: ["", "easy"], author: false });
  await doubleClick(page, "Go on");
  assert.equal(await moves(page), 1);
  // The second click is 0.8 seconds after the first, however slow this machine is.
  await page.getByRole("button", { name: "End turn" }).evaluate((button) => {
    const { x, y } = button.getBoundingClientRect();
    const [first, second] = [0, 800].map((delay) => {
      const click = new PointerEvent("click", { bubbles: true, detail: 1, clientX: x + 5, clientY: y + 5 });
      return Object.defineProperty(click, "timeStamp", { value: 1e6 + delay });
    });
    Object.assign(globalThis, { second });
    button.dispatchEvent(first);
  });
  await afterMoves(page, 4);
  await page
    .getByRole("button", { name: "Go on" })
    .evaluate((button) => button.dispatchEvent(/** @type {any} */ (globalThis).second));
  await settled(page);
  assert.equal(await moves(page), 4);
});

atTheClub("a card is dragged to its cell or onto the table, and dropped at home it stays", async (club) => {
  await serveStaged(club);
  const page = await club.visit("/games/staged");
  await start(page, { author: false });
  await drag(page, inHand(page, "heatwave"), inHand(page, "flame_knight"));
  await page.locator(".felt .picked").waitFor({ state: "detached" });
  assert.equal(await moves(page), 0);
  await drag(page, inHand(page, "flame_knight"), cell(page, "1,2"));
  await cell(page, "1,2").locator('[data-id="flame_knight"]').waitFor();
  await drag(page, inHand(page, "heatwave"), cell(page, "4,0"));
  await page.locator('[data-zone-id="weather"] [data-id="heatwave"]').waitFor();
});

atTheClub("a card is dragged to a lane, which the log calls by its name", async (club) => {
  const append = [
    { do: "create", cards: "deckhand", to: "seat(0).hand" },
    { do: "create", cards: "['figurehead', 'ironhull']", to: "seat(0).field.at(0)" },
  ];
  const staged = { include: ["game.json"], flow: { setup: { append } } };
  writeFileSync(copy(club, "harbours", "lanes")("staged.json"), JSON.stringify(staged));
  await club.serve("lanes/staged.json", "--seed", "1");
  const page = await club.visit("/games/staged");
  await start(page, { seats: ["", "easy"], author: false });
  const lane = (/** @type {number} */ slot) => page.locator(`.lane-row:last-child [data-slot="${slot}"]`);
  const powers = await lane(0).locator(".stat b").allInnerTexts();
  assert.equal(Number(await lane(0).locator(".total").innerText()), 2 * (Number(powers[0]) + Number(powers[1])));
  await page.locator(".log").getByText("goes to the harbours (left)").waitFor();
  await drag(page, inHand(page, "deckhand"), lane(2));
  await lane(2).locator('[data-id="deckhand"]').waitFor();
});

atTheClub("an action that is aimed at a player has a button", async (club) => {
  await club.serve("--seed", "1");
  const page = await club.visit("/games/masks");
  await start(page, { seats: ["", "easy", "easy", "easy"] });
  await settled(page);
  assert.match(await prompt(page), /^Your move: earn, borrow, .*pilfer or refit\.$/);
  await press(page, "Pilfer…");
  await settled(page);
  assert.equal(await prompt(page), "Whose pocket do you pick?");
  await page.locator('[data-seat="2"] .plate').click();
  await page
    .locator(".log")
    .getByText(/picks the pocket of .CPU B/)
    .waitFor();
});

atTheClub("a payment is backed out of", async (club) => {
  await club.serve("--seed", "1");
  const page = await club.visit("/games/crystal_duel");
  await start(page, { seats: ["", "easy"] });
  const cards = page.locator(".near .hand .card");
  while ((await page.locator(".near .hand .lit").count()) === 0) {
    await page.locator(".dock [data-choice]").last().dispatchEvent("click");
    await settled(page);
  }
  const [before, held] = [await moves(page), await cards.count()];
  const card = page.locator('.near .hand .lit:not([data-type="Summon"])').first();
  const name = await card.locator(".name").innerText();
  await card.click();
  await afterMoves(page, before + 1);
  assert.match(await prompt(page), new RegExp(`^${name}: Pay (\\d+)\\..* Still owed: \\1\\.`));
  await press(page, "Cancel");
  await afterMoves(page, before);
  assert.equal(await cards.count(), held);
});

atTheClub("paying by hand is chosen for a table, and says what is still owed", async (club) => {
  const append = [
    { do: "move_all", from: "seat(0).hand", to: "seat(0).deck" },
    { do: "create", cards: "kiln_fox", to: "seat(0).hand" },
    { do: "create", cards: "cinder_slope", count: 3, to: "seat(0).lands" },
  ];
  const staged = { include: ["game.json"], flow: { setup: { append } } };
  writeFileSync(copy(club, "mana_duel", "duel")("staged.json"), JSON.stringify(staged));
  await club.serve("duel/staged.json", "--seed", "1");
  const page = await club.visit("/games/staged");
  await page.getByLabel("Always pay by hand").check();
  await start(page, { seats: ["", "easy"], author: false });
  await inHand(page, "kiln_fox").click();
  await press(page, "Cast");
  await afterMoves(page, 1);
  assert.match(await prompt(page), /^Kiln Fox: Pay 2 for the cost 1\s*Ember\s*\. Still owed: 2\./);
  await page.locator('.near [data-zone-id="lands"] .lit').first().click();
  await afterMoves(page, 2);
  assert.match(await prompt(page), /Still owed: 1\. Paid so far: Cinder Slope$/);
  await club.kill();
  await club.serve();
  await page.reload();
  await press(page, "Autopay");
  await page.locator(".log").getByText("pays with Cinder Slope ×2").waitFor();
});

atTheClub("a game of StarForge takes about eight clicks a turn", async (club) => {
  await club.serve("--seed", "1");
  const page = await club.visit("/games/starforge");
  await start(page, { seats: ["", "easy"] });
  const wishes = [
    ".dock .primary",
    '[data-batch="play"]',
    ".near .hand .lit",
    '[data-batch="gain"]',
    '[data-zone-id="trade_row"] .lit',
    ".far .lit",
    '[data-action="attack_opponent"]',
    '[data-action="end_turn"]',
    ".play .lit, .dock [data-choice]",
  ];
  let clicks = 0;
  for (await settled(page); (await page.locator(".dock.yours").count()) > 0; await settled(page), clicks++)
    await page.evaluate(
      (wishes) => /** @type {HTMLElement} */ (wishes.map((wish) => document.querySelector(wish)).find(Boolean)).click(),
      wishes,
    );
  const turns = (await page.locator(".log .move", { hasText: /Player ends the turn/ }).count()) + 1;
  console.log(`${clicks} clicks in ${turns} turns`);
  assert.equal(await tracker(page, 1, "authority").then((left) => Number(left.replace("−", "-")) <= 0), true);
  assert.ok(turns > 8 && clicks / turns <= 8.5, `${clicks} clicks in ${turns} turns`);
});
