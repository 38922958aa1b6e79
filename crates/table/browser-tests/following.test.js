// What a person needs to follow a game: prompts, reasons, others' plays, arrows, the end of a deal, and the rules.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterMoves, atTheClub, cell, copy, inHand, playOn, press, settled, start, tracker } from "./support.js";

/** @typedef {import("./support.js").Page} Page */
/** @typedef {import("./support.js").Club} Club */

/** @param {Page} page */
const prompt = (page) => page.locator(".prompt").innerText();

/**
 * A table for two people, with a page for each.
 * @param {Club} club
 * @param {string} game
 */
async function twoPeople(club, game) {
  const host = await club.visit(`/games/${game}`);
  const others = await host
    .locator(".seat-row")
    .first()
    .waitFor()
    .then(() => host.locator(".seat-row").count());
  await start(host, { seats: ["", "", ...Array(others - 2).fill("easy")], author: false });
  const guest = await club.visit(
    await host
      .getByLabel(/^Link for/)
      .nth(1)
      .inputValue(),
  );
  await host.keyboard.press("Escape");
  await guest.locator(".stage").waitFor();
  return [host, guest];
}

/** A small duel, in which Seat 0 has a Hawk out and a Hex in hand, and Seat 1 has a Wall out. @param {Club} club */
async function serveDuel(club) {
  const actions = [
    {
      id: "attack",
      from: "field",
      where: "!it.attacking",
      effect: { do: "set_tracker", tracker: "attacking", of: "card", to: true },
    },
    {
      id: "mark",
      choose: [
        { as: "hunter", from: "field" },
        { as: "prey", from: "opponent.field" },
      ],
      when: "hunter.attacking",
      effect: { do: "set_tracker", tracker: "hunts", of: "hunter", to: "prey" },
    },
    { id: "cast", from: "hand", to: "field", cost_in: "coins", uses_stack: true, ability: "spell" },
  ];
  const spell = {
    choose: [{ as: "victim", from: "opponent.field" }],
    effect: { do: "attach", to: "victim", until: "end_of_turn", rule: { modify: "cost", add: 1 } },
  };
  const game = {
    schema: { types: [{ id: "beast" }, { id: "charm" }] },
    economy: {
      trackers: [
        { id: "coins", starts_at: 2 },
        { id: "attacking", per_card: true, starts_at: false },
        { id: "hunts", per_card: true, type: "card" },
        { id: "intent", per_card: true, values: ["rest", "bite"], starts_at: "rest" },
      ],
    },
    topology: {
      zones: [
        { id: "hand", owner: "per_player", visibility: "owner" },
        { id: "field", type: "battlefield", owner: "per_player", visibility: "public" },
      ],
    },
    content: {
      cards: [
        { id: "hawk", name: "Hawk", type: "beast" },
        { id: "wall", name: "Wall", type: "beast" },
        { id: "hex", name: "Hex", type: "charm", cost: 1, rules_text: "Weaken an enemy.", abilities: { spell } },
        { id: "doom", name: "Doom", type: "charm", cost: 9, abilities: { spell } },
      ],
    },
    flow: {
      interrupt_rules: "stack",
      setup: [
        { do: "create", cards: "['hex', 'doom']", to: "seat(0).hand" },
        { do: "create", cards: "hawk", to: "seat(0).field" },
        { do: "create", cards: "wall", to: "seat(1).field" },
      ],
      phases: [{ id: "main", repeat: "priority", allowed_actions: actions }],
      game_length_cap: { turns: 4 },
    },
    display: { trackers: { attacking: { points_at: "opponent" }, intent: { always_on: ["beast"] } } },
  };
  writeFileSync(join(club.folder, "duel.json"), JSON.stringify(game));
  await club.serve("duel.json");
}

