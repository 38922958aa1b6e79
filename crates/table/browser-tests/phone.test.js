// The table on a phone, and a large hand.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { afterMoves, atTheClub, copy, playOn, settled, start } from "./support.js";

/** @typedef {import("./support.js").Page} Page */

/** Whether a tap on the top of an element would reach it. @param {import("playwright-core").Locator} element */
const isInReach = (element) =>
  element.evaluate((element) => {
    const { x, y } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(x + 12, y + 20));
  });

for (const [way, viewport] of Object.entries({
  upright: { width: 360, height: 640 },
  sideways: { width: 740, height: 360 },
}))
  atTheClub(`on a phone held ${way}, the hand is in view and keeps its place, and buttons are large`, async (club) => {
    await club.serve("--seed", "1");
    const page = await club.visit("/games/night_market", { viewport, hasTouch: true });
    await start(page, { seats: ["", "easy", "easy", "easy"] });
    const [hand, cards] = [page.locator(".near .hand .cards"), page.locator(".near .hand .card")];
    await playOn(page, { moves: 8 });
    assert.ok(await isInReach(cards.first()));
    await hand.evaluate((row) => row.scrollTo({ left: 100 }));
    const made = Number(await page.locator(".dock").getAttribute("data-moves"));
    await cards.nth(2).tap();
    await page.waitForFunction((made) => Number(document.querySelector("footer")?.dataset.moves) >= made + 4, made);
    await settled(page);
    assert.equal(await hand.evaluate((row) => row.scrollLeft), 100);

    await page.goto(`${club.url}games/starforge`);
    await start(page, { seats: ["", "easy"] });
    await settled(page);
    assert.ok(await isInReach(page.locator(".near .plate")));
    const heights = await page
      .locator(":is(.dock, .top-bar) .button:visible")
      .evaluateAll((all) => all.map((one) => one.getBoundingClientRect().height));
    assert.ok(heights.length >= 4 && heights.every((height) => height >= 44), String(heights));
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), viewport.width);

    // Holding a card reads it, and does not play it.
    await cards.first().dispatchEvent("pointerdown", { pointerType: "touch", button: 0 });
    await page.getByRole("dialog").locator(".details").waitFor();
    await afterMoves(page, 0);

    // Every rank of a large hand without text is in view.
    await page.goto(`${club.url}games/dou_dizhu`);
    await start(page, { seats: ["", "easy", "easy"] });
    await settled(page);
    assert.ok((await cards.count()) > 8 && (await isInReach(cards.last())));

    await page.goto(`${club.url}games/bridge`);
    await start(page, { seats: ["", "easy", "easy", "easy"] });
    await playOn(page, { moves: 16, prefer: ['[data-action="pass"]'] });
    assert.ok((await page.locator(".laid-out .card:visible").count()) > 8, "the dummy is drawn");
  });

atTheClub("in a large hand, the number of copies lies on its own card", async (club) => {
  const append = [{ do: "create", cards: "all_cards.filter(it.cost == 3).first(24)", to: "seat(0).hand" }];
  writeFileSync(
    copy(club, "starforge", "forge")("large.json"),
    JSON.stringify({ include: ["game.json"], flow: { setup: { append } } }),
  );
  await club.serve("forge/large.json");
  const page = await club.visit("/games/large", { viewport: { width: 1050, height: 700 } });
  await start(page, { author: false });
  const clear = await page.locator(".hand .place:has(.copies):has(+ .place)").evaluateAll((places) =>
    places.map((place) => {
      const [badge, next] = [place.querySelector(".copies"), place.nextElementSibling].map((it) =>
        it?.getBoundingClientRect(),
      );
      return badge && next && badge.right <= next.left + 1;
    }),
  );
  assert.ok(clear.length > 2 && clear.every(Boolean), String(clear));
});
