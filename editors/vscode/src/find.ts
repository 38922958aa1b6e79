// Finding the program, and the game that a file belongs to.

import { statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, isAbsolute, join } from "node:path";

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** An editor that was started from the desktop often lacks the shell's `PATH`, so cargo's folder is tried too. */
export function findProgram(configured: string, env: NodeJS.ProcessEnv = process.env): string | undefined {
  const name = process.platform === "win32" ? "cardwright.exe" : "cardwright";
  const folders = [...(env.PATH ?? "").split(delimiter), join(env.CARGO_HOME ?? join(homedir(), ".cargo"), "bin")];
  const paths = configured ? [configured.replace(/^~(?=[/\\])/, homedir())] : folders.map((it) => join(it, name));
  // A relative path would run whatever a downloaded game's folder holds.
  return paths.filter(isAbsolute).find(isFile);
}

/** The nearest `game.json` at or above a folder. */
export function findGame(folder: string): string | undefined {
  const main = join(folder, "game.json");
  if (isFile(main)) return main;
  return dirname(folder) === folder ? undefined : findGame(dirname(folder));
}
