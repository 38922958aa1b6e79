// Setting up tables, building decks, friends from afar, and the controls of a table as a whole.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { createServer } from "node:tls";
import { CARDWRIGHT, afterMoves, atTheClub, cell, inHand, press, serveStaged, start } from "./support.js";

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {import("./support.js").Club} Club */

/** Answers the browser's next question, and gives its words. @param {Page} page @param {boolean | string} reply */
const answer = (page, reply) =>
  page.waitForEvent("dialog").then(async (dialog) => {
    await (reply === false ? dialog.dismiss() : dialog.accept(reply === true ? undefined : reply));
    return dialog.message();
  });

/** Makes the game's first move. @param {Page} page @param {string} id */
async function summon(page, id) {
  await inHand(page, id).click();
  await cell(page, "1,1").locator(".lit").click();
  await afterMoves(page, 1);
}

atTheClub("a double click on Start makes one table", async (club) => {
  await club.serve();
  const page = await club.visit("/games/hearts");
  let requests = 0;
  await page.route("**/api/tables", async (route) => {
    requests++;
    await clicked;
    await route.continue();
  });
  const clicked = page.getByRole("button", { name: "Start the game" }).dblclick();
  await page.locator(".stage").waitFor();
  assert.deepEqual([requests, readdirSync(join(club.folder, "saved-tables")).length], [1, 1]);
});

atTheClub("a move is taken back, and a game is conceded under the players' names", async (club) => {
  await serveStaged(club);
  const page = await club.visit("/games/staged");
  await page.getByLabel("Name in seat 0").fill("Red");
  await start(page, { author: false });
  assert.ok(await page.getByRole("button", { name: "Take back" }).isDisabled());
  await summon(page, "flame_knight");
  await press(page, "Take back");
  await afterMoves(page, 0);
  await inHand(page, "flame_knight").waitFor();

  await press(page, "Concede");
  await press(page, "Keep playing");
  await summon(page, "flame_knight");
  await press(page, "Concede");
  await page.getByRole("dialog").getByRole("button", { name: "Concede" }).click();
  assert.equal(await page.locator(".verdict").innerText(), "Defeat");
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("dialog").getByText("Download the record").click(),
  ]);
  await page.goto(club.url);
  await page.getByLabel("Open a record").setInputFiles(await download.path());
  await page.getByLabel("Whose view").selectOption({ label: "As Red saw it" });
});

atTheClub("the author goes back to a line that an edit cut short", async (club) => {
  const path = await serveStaged(club);
  const page = await club.visit("/games/staged");
  await start(page);
  await summon(page, "flame_knight");
  const cards = readFileSync(path("cards.json"), "utf8");
  for (const [cost, choice, moves] of /** @type {const} */ ([
    [19, "Go back to the old rules", 1],
    [20, "Play on from here", 0],
  ])) {
    writeFileSync(path("cards.json"), cards.replace('"cost": 3,', `"cost": ${cost},`));
    await page.getByText("Move 1 is no longer legal").waitFor();
    await press(page, choice);
    await page.getByText("The table is paused").waitFor({ state: "detached" });
    await afterMoves(page, moves);
  }
  await press(page, "Lines");
  await press(page, "Go to line 1");
  await cell(page, "1,1").locator('[data-id="flame_knight"]').waitFor();
});

atTheClub("the author's error box closes, and the inspector follows an edit", async (club) => {
  const path = await serveStaged(club);
  const page = await club.visit("/games/staged");
  await start(page);
  const cards = readFileSync(path("cards.json"), "utf8");
  writeFileSync(path("cards.json"), cards.replace('"cost"', '"cots"'));
  await page.getByRole("alert").getByLabel("Close").click();
  await summon(page, "flame_knight");
  await page.getByText("The game's files have errors").waitFor();
  assert.equal(await page.getByRole("alert").count(), 0);
  writeFileSync(path("cards.json"), cards.replace('"cost"', '"costt"'));
  await page.getByRole("alert").getByText("costt").waitFor();

  await cell(page, "3,1").locator(".unit").hover();
  await page.getByLabel("Inspector").getByText("Gale Scout").first().waitFor();
  await page.locator(".top-bar h1").hover();
  writeFileSync(path("cards.json"), cards.replace("Gale Scout", "Storm Scout"));
  await page.getByLabel("Inspector").getByText("Storm Scout").first().waitFor();
});