atTheClub("a refusal, a target, the stack, a lasting effect and an attack are each shown", async (club) => {
  await serveDuel(club);
  const [host, guest] = await twoPeople(club, "duel");
  const onField = (/** @type {Page} */ page, /** @type {string} */ id) =>
    page.locator(`[data-zone-id="field"] [data-id="${id}"]`);
  assert.equal(await prompt(host), "You may attack or cast: pick something highlighted. Or pass.");
  assert.equal(await onField(guest, "hawk").locator(".marks").innerText(), "intent rest");
  await inHand(host, "doom").click();
  assert.equal(await host.locator(".refusal").innerText(), "Doom: Coins is 2, but must be at least 9.");

  await inHand(host, "hex").click();
  await settled(host);
  assert.equal(await prompt(host), "Hex (cast): pick a card");
  await onField(host, "wall").click();
  await guest.locator(".arrows .spell").waitFor();
  assert.match((await guest.locator(".spotlight").textContent()) ?? "", /Hex.*Weaken an enemy/);
  assert.equal(await guest.locator('.stack [data-id="hex"]').count(), 1);
  while ((await host.locator(".stack").count()) > 0) {
    const made = Number(await host.locator(".dock").getAttribute("data-moves"));
    const page = (await host.locator(".dock.yours").count()) > 0 ? host : guest;
    await page.locator('[data-action="pass"]').dispatchEvent("click");
    await Promise.all([host, guest].map((page) => afterMoves(page, made + 1)));
  }
  await onField(guest, "wall").getByText("✦ Hex this turn").waitFor();

  await onField(host, "hawk").click();
  await guest.locator(".arrows .attack").waitFor();
  await settled(host);
  await onField(host, "hawk").dispatchEvent("click");
  await onField(host, "wall").and(host.locator(".lit")).click();
  await guest.locator(".arrows .link").waitFor();
});

atTheClub(
  "Hearts says who gets the cards, keeps a sealed choice marked, and has its rules one click away",
  async (club) => {
    await club.serve("--seed", "1");
    const [host, guest] = await twoPeople(club, "hearts");
    const name = await host
      .locator('[data-seat="1"] .seat-tag')
      .first()
      .evaluate((tag) => tag.lastChild?.textContent);
    assert.equal(await prompt(host), `Pass three cards. They go to ${name}'s hand.`);
    for (const position of [0, 1, 2]) {
      await host
        .locator(".near .hand .card")
        .nth(position)
        .click({ position: { x: 8, y: 40 } });
      await settled(host);
    }
    await press(host, "Pass cards");
    await guest.locator('[data-seat="0"] .to-move').waitFor({ state: "detached" });
    await press(host, "Rules");
    await host.frameLocator(".rules-sheet").getByText("shot the moon").waitFor();
    await host.keyboard.press("Escape");
    assert.deepEqual([await prompt(host), await host.locator(".hand .picked").count()], ["Your choice is sealed.", 3]);
    for (let picks = 0; picks < 3; picks++) {
      await guest.locator(".near .hand .lit").first().dispatchEvent("click");
      await settled(guest);
    }
    await press(guest, "Pass cards");
    await host.locator(".hand .picked").first().waitFor({ state: "detached" });
  },
);

atTheClub(
  "the end of a deal waits with its hands and scores, and the last box has scores and not payoffs",
  async (club) => {
    await club.serve("--seed", "1");
    const page = await club.visit("/games/cribbage");
    await start(page, { seats: ["", "easy"] });
    await playOn(page, { stopsAtRecap: true });
    const recap = page.getByRole("dialog", { name: "End of round 1" });
    assert.match(await recap.innerText(), /Starter: [^]*in the crib are shown[^]*/);
    assert.equal((await recap.locator(".shown:has(> :nth-child(4))").count()) >= 3, true);
    assert.match(await page.locator(".moment").innerText(), /^Round 1/);
    await press(page, "Continue");
    await page.locator(".moment", { hasText: "Round 2" }).waitFor();

    await page.goto(`${club.url}games/hearts`);
    await start(page, { seats: ["", "easy", "easy", "easy"], params: { Deals: 1 } });
    await playOn(page);
    await page.locator(".result").waitFor();
    const scores = await page.locator(".result .scores td:last-child").allInnerTexts();
    assert.equal(
      scores.map(Number).reduce((sum, score) => sum + score),
      26,
    );
  },
);

atTheClub("a unit on the enemy base attacks with a click on that base", async (club) => {
  const append = [
    { do: "create", cards: "flame_knight", to: "seat(0).graveyard" },
    { do: "move", cards: "seat(0).graveyard", to: "board.at(cell(5, 1))" },
  ];
  writeFileSync(
    copy(club, "grid_tactics", "tactics")("siege.json"),
    JSON.stringify({ include: ["game.json"], flow: { setup: { append } } }),
  );
  await club.serve("tactics/siege.json");
  const page = await club.visit("/games/siege");
  await start(page, { author: false });
  await cell(page, "5,1").locator(".unit").click();
  await cell(page, "5,1").locator(".floor.target").waitFor();
  await cell(page, "5,1")
    .locator(".unit")
    .click({ position: { x: 20, y: 20 } });
  await page.locator('[data-seat="1"] [data-tracker="hp"]').getByText("8,500").waitFor();
});

