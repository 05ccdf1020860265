// Finding `house`.

import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";

export const INSTALL = "Install it with `pipx install PATH-OR-GIT-URL-OF-THE-CHECKOUT`, or set house.path.";

/** The setting if there is one, else PATH, else a venv of a workspace folder. */
export function findHouse(setting: string, folders: string[]): { path: string } | { problem: string } {
  if (setting) {
    const expanded = setting.replace(/^~(?=\/)/, homedir);
    const path = (isAbsolute(expanded) ? [expanded] : onPath(expanded)).find(isProgram);
    return path ? { path } : { problem: `house.path is ${setting}, which is no program.` };
  }
  const inVenvs = folders.flatMap((folder) => [".venv", "venv"].map((venv) => join(folder, venv, "bin", "house")));
  const path = [...onPath("house"), ...inVenvs].find(isProgram);
  return path ? { path } : { problem: "`house` is not on PATH or in the workspace's venv." };
}

function onPath(name: string): string[] {
  return (process.env.PATH ?? "")
    .split(delimiter)
    .filter(isAbsolute)
    .map((folder) => join(folder, name));
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
