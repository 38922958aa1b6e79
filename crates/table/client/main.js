// Chooses the page by its address.

import { complaint } from "./api.js";
import { fill, h } from "./dom.js";
import { showBuilder } from "./lobby/builder.js";
import { showLobby, topBar } from "./lobby/lobby.js";
import { showPrint } from "./lobby/print.js";
import { showSetup } from "./lobby/setup.js";
import { waitForDecks } from "./lobby/waiting.js";
import { showTable } from "./play/play.js";
import { showReplay } from "./play/replay.js";
import { remember } from "./storage.js";

const key = new URLSearchParams(location.hash.slice(1)).get("key");
if (key) {
  remember("lobbyKey", key);
  history.replaceState(null, "", location.pathname);
}

const [page, name = "", part] = location.pathname.split("/").slice(1);
try {
  if (page === "table" && part === "decks") await showBuilder("table", name);
  else if (page === "table") await waitForDecks(name).then(() => showTable(name));
  else if (page === "replay") await showReplay(name);
  else if (page === "games" && part === "print") await showPrint(name);
  else if (page === "games") await (part === "decks" ? showBuilder("games", name) : showSetup(name));
  else await showLobby();
} catch (error) {
  fill(document.body, topBar(), h("main.page", {}, complaint(error)));
}
