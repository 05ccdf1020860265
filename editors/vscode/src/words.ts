// What changed within a line.

/** In the new line, `removed` stood before `start`, and the text up to `end` is new. */
export interface WordChange {
  start: number;
  end: number;
  removed: string;
}

/** All that lies between the words that both lines begin and end with, or what was put around the old words. */
export function wordChanges(before: string, after: string): WordChange[] {
  const [old, now] = [words(before), words(after)];
  const most = Math.min(old.length, now.length);
  let [head, tail] = [0, 0];
  while (head < most && old[head] === now[head]) head++;
  while (head + tail < most && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  const [removed, added] = [old.slice(head, old.length - tail), now.slice(head, now.length - tail)];
  const column = (count: number) => now.slice(0, head + count).join("").length;
  const inside = removed.length ? added.findIndex((_, at) => removed.every((word, by) => word === added[at + by])) : -1;
  if (inside < 0) return [{ start: column(0), end: column(added.length), removed: removed.join("") }];
  return [
    { start: column(0), end: column(inside), removed: "" },
    { start: column(inside + removed.length), end: column(added.length), removed: "" },
  ];
}

/** A number is one word, with its point and its commas. */
function words(line: string): string[] {
  return line.match(/(?:[\p{L}\p{N}_]|(?<=\p{N})[.,](?=\p{N}))+|./gsu) ?? [];
}
