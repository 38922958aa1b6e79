// The table as people use it, in Chromium.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  afterMoves,
  atTheClub,
  cell,
  copy,
  inHand,
  playOn,
  press,
  serveStaged,
  settled,
  start,
  tracker,
} from "./support.js";

atTheClub("the seven steps that verify Grid Tactics", async (club) => {
  // 1 and 2: start a local server, and open the page.
  // What the normal CPU has learned by a given move depends on the clock.
  await serveStaged(club, "--bots", "greedy");
  const page = await club.visit("/games/staged/index.html", { reducedMotion: "no-preference" });
  // 3: start the game, and see the hand.
  await start(page, { seats: ["", "custom 1"], pace: "Normal", author: false });
  assert.equal(await page.locator(".near .hand .card").count(), 7);
  assert.equal(await page.locator(".cell").count(), 18);
  assert.deepEqual(
    [await tracker(page, 0, "hp"), await tracker(page, 1, "hp"), await tracker(page, 0, "ap")],
    ["10,000", "10,000", "11"],
  );

  // 4: summon. The nine cells of the player's half light up, and there is a way back.
  await inHand(page, "flame_knight").click();
  await page.locator(".floor.lit").first().waitFor();
  assert.equal(await page.locator(".floor.lit").count(), 9);
  await press(page, "Back");
  await page.locator(".floor.lit").first().waitFor({ state: "detached" });
  await inHand(page, "flame_knight").click();
  await cell(page, "1,1").locator(".lit").click();
  await cell(page, "1,1").locator('[data-id="flame_knight"]').waitFor();
  assert.equal(await tracker(page, 0, "ap"), "8");

  // 5: move and attack, with a support, a terrain and a weather: (1,500 + 500 + 500) × 150% × 120%.
  await cell(page, "1,1").locator(".unit").click();
  await cell(page, "2,1").locator(".lit").click();
  await afterMoves(page, 2);
  for (const [number, id] of ["attack_up", "high_ground"].entries()) {
    await inHand(page, id).click();
    await cell(page, "2,1").locator(".target").waitFor();
    await cell(page, "2,1").locator(".unit").click();
    await afterMoves(page, 3 + number);
  }
  await inHand(page, "heatwave").click();
  await page.locator('[data-zone-id="weather"] [data-id="heatwave"]').waitFor();
  await cell(page, "2,1").locator(".unit").click();
  assert.equal(await cell(page, "3,1").locator(".aim").innerText(), "−4,500 HP ☠");
  await cell(page, "3,1").locator(".unit").click();
  await page.locator(".log").getByText("Gale Scout is defeated").waitFor();
  assert.equal(await tracker(page, 0, "ap"), "1");

  // 6: the CPU's turn, in which each move is shown by itself.
  const shown = await page.evaluateHandle(() => {
    const [dock, counts] = [/** @type {HTMLElement} */ (document.querySelector(".dock")), new Set()];
    new MutationObserver(() => counts.add(dock.dataset.moves)).observe(dock, { attributes: true });
    return counts;
  });
  await press(page, "End turn");
  await page
    .locator(".log .move", { hasText: /CPU summons/ })
    .first()
    .waitFor();
  await settled(page);
  assert.equal(await tracker(page, 0, "ap"), "6");
  assert.ok(await shown.evaluate((counts) => counts.has("7") && counts.has("8") && counts.has("9")));
  await page.emulateMedia({ reducedMotion: "reduce" });

  // 7: the game ends when a player's HP reaches 0, and can be played again.
  await press(page, "Settings");
  await page.getByLabel("The CPU's pace").selectOption("Instant");
  await page.keyboard.press("Escape");
  await playOn(page, { prefer: ['[data-action="end_turn"]'] });
  assert.equal(await page.locator(".verdict").innerText(), "Defeat");
  assert.equal(await tracker(page, 0, "hp"), "0");
  await Promise.all([page.waitForEvent("load"), press(page, "Play again")]);
  assert.equal(await tracker(page, 0, "hp"), "10,000");
});

