// Printing, read back from the PDF with Poppler and from the pictures with the browser.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CARDWRIGHT, atTheClub, copy } from "./support.js";

/** @typedef {import("./support.js").Club} Club */

/** @param {Club} club @param {string} program @param {string[]} words */
const run = (club, program, ...words) => execFileSync(program, words, { cwd: club.folder, encoding: "utf8" });
/** @param {Club} club @param {string} line */
const print = (club, line) => JSON.parse(run(club, CARDWRIGHT, "print", "--json", ...line.split(" ")));
/** @param {Club} club @param {string} file */
const pixels = (club, file) => [16, 20].map((offset) => readFileSync(join(club.folder, file)).readUInt32BE(offset));

/**
 * The middle of each occurrence of a word, in millimetres.
 * @param {Club} club
 * @param {string} file
 * @param {number} page
 * @param {string} word
 */
function placesOf(club, file, page, word) {
  const boxes = run(club, "pdftotext", "-bbox", "-f", `${page}`, "-l", `${page}`, file, "-");
  const found = boxes.matchAll(new RegExp(`xMin="(.*)" yMin="(.*)" xMax="(.*)" yMax="(.*)">${word}<`, "g"));
  return [...found].map((box) => [1, 2].map((side) => ((Number(box[side]) + Number(box[side + 2])) / 2 / 72) * 25.4));
}

/** @param {Club} club @param {object[]} cards */
function writeGame(club, cards) {
  const phases = [{ id: "main", allowed_actions: [{ id: "pass" }] }];
  const flow = { setup: [{ do: "create", cards: "all_cards", to: "deck" }], phases, game_length_cap: { turns: 2 } };
  const game = { briefing: { game_name: "Kites" }, topology: { zones: [{ id: "deck" }] }, content: { cards }, flow };
  mkdirSync(join(club.folder, "game"));
  writeFileSync(join(club.folder, "game/game.json"), JSON.stringify(game));
}

atTheClub("sheets have every copy, as text, at poker size on A4", async (club) => {
  assert.deepEqual(print(club, "starforge --out starforge.pdf").warnings, []);
  assert.match(run(club, "pdfinfo", "starforge.pdf"), /Pages: +13\n[^]*\(A4\)/);
  const text = run(club, "pdftotext", "starforge.pdf", "-");
  assert.deepEqual([text.match(/Skiff/g)?.length, text.match(/Picket/g)?.length], [16, 4]);
  const places = placesOf(club, "starforge.pdf", 1, "Skiff");
  const span = (/** @type {number} */ axis) => places.map((place) => place[axis]).sort((a, b) => a - b);
  assert.deepEqual(
    [0, 1].map((axis) => Math.round((span(axis)[8] - span(axis)[0]) / 2)),
    [63, 88],
  );
});

atTheClub("text shrinks, what cannot fit is reported, and a second face lies behind the first", async (club) => {
  const words = "Each opponent discards a card, and then you draw one. ";
  writeGame(club, [
    { id: "front", name: "Day", back: "rear" },
    { id: "rear", name: "Night", count: 0 },
    { id: "long", name: "</script>", rules_text: `${words.repeat(18)}Finis` },
    { id: "endless", rules_text: words.repeat(90) },
    { id: "broken", image: "broken.png" },
  ]);
  writeFileSync(join(club.folder, "game/broken.png"), "not a picture");
  writeFileSync(join(club.folder, "game/cards.css"), '[data-id="long"] .name { text-transform: uppercase }');
  const { warnings } = print(club, "game --backs --paper letter --out cards.pdf");
  assert.deepEqual(
    warnings.map((/** @type {{ card: string }} */ { card }) => card),
    ["broken", "endless"],
  );
  assert.match(run(club, "pdfinfo", "cards.pdf"), /Pages: +2\n[^]*\(letter\)/);
  assert.match(run(club, "pdftotext", "cards.pdf", "-"), /<\/SCRIPT>/);
  const [[day], [night], [last]] = [
    placesOf(club, "cards.pdf", 1, "Day"),
    placesOf(club, "cards.pdf", 2, "Night"),
    placesOf(club, "cards.pdf", 1, "Finis"),
  ];
  const column = (/** @type {number[]} */ [x]) => Math.floor((x - (215.9 - 3 * 63) / 2) / 63);
  assert.deepEqual([column(day), column(night), Math.round(day[1] - night[1])], [0, 2, 0]);
  assert.ok(last[1] < day[1] + 82, "the last word is on its card");
});

