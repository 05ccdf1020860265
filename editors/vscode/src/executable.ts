// Finding `house`.

import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";

export const INSTALL = "Install it with `pipx install PATH-OR-GIT-URL-OF-THE-CHECKOUT`, or set house.path.";
export const UPDATE = "Update it with `pipx install --force PATH-OR-GIT-URL-OF-THE-CHECKOUT`, or set house.path.";

const ON_WINDOWS = process.platform === "win32";
const HOUSE = ON_WINDOWS ? "house.exe" : "house";
const VENV_PROGRAMS = ON_WINDOWS ? "Scripts" : "bin";

/** The setting if there is one, else PATH, else a venv of a workspace folder, else where pipx and uv put programs. */
export function findHouse(setting: string, folders: string[]): { path: string } | { problem: string } {
  if (setting) {
    const expanded = setting.replace(/^~(?=[\\/])/, homedir);
    const names = ON_WINDOWS ? [`${expanded}.exe`, expanded] : [expanded];
    const path = names.flatMap((name) => (isAbsolute(name) ? [name] : onPath(name))).find(isProgram);
    return path ? { path } : { problem: `house.path is ${setting}, which is no program.` };
  }
  const inVenvs = folders.flatMap((folder) =>
    [".venv", "venv"].map((venv) => join(folder, venv, VENV_PROGRAMS, HOUSE)),
  );
  const path = [...onPath(HOUSE), ...inVenvs, ...installed()].find(isProgram);
  return path ? { path } : { problem: "`house` is not on PATH, in the workspace's venv or in ~/.local/bin." };
}

/** An editor that was started from the desktop has none of what a shell's profile adds to PATH. */
function installed(): string[] {
  const { PIPX_BIN_DIR, UV_TOOL_BIN_DIR, XDG_BIN_HOME } = process.env;
  return [PIPX_BIN_DIR, UV_TOOL_BIN_DIR, XDG_BIN_HOME, join(homedir(), ".local", "bin")].flatMap((folder) =>
    folder && isAbsolute(folder) ? [join(folder, HOUSE)] : [],
  );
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