atTheClub("a game of StarForge is played to its end", async (club) => {
  await club.serve("--seed", "1");
  const page = await club.visit("/");
  await page.getByRole("link", { name: /StarForge/ }).click();
  await start(page, { seats: ["", "easy"], params: { "Starting authority": 15 } });
  assert.equal(await page.locator('[data-zone-id="trade_row"] .card').count(), 5);
  await playOn(page, {
    prefer: [".near .hand .lit", '[data-zone-id="trade_row"] .lit', '[data-action="attack_opponent"]'],
  });
  await page.getByRole("dialog").getByText("The opponent has no authority left.").waitFor();
});

atTheClub("a game of SkyBid is played to its end, downloaded and stepped through", async (club) => {
  await club.serve("--seed", "1");
  const page = await club.visit("/games/skybid");
  await start(page, { seats: ["", "easy", "easy", "easy"], params: { "Target score": 5 } });
  await playOn(page, { prefer: ['[data-action="pass"]'] });
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("dialog").getByText("Download the record").click(),
  ]);
  const file = join(club.folder, "record.json");
  await download.saveAs(file);
  const { steps } = JSON.parse(readFileSync(file, "utf8"));

  await page.goto(club.url);
  await page.getByLabel("Open a record").setInputFiles(file);
  await page.getByText(`Step 0 of ${steps.length}`).waitFor();
  assert.equal(await page.locator(".hand .playing.card").count(), 52);
  // The card that completes a trick is shown before the trick is taken.
  const first = steps.findIndex((/** @type {{ move: string }} */ { move }) => move.startsWith("play_card"));
  await page.getByRole("slider").fill(String(first + 3));
  await page.getByText(`Step ${first + 3} of`).waitFor();
  await press(page, "Step forward");
  await page.waitForFunction(() => document.querySelectorAll(".trick .card").length === 4);
  await page.getByText(`Step ${first + 4} of`).waitFor();
  assert.equal(await page.locator(".trick .card").count(), 0);
  await press(page, "Step back");
  await page.getByText(`Step ${first + 3} of`).waitFor();
  assert.equal(await page.locator(".trick .card").count(), 3);
});

atTheClub("two browsers play one game, through a reload and a killed server, while a third watches", async (club) => {
  await club.serve();
  const host = await club.visit("/games/starforge");
  await host.getByLabel("Name in seat 1").fill("<b>Bo</b>");
  await start(host, { seats: ["", ""], params: { "Starting authority": 6 } });
  const [guest, watcher] = await Promise.all(
    ["<b>Bo</b>", "Spectators"].map(async (who) => club.visit(await host.getByLabel(`Link for ${who}`).inputValue())),
  );
  await host.keyboard.press("Escape");
  await inHand(host, "skiff").click();
  await Promise.all(
    [guest, watcher].map((page) =>
      page.locator('[data-seat="0"] [data-zone-id="in_play"] [data-id="skiff"]').waitFor(),
    ),
  );
  assert.equal(
    (await guest.locator('[data-seat="0"] .hand [data-id]').count()) +
      (await watcher.locator(".hand [data-id]").count()),
    0,
  );
  assert.match(await host.locator('[data-seat="1"] .who').innerText(), /<b>Bo<\/b>/);

  await guest.reload();
  await club.kill();
  await host.getByText("Reconnecting").waitFor();
  await club.serve();
  await Promise.all(
    [host, guest, watcher].map((page) => page.getByText("Reconnecting").waitFor({ state: "detached" })),
  );
  await Promise.all([host, guest].map((page) => afterMoves(page, 1)));
  await Promise.all(
    [host, guest].map((page) =>
      playOn(page, { prefer: [".near .hand .lit", '[data-action="attack_opponent"]', '[data-action="end_turn"]'] }),
    ),
  );
  const verdicts = await Promise.all([host, guest, watcher].map((page) => page.locator(".verdict").innerText()));
  assert.deepEqual(verdicts.slice(0, 2).sort(), ["Defeat", "Victory"]);
  assert.match(verdicts[2], / wins$/);
});

