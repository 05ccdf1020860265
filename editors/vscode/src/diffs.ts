// The diff of a question or of an earlier change: opening it, walking its files, and closing it once it is answered.

import { posix } from "node:path";
import * as vscode from "vscode";
import { named } from "./actions";
import type { Target } from "./choosing";
import { openDrafts } from "./drafts";
import { hunksAt } from "./hunks";
import { flash } from "./messages";
import { entriesOf, needsWords, openMany, openPictures } from "./opening";
import type { Diff, File } from "./protocol";
import { command } from "./registering";
import type { Server } from "./server";
import type { Store, Subject } from "./store";
import { plain } from "./text";
import { isTabOf, titleOf } from "./titles";
import { activeTab, allTabs, atLine, key, side, SIDES, sidesOf, tabUri } from "./uris";
import type { Visits } from "./visits";

export function registerDiffs(server: Server, store: Store, visits: Visits): vscode.Disposable[] {
  let known = new Map<string, Subject>();
  /** Questions with an edit of the person's that they haven't answered here. */
  const edited = new Set<unknown>();
  const answering = new Set<unknown>();
  const restored = new Set<string>();

  async function show(diff: Diff): Promise<void> {
    const subject = store.subject(diff.id);
    const [first] = diff.files;
    if (!subject || !first) return;
    // Only the diff of many files has a place for a prompt's words.
    const isOfPrompt = named(diff, "goBack").length > 0;
    if (diff.files.length === 1 && !isOfPrompt) return openFile(subject, first);
    await vscode.window.tabGroups.close(allTabs().filter((tab) => isTabOf(tab, subject) && !tab.isDirty));
    const pairs = diff.files.map((file) => {
      const [before, after] = file.binary ? [side(file, file.beforeUri), side(file, file.afterUri)] : sidesOf(file);
      return { file, before, after };
    });
    await openMany(titleOf(subject), entriesOf(pairs, [diff.message, diff.command && `$ ${diff.command}`, diff.cut]));
    visits.go(diff.id);
  }

  async function openFile(subject: Subject, file: File): Promise<void> {
    const [before, after] = sidesOf(file);
    if (file.binary?.picture) {
      await openPictures(titleOf(subject), { file, before, after });
    } else {
      const { files, kind } = subject;
      const place = files.findIndex(({ path }) => path === file.path) + 1;
      const about = [kind, files.length > 1 && `file ${place} of ${files.length}`, needsWords(file) && file.detail];
      const title = plain(`${posix.basename(file.path)} (${about.filter(Boolean).join(", ")})`);
      const editor = vscode.window.activeTextEditor;
      const hunk = (editor && hunksAt(editor, [file])[0]) ?? file.hunks[0];
      const options = { preview: true, selection: atLine(hunk?.newStart ?? 0) };
      await vscode.commands.executeCommand("vscode.diff", before, after, title, options);
      if (file.editable) flash("You can type on the right. Approving applies what it holds.");
    }
    visits.go(subject.id);
  }

  async function step(by: number): Promise<void> {
    const tab = activeTab();
    for (const subject of store.subjects) {
      const index = subject.files.findIndex((file) => tab && isOf(tab, file));
      const file = subject.files.at((index + by) % subject.files.length);
      if (index >= 0 && file) return openFile(subject, file);
    }
  }

  /** After a reload VS Code restores only the edited side of a diff, as a tab that looks like the real file. */
  async function restoreDiffs(): Promise<void> {
    for (const subject of store.subjects) {
      for (const file of subject.files.filter((file) => file.editable && draftTabsOf(file).length)) {
        if (restored.has(file.afterUri)) continue;
        restored.add(file.afterUri);
        // Saving a draft writes no file, and lets its text outlast its tab.
        const draft = await vscode.workspace.openTextDocument(sidesOf(file)[1]);
        if (!draft.isDirty || (await draft.save())) await vscode.window.tabGroups.close(draftTabsOf(file), true);
        await openFile(subject, file);
      }
    }
  }

  function closeAnswered(): void {
    if (server.health.state !== "running") return; // an empty view then says nothing of the questions
    const before = known;
    known = new Map(store.subjects.filter(({ files }) => files.length).map((subject) => [subject.id, subject]));
    for (const [id, subject] of before) {
      if (known.has(id)) continue;
      const answered = answering.delete(id);
      if (edited.delete(id) && !answered && allTabs().some((tab) => shows(tab, subject))) {
        const words = `"${subject.label}" was closed elsewhere, so your edit to it wasn't applied. Its diff still has your text.`;
        void vscode.window.showWarningMessage(plain(words));
      } else {
        close(subject).catch((error) => server.log.warn(`Closing the diff of ${id}: ${error}`));
      }
    }
    for (const { id, amended } of store.view.questions) edited[amended ? "add" : "delete"](id);
  }

  return [
    server.on("house/showDiff", show),
    command("showFile", ({ subjectId, path }: Target) => {
      const subject = store.subject(subjectId);
      const file = subject?.files.find((file) => file.path === path);
      return subject && file && openFile(subject, file);
    }),
    command("nextFile", () => step(1)),
    command("previousFile", () => step(-1)),
    server.actions.amend((call) => {
      if (call.command === "house.approve" || call.command === "house.deny") answering.add(call.arguments[0].id);
      return call;
    }),
    server.actions.onResult(([{ ok }, call]) => ok || answering.delete(call.arguments[0].id)),
    store.on(["view"], closeAnswered),
    store.on(["view"], restoreDiffs),
    vscode.window.tabGroups.onDidChangeTabs(({ opened }) => opened.length && restoreDiffs()),
  ];
}

function isOf(tab: vscode.Tab, file: File): boolean {
  const uri = tabUri(tab);
  return !!uri && [file.beforeUri, file.afterUri].map(key).includes(key(uri));
}

/** The tabs that have only the edited side of a file's diff. */
function draftTabsOf(file: File): vscode.Tab[] {
  return allTabs().filter(
    (tab) => tab.input instanceof vscode.TabInputText && tab.input.uri.scheme === SIDES.draft && isOf(tab, file),
  );
}

function shows(tab: vscode.Tab, subject: Subject): boolean {
  return isTabOf(tab, subject) || subject.files.some((file) => isOf(tab, file));
}

/** The real file takes the place of a diff that the person was looking at. */
async function close(subject: Subject): Promise<void> {
  const active = activeTab();
  const watched = active && subject.files.find((file) => isOf(active, file));
  // Or VS Code would ask whether to save them.
  for (const draft of openDrafts()) if (draft.isDirty && subject.places.has(key(draft.uri))) await draft.save();
  await vscode.window.tabGroups.close(
    allTabs().filter((tab) => shows(tab, subject)),
    true,
  );
  const uri = watched && vscode.Uri.parse(watched.fileUri);
  if (uri && !watched.binary && (await vscode.workspace.fs.stat(uri).then(Boolean, () => false))) {
    await vscode.commands.executeCommand("vscode.open", uri, { preserveFocus: true });
  }
}
