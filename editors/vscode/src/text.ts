// Keeping an agent's words as words.

/**
 * VS Code draws `$(name)` as an icon in quick picks and the status bar, and `[words](command:…)` as a link in
 * notifications and prompts. An invisible word joiner breaks both, and unlike a backslash it suits every widget.
 */
export function plain(text: string): string {
  return text.replace(/([$\]])\(/g, "$1\u2060(");
}

/** A Markdown code block that nothing in `lines` can close. */
export function fenced(language: string, lines: string[]): string {
  const text = lines.join("\n");
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${text}\n${fence}`;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