atTheClub("the keyboard alone makes a move, at phone width and in Japanese", async (club) => {
  await serveStaged(club);
  const page = await club.visit("/games/staged", { viewport: { width: 360, height: 740 }, locale: "ja-JP" });
  await start(page, { author: false });
  const focused = () => page.evaluate(() => /** @type {HTMLElement} */ (document.activeElement).dataset);
  const key = async (/** @type {string} */ name) => {
    await page.keyboard.press(name);
    await settled(page);
  };
  for (let tabs = 0; (await focused()).id !== "flame_knight"; tabs++) {
    assert.ok(tabs < 20, "Tab reaches the card");
    await key("Tab");
  }
  for (const name of ["Enter", "Escape"]) await key(name);
  assert.equal(await page.locator(".floor.lit").count(), 0);
  for (const name of ["Enter", "ArrowRight", "ArrowDown", "Enter"]) await key(name);
  assert.equal(await cell(page, "1,1").locator(".unit .name").innerText(), "炎の騎士");
  const corner = await cell(page, "5,2").boundingBox();
  assert.ok(corner && corner.x + corner.width <= 360, "the whole board is in view");
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  await press(page, "Menu");
  await page.getByLabel("Card language").selectOption("en");
  await cell(page, "1,1").getByText("Flame Knight").waitFor();
});

atTheClub("a deck is built with filters and live legality, and played", async (club) => {
  const strict = { include: ["game.json"], content: { deck_rules: { min_cards: 30, max_cards: 30, max_copies: 2 } } };
  writeFileSync(copy(club, "grid_tactics", "tactics")("strict.json"), JSON.stringify(strict));
  await club.serve("tactics/strict.json");
  const page = await club.visit("/games/strict");
  await page.getByRole("link", { name: "Build a deck" }).click();
  await page.getByText("This deck is legal").waitFor();
  await page.getByLabel("Filter by type").selectOption("weather");
  assert.equal(await page.locator(".offered").count(), 3);
  await page.getByLabel("Search").fill("movement");
  assert.equal(await page.locator(".offered").count(), 1);
  await page.locator(".offered").getByLabel("Add Fog").click();
  await page.locator(".illegal").getByText("31").waitFor();
  await page.locator(".deck").getByLabel("Remove Monsoon").click();
  await page.getByText("This deck is legal").waitFor();
  await press(page, "Save and use");
  await start(page, { author: true });
  await press(page, "Reveal all");
  await page.locator('.near [data-zone-id="deck"] button.count').click();
  const cards = page.locator("dialog, .near .hand");
  assert.deepEqual(
    [await cards.locator('[data-id="fog"]').count(), await cards.locator('[data-id="monsoon"]').count()],
    [1, 0],
  );
});

atTheClub("the author asks why, undoes, and saves a file", async (club) => {
  const path = await serveStaged(club);
  const page = await club.visit("/games/staged");
  await start(page);
  await inHand(page, "revive").click();
  await page.getByRole("dialog").getByText("there is nothing to pick for `fallen`").waitFor();
  await page.keyboard.press("Escape");
  await inHand(page, "high_ground").click();
  await cell(page, "3,1").locator(".target").waitFor();
  await cell(page, "3,1").locator(".unit").click();
  await afterMoves(page, 1);
  await cell(page, "0,0").hover();
  await cell(page, "3,1").locator(".unit").hover();
  await page
    .locator(".breakdown", { hasText: /Why is ATK 1,500\?.*\+500 from High Ground.*cards\.json:\d+/ })
    .waitFor();
  await press(page, "Undo");
  await afterMoves(page, 0);

  const cards = readFileSync(path("cards.json"), "utf8");
  writeFileSync(path("cards.json"), cards.replace('"cost"', '"cots"'));
  await page.getByRole("alert").getByText("did you mean `cost`?").waitFor();
  writeFileSync(path("cards.json"), cards.replace("Gale Scout", "<img src=x>"));
  await cell(page, "3,1").getByText("<img src=x>").waitFor();
  assert.equal(await page.getByRole("alert").count(), 0);
});

