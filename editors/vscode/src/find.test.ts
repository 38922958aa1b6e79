import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { findGame, findProgram } from "./find";

const root = mkdtempSync(join(tmpdir(), "cardwright-"));
after(() => rmSync(root, { recursive: true }));

function file(path: string): string {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), "");
  return join(root, path);
}

test("the program is the setting's, or on the path, or cargo's", () => {
  const [set, onPath, cargos] = [file("mine"), file("bin/cardwright"), file("cargo/bin/cardwright")];
  const env = { PATH: join(root, "bin"), CARGO_HOME: join(root, "cargo") };
  assert.equal(findProgram(set, env), set);
  assert.equal(findProgram("", env), onPath);
  assert.equal(findProgram(join(root, "missing"), env), undefined);
  process.chdir(root);
  assert.equal(findProgram("", { ...env, PATH: "bin" }), cargos);
});

test("a game is found from any folder inside it", () => {
  const main = file("snow/game.json");
  assert.equal(findGame(dirname(file("snow/tests/deep/a.json"))), main);
  assert.notEqual(findGame(join(root, "bin")), main);
});
