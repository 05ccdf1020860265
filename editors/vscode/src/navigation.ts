// Going to what waits for the person.

import * as vscode from "vscode";
import type { Target } from "./choosing";
import { keepingKeys } from "./contexts";
import { flash } from "./messages";
import { command, runOwn } from "./registering";
import type { Store } from "./store";
import { isTabOf } from "./titles";
import { activeTab, activeUri, goTo, key } from "./uris";
import type { Visits } from "./visits";

export function registerNavigation(store: Store, visits: Visits): vscode.Disposable[] {
  async function reveal({ subjectId }: Target): Promise<void> {
    const question = store.question(subjectId);
    const uri = question?.uri ?? store.status.sessions.find(({ id }) => id === subjectId)?.uri;
    if (!uri) return flash("That question is closed.");
    // No box can be drawn in a file that isn't text.
    if (question?.files[0]?.binary) return void (await runOwn("showDiff", { subjectId }));
    visits.go(subjectId);
    await keepingKeys(() => goTo(uri, question?.range.start.line ?? 0));
  }

  /** The oldest question, or if the person is still at the last one visited, the one after it. Then the review. */
  async function next(): Promise<unknown> {
    const { questions } = store.view;
    const waiting = questions.length ? questions : store.status.sessions.filter(({ attention }) => attention);
    const [document, visited] = [activeUri(), store.subject(visits.at)];
    const stillThere = !document || (visited && (visited.places.has(key(document)) || isTabOf(activeTab(), visited)));
    const index = stillThere ? waiting.findIndex(({ id }) => id === visits.at) + 1 : 0;
    const subject = waiting[index % waiting.length];
    if (subject) return reveal({ subjectId: subject.id });
    return store.review.files ? runOwn("nextChange") : flash("Nothing waits for you.");
  }

  return [command("reveal", reveal), command("next", next)];
}