atTheClub("a set is picked, changed and confirmed", async (club) => {
  await club.serve("--seed", "1");
  const page = await club.visit("/games/hearts");
  await start(page, { seats: ["", "easy", "easy", "easy"] });
  const cards = page.locator(".near .hand .card");
  const ids = await cards.evaluateAll((all) => all.map((card) => card.getAttribute("data-id") ?? ""));
  for (const position of [0, 1, 2, 1, 3]) {
    await cards.nth(position).click({ position: { x: 8, y: 40 } });
    await settled(page);
  }
  await press(page, "Pass cards");
  await inHand(page, ids[0]).waitFor({ state: "detached" });
  assert.deepEqual(await Promise.all(ids.slice(0, 4).map((id) => inHand(page, id).count())), [0, 1, 0, 0]);
});

atTheClub("clues show under face-down cards, by slot", async (club) => {
  await club.serve("--seed", "1", "--players", "2", "lanterns");
  const host = await club.visit("/games/lanterns");
  await start(host, { seats: ["", ""] });
  const guest = await club.visit(
    await host
      .getByLabel(/^Link for/)
      .nth(1)
      .inputValue(),
    {
      viewport: { width: 360, height: 740 },
    },
  );
  await host.keyboard.press("Escape");
  const ids = await host
    .locator('[data-seat="1"] [data-slot] [data-id]')
    .evaluateAll((cards) => cards.map((card) => card.getAttribute("data-id") ?? ""));
  const [colour] = ids[0].split("_");
  await host.locator('[data-seat="1"] .plate').click();
  await press(host, new RegExp(`${colour}$`, "i"));
  await afterMoves(guest, 1);
  assert.equal(await guest.locator(".near [data-id]").count(), 0);
  assert.equal(ids.length, 5);
  for (const [slot, id] of ids.entries()) {
    const spot = guest.locator(`.near [data-slot="${slot}"]`);
    assert.equal(await spot.locator(".clues").innerText(), `colour ${id.startsWith(colour) ? "" : "not "}${colour}`);
    const [back, clues] = await Promise.all([".back", ".clues"].map((part) => spot.locator(part).boundingBox()));
    const box = await spot.boundingBox();
    assert.ok(back && clues && box && clues.y >= back.y + back.height && box.height >= back.height + clues.height);
  }
});

atTheClub("a team of one has one plate, and a phone scrolls to what can be picked", async (club) => {
  await club.serve("--seed", "1");
  const page = await club.visit("/games/scopa", { viewport: { width: 360, height: 420 } });
  await start(page, { seats: ["", "easy"] });
  await settled(page);
  assert.equal(await page.locator(".plate").count(), 2);
  assert.equal(await tracker(page, 0, "score"), "0");
  const [card, dock] = await Promise.all(
    [".hand .lit", ".dock"].map((part) => page.locator(part).first().boundingBox()),
  );
  assert.ok(card && dock && card.y + card.height <= dock.y + 1);
});

atTheClub("every built-in game can be played by clicks, and shows no id or code", async (club) => {
  await club.serve("--seed", "1");
  const page = await club.visit("/");
  await page.locator(".game").first().waitFor();
  for (const address of await page
    .locator("a.game")
    .evaluateAll((links) => links.map((link) => /** @type {HTMLAnchorElement} */ (link).href))) {
    await page.goto(address);
    await page.locator(".seat-row").first().waitFor();
    await start(page, { seats: ["", ...Array((await page.locator(".seat-row").count()) - 1).fill("easy")] });
    await playOn(page, { moves: 12 });
    assert.equal(await page.getByRole("alert").count(), 0, address);
    assert.doesNotMatch(await page.locator(".screen").innerText(), /\w_\w|[{}`]|is now (yes|no)\b|undefined/, address);
  }
});
