// Starts the language server, marks a game's files as JSON with comments, and runs the program's commands.

import { basename, dirname } from "node:path";
import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import { findGame, findProgram } from "./find";

const SETTING = "cardwright.path";
const COMMANDS = ["smoke", "play", "simulate"];
/** Other tools' files, which may lie beside a game and may not have comments. */
const STRICT_JSON = ["package.json", "package-lock.json", "composer.json"];

let client: LanguageClient | undefined;
let hasTried = false;

export function activate(context: vscode.ExtensionContext): void {
  context.subscriptions.push(
    ...COMMANDS.map((command) => vscode.commands.registerCommand(`cardwright.${command}`, () => run(command))),
    vscode.workspace.onDidOpenTextDocument(adopt),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (!change.affectsConfiguration(SETTING)) return;
      await deactivate();
      vscode.workspace.textDocuments.forEach(adopt);
    }),
  );
  vscode.workspace.textDocuments.forEach(adopt);
}

export async function deactivate(): Promise<void> {
  const running = client;
  [client, hasTried] = [undefined, false];
  if (running?.isRunning()) await running.stop();
}

function isOfGame(document: vscode.TextDocument): boolean {
  if (document.uri.scheme !== "file" || STRICT_JSON.includes(basename(document.fileName))) return false;
  return findGame(dirname(document.fileName)) !== undefined || hasOwnRules(document);
}

/** Whether it is a main file under another name than `game.json`, such as a variant. */
function hasOwnRules(document: vscode.TextDocument): boolean {
  const isJson = ["json", "jsonc"].includes(document.languageId);
  return isJson && /"briefing"\s*:|"include"\s*:\s*\[\s*"(std:|game\.json)/.test(document.getText());
}

/** The server starts with the first file of a game, so other projects never pay for it. */
function adopt(document: vscode.TextDocument): void {
  if (!isOfGame(document)) return;
  if (document.languageId === "json") void vscode.languages.setTextDocumentLanguage(document, "jsonc");
  if (hasTried) return;
  hasTried = true;
  const command = program();
  if (!command) return;
  const documentSelector = [{ scheme: "file", pattern: "**/*.{json,jsonc,JSON,rhai,csv,tsv,txt}" }];
  client = new LanguageClient("cardwright", "Cardwright", { command, args: ["lsp"] }, { documentSelector });
  // The client shows why, if it cannot start.
  client.start().catch(() => undefined);
}

function program(): string | undefined {
  const found = findProgram(vscode.workspace.getConfiguration().get(SETTING, ""));
  if (!found) {
    const message = `The cardwright program was not found. Install it, or give its full path as ${SETTING}.`;
    void vscode.window.showErrorMessage(message, "Open settings").then((choice) => {
      if (choice) void vscode.commands.executeCommand("workbench.action.openSettings", SETTING);
    });
  }
  return found;
}

async function run(command: string): Promise<void> {
  const document = vscode.window.activeTextEditor?.document;
  const folder = document ? dirname(document.fileName) : vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
  const game = document && hasOwnRules(document) ? document.fileName : folder && findGame(folder);
  if (!game) {
    void vscode.window.showErrorMessage("Open one of a game's files first.");
    return;
  }
  const path = program();
  if (!path) return;
  await vscode.workspace.saveAll();
  // No shell reads the path, so it needs no quoting.
  const execution = new vscode.ProcessExecution(path, [command, game], { cwd: dirname(game) });
  const task = new vscode.Task({ type: "process" }, vscode.TaskScope.Workspace, command, "Cardwright", execution);
  task.presentationOptions = { focus: command === "play", clear: true };
  await vscode.tasks.executeTask(task);
}