atTheClub("pictures are at 300 dots to the inch, and each card of the saved object is on its sheet", async (club) => {
  writeGame(club, [
    { id: "kite", name: "Kite", count: 3, rules_text: "Fly." },
    { id: "day", back: "night" },
    { id: "night", count: 0 },
    { id: "gust" },
  ]);
  const colours = { kite: "ff0000", day: "00ff00", night: "0000ff", gust: "ffff00" };
  const rules = Object.entries(colours).map(([id, colour]) => `[data-id=${id}] .face { background: #${colour} }`);
  writeFileSync(join(club.folder, "game/cards.css"), rules.join("\n"));
  print(club, "game --to png --out png");
  assert.deepEqual(readdirSync(join(club.folder, "png")), ["day.png", "gust.png", "kite.png", "night.png"]);
  assert.deepEqual(pixels(club, "png/kite.png"), [744, 1039]);

  print(club, "game --to tts --out tts");
  const [deck] = JSON.parse(readFileSync(join(club.folder, "tts/Kites.json"), "utf8")).ObjectStates;
  assert.deepEqual(deck.DeckIDs, [100, 100, 100, 101, 200]);
  const page = await club.visit("about:blank");
  const seen = [];
  for (const { CardID: number } of deck.ContainedObjects) {
    const { FaceURL, BackURL, UniqueBack, NumWidth, NumHeight } = deck.CustomDeck[Math.floor(number / 100)];
    const place = [((number % 100) % NumWidth) / NumWidth, Math.floor((number % 100) / NumWidth) / NumHeight];
    for (const address of UniqueBack ? [FaceURL, BackURL] : [FaceURL]) {
      const data = readFileSync(new URL(address)).toString("base64");
      const colour = await page.evaluate(
        async ({ data, place }) => {
          const sheet = await createImageBitmap(await (await fetch(`data:image/png;base64,${data}`)).blob());
          const canvas = new OffscreenCanvas(1, 1).getContext("2d");
          canvas?.drawImage(sheet, -place[0] * sheet.width - 8, -place[1] * sheet.height - 8);
          return [...(canvas?.getImageData(0, 0, 1, 1).data ?? [])].slice(0, 3);
        },
        { data, place },
      );
      seen.push(Buffer.from(colour).toString("hex"));
    }
  }
  assert.deepEqual(seen, [colours.kite, colours.kite, colours.kite, colours.gust, colours.day, colours.night]);
});

atTheClub("the lobby prints what has changed, and a rules sheet", async (club) => {
  const path = copy(club, "grid_tactics", "old");
  writeFileSync(path("cards.json"), readFileSync(path("cards.json"), "utf8").replace("Gale Scout", "Old Scout"));
  await club.serve();
  const page = await club.visit("/games/grid_tactics");
  await page.getByRole("link", { name: "Print" }).click();
  const textOfDownload = async () => {
    await page.getByRole("button", { name: "Make it" }).click();
    const [download] = await Promise.all([
      page.waitForEvent("download", { timeout: 120_000 }),
      page.getByRole("link", { name: /Download/ }).click({ timeout: 120_000 }),
    ]);
    return run(club, "pdftotext", await download.path(), "-");
  };
  await page.getByLabel("Only what has changed since").setInputFiles(path(""));
  const cards = await textOfDownload();
  assert.ok(cards.includes("Gale Scout") && !cards.includes("Flame Knight"));
  await page.getByLabel("What to make").selectOption("rules");
  assert.match(await textOfDownload(), /Components[^]*60 cards[^]*Set-up[^]*A turn[^]*Winning[^]*The rules in full/);
});