atTheClub("the deck builder keeps a draft, and saves, renames and deletes decks with sideboards", async (club) => {
  await club.serve();
  let page = await club.visit("/games/grid_tactics/decks");
  await page.getByText("A deck has exactly 30 cards.").waitFor();
  const found = async (/** @type {string} */ words) => {
    await page.getByLabel("Search").fill(words);
    return page.locator(".offered .card").evaluateAll((cards) => cards.map((card) => card.getAttribute("data-id")));
  };
  assert.deepEqual(await found("cost>=6 character"), ["dawn_paladin", "dusk_reaper"]);
  assert.ok((await found("1500")).includes("flame_knight"));
  assert.deepEqual(await found("element:fire atk=1500"), ["flame_knight"]);
  await found("");
  await page.getByLabel("The deck's name").fill("Storm");
  await press(page, "Move Monsoon to the sideboard");
  await page.locator(".offered").getByLabel("Add Fog").click();

  // The draft outlives its page, and a wish to start again that is not confirmed.
  const [context, address] = [page.context(), page.url()];
  await page.close();
  await (page = await context.newPage()).goto(address);
  const startFrom = (/** @type {string} */ label) => page.getByLabel("Start from").selectOption({ label });
  assert.match((await Promise.all([answer(page, false), startFrom("No cards")]))[0], /Drop the changes to "Storm"/);
  await page.getByText("Sideboard: 1 card").waitFor();
  await page.getByText("This deck is legal").waitFor();
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Download")]);
  await download.saveAs(join(club.folder, "Storm.txt"));
  assert.match(readFileSync(join(club.folder, "Storm.txt"), "utf8"), /\n\nSideboard\n1 monsoon\n$/);
  execFileSync(CARDWRIGHT, ["run", "grid_tactics", "--deck", "Storm.txt", "--max-decisions", "1"], {
    cwd: club.folder,
  });

  await press(page, "Save and use");
  await page.getByRole("link", { name: "Build a deck" }).click();
  await page.getByText('Saved as "Storm"').waitFor();
  assert.equal(await page.getByLabel("The deck's name").inputValue(), "Storm");
  await Promise.all([answer(page, "Calm"), press(page, "Rename")]);
  await startFrom("No cards");
  await page.locator(".illegal").getByText("at least 30").waitFor();
  const saved = () => page.getByLabel("Start from").getByText("(yours)").allTextContents();
  assert.deepEqual(await saved(), ["Calm (yours)"]);
  await startFrom("Calm (yours)");
  await page.getByText("Sideboard: 1 card").waitFor();
  await Promise.all([answer(page, true), press(page, "Delete")]);
  assert.deepEqual(await saved(), []);
});

/**
 * The host opens the lobby with its key. The friend has only a link, builds a deck, and both play.
 * @param {Club} club
 * @param {string} origin Where both reach the server.
 */
async function playWithAFriend(club, origin) {
  const { hash } = new URL(club.url);
  club.url = `${origin}/`;
  const host = await club.visit(`/games/starforge${hash}`, { ignoreHTTPSErrors: true });
  await host.getByLabel("Who plays seat 1").selectOption("");
  await host.getByLabel("Name in seat 1").fill("Blue");
  await host.getByLabel("Deck of seat 1").selectOption({ label: "They pick their own deck" });
  await press(host, "Start the game");
  const link = await host.getByLabel("Link for Blue").inputValue();
  assert.ok(link.startsWith(`${origin}/table/`));
  await host.keyboard.press("Escape");
  await host.getByText("The game begins when Blue has picked a deck").waitFor();

  const friend = await club.visit("/", { ignoreHTTPSErrors: true });
  if (hash) await friend.getByText("The lobby needs its key").waitFor();
  await friend.goto(link);
  await friend.getByRole("link", { name: "Build a deck" }).click();
  await friend.getByLabel("Start from").selectOption({ label: "No cards" });
  await friend.locator(".offered").getByLabel("Add Picket").click({ clickCount: 10 });
  await friend.getByText("This deck is legal").waitFor();
  await press(friend, "Save and use");
  await press(friend, "Play with this deck");
  await inHand(friend, "picket").waitFor();
  assert.equal(await friend.locator('.near .hand [data-id]:not([data-id="picket"])').count(), 0);

  await afterMoves(host, 0);
  await press(host, "Concede");
  await host.getByRole("dialog").getByRole("button", { name: "Concede" }).click();
  assert.equal(await friend.locator(".verdict").innerText(), "Victory");
}

atTheClub("a friend joins through --listen, and picks their own deck", async (club) => {
  // Another address of loopback stands for the network's.
  await club.serve("--listen", process.platform === "linux" ? "127.0.0.2" : "127.0.0.1");
  await playWithAFriend(club, new URL(club.url).origin);
});

atTheClub("a friend joins through an HTTPS proxy", async (club) => {
  await club.serve("--allow-host", "club.localhost");
  const request = "req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=club.localhost -keyout key.pem -out cert.pem";
  execFileSync("openssl", request.split(" "), { cwd: club.folder, stdio: "ignore" });
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => readFileSync(join(club.folder, name)));
  const port = Number(new URL(club.url).port);
  const proxy = createServer({ key, cert }, (outer) => {
    const inner = connect(port, "127.0.0.1").on("error", () => outer.destroy());
    outer
      .on("error", () => inner.destroy())
      .pipe(inner)
      .pipe(outer);
  });
  await once(proxy.listen(0, "127.0.0.1").unref(), "listening");
  const address = /** @type {import("node:net").AddressInfo} */ (proxy.address());
  assert.match(club.url, /#key=/);
  await playWithAFriend(club, `https://club.localhost:${address.port}`);
});