atTheClub("lanes line up with their places, and have totals", async (club) => {
  const game = {
    topology: {
      zones: [
        { id: "sites", visibility: "public", slots: 3 },
        { id: "field", owner: "per_player", visibility: "public", slots: 3, max_cards: 4 },
      ],
    },
    content: { card_files: ["lanes.csv"] },
    flow: {
      setup: [
        { do: "create", cards: "hill", to: "sites.at(1)" },
        { do: "create", cards: "['imp', 'ogre']", to: "seat(0).field.at(0)" },
        { do: "create", cards: "imp", to: "seat(1).field.at(2)" },
      ],
      phases: [{ id: "main", allowed_actions: [{ id: "wait" }] }],
      game_length_cap: { turns: 4 },
    },
    display: { zones: { field: { total: "power" } } },
  };
  // Nothing but the hint uses the column of power.
  writeFileSync(join(club.folder, "lanes.csv"), "Name,Power\nHill,0\nImp,2\nOgre,5\n");
  writeFileSync(join(club.folder, "lanes.json"), JSON.stringify(game));
  await club.serve("lanes.json");
  const page = await club.visit("/games/lanes");
  await start(page, { author: false });
  assert.deepEqual(await page.locator(".total").allInnerTexts(), ["0", "0", "2", "7", "0", "0"]);
  const edges = await page
    .locator('[data-slot="1"]')
    .evaluateAll((spots) => spots.map((spot) => spot.getBoundingClientRect().x));
  assert.deepEqual(edges, Array(3).fill(edges[0]));
});

atTheClub("a patience column hangs on its face-down cards, a pile is drawn from, and giving up asks", async (club) => {
  await club.serve("--seed", "1");
  const page = await club.visit("/games/klondike");
  await start(page);
  const columns = await page
    .locator(".columns .lying")
    .evaluateAll((all) => all.map((one) => [...one.children].map((card) => card.getBoundingClientRect())));
  assert.deepEqual(
    columns.map((cards) => cards.length),
    [1, 2, 3, 4, 5, 6, 7],
  );
  assert.ok(columns[6].every(({ x, y }, depth, cards) => depth === 0 || (x === cards[0].x && y > cards[depth - 1].y)));
  for (let draws = 1; draws <= 8; draws++) {
    await page.locator('[data-zone-id="stock"] .tap').dispatchEvent("click");
    await afterMoves(page, draws);
  }
  assert.equal(await page.locator('[data-zone-id="waste"] .count').innerText(), "24");
  await press(page, "Give up");
  await settled(page);
  assert.equal(await prompt(page), "Give up: confirm below");
});

atTheClub("an offer is laid out as cards for everyone", async (club) => {
  await club.serve("--seed", "1");
  const [host, guest] = await twoPeople(club, "bazaar");
  const pick = async (/** @type {string} */ selector) => {
    const element = host.locator(selector).first();
    const id = await element.getAttribute("data-id");
    await element.dispatchEvent("click");
    await settled(host);
    return id;
  };
  await pick('[data-seat="1"] .plate.lit');
  const given = await pick(".near .hand .lit");
  await pick(".dock .primary");
  const wanted = await pick('[data-zone-id="samples"] .lit');
  await host.locator(".dock .primary").dispatchEvent("click");
  await settled(guest);
  const shown = (/** @type {string} */ id) => guest.locator(`[data-tracker="${id}"] .card`).getAttribute("data-id");
  assert.deepEqual([await shown("offered"), await shown("wanted")], [given, wanted]);
});

atTheClub("a vote is sealed and then shown, and a secret tracker is a question mark to the others", async (club) => {
  const purse = { id: "purse", role: "resource", starts_at: 7, visibility: "owner" };
  const variant = { include: ["game.json"], economy: { trackers: [purse] } };
  writeFileSync(copy(club, "moles", "moles")("rich.json"), JSON.stringify(variant));
  await club.serve("moles/rich.json", "--seed", "1");
  const [host, guest] = await twoPeople(club, "rich");
  assert.deepEqual([await tracker(host, 0, "purse"), await tracker(guest, 0, "purse")], ["7", "?"]);
  assert.equal(await prompt(host), "Pick 2 players for job 1");
  for (const selector of [".plate.lit", ".plate.lit", ".dock .primary", '[data-action="approve"]']) {
    await settled(host);
    await host.locator(selector).first().dispatchEvent("click");
  }
  await host.getByText("Your choice is sealed: Approve.").waitFor();
  assert.equal(await guest.locator('[data-tracker="vote"]').count(), 0);
  await press(guest, "Reject");
  assert.deepEqual([await tracker(guest, 0, "vote"), await tracker(host, 1, "vote")], ["👍 for", "👎 against"]);
});
