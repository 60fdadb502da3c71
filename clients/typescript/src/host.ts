/** The files and the error stream of the program that the library is part of. */

import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

/** Where platformdirs puts it for the Python side, which stores the token. */
export function stateFolder(): string {
  const usual = process.platform === "darwin" ? "Library/Application Support" : ".local/state";
  return join(process.env.XDG_STATE_HOME || join(homedir(), usual), "simscout");
}

export function readOrEmpty(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}

export function warnsOnce(): (message: string) => void {
  const said = new Set<string>();
  return (message) => {
    if (!said.has(message)) console.warn(message);
    said.add(message);
  };
}
