"""Facts in words, the same in the terminal and in an editor."""

from typing import Any

from house_lsp.gate.house import House
from house_lsp.gate.sessions import usage, verdicts
from house_lsp.ledger import facts
from house_lsp.rules.text import clip, counted, listed, one_line

REASONS = {
    "final_answer": "the agent answered",
    "epilogue_exhausted": "the plan was done and the agent gave no answer",
    "steps_exhausted": "it ran out of steps",
    "context_budget_exhausted": "it ran out of context window",
    "echoed": "the answer only echoed the house",
    "confirmation_required": "a question waits for you",
    "tool_refused": "the gate refused a call",
    "progress_stalled": "the agent kept repeating itself",
    "interrupted": "it was stopped",
    "failed": "it failed",
}
_SENT_BACK = {"check": "a check failed after its answer", "plan": "its plan has open items"}
_TEST_RESULTS = {"passed": "the tests passed", "failed": "the tests failed", "unknown": "the tests' result isn't known"}
_OWN_TESTS = {
    "not run": "The agent ran no tests after its last edit.",
    "unknown": "The agent ran tests after its last edit, and their result isn't known.",
    "passed": "The agent ran tests after its last edit, and they passed.",
}
_CLOSE_WORDS = {"saved": "judged again, after a save", "upstream": "settled, since its change was merged"}
_TRIAL_LABELS = {facts.TRIAL_LANDED.name: "applied", facts.TRIAL_UNDONE.name: "undone"}


def continuation(data: facts.LegContinued) -> str:
    cap, steps = data["cap"], data["steps_left"]
    if data["after"] in _SENT_BACK:
        why = f"The house sent the agent back: {_SENT_BACK[data['after']]}."
    else:
        why = f"The house went on by itself: {REASONS[data['after']]} after {counted(data['steps_before'], 'step')}."
    allowance = f", with up to {counted(steps, 'step')} of the {cap['steps_in_all']} in all" if steps else ""
    return f"{why} Continuation {data['time']} of {cap['continuations']}{allowance}."


def line(house: House, fact: facts.Fact[Any]) -> tuple[str, str]:
    """Who speaks or what happened, in a word, and the rest on one line that is safe to show."""
    label, text = _words(house, fact)
    return label, one_line(clip(" ".join(text.split("\n")), 400))


def _words(house: House, fact: facts.Fact[Any]) -> tuple[str, str]:
    data = fact.data
    match fact.type:
        case facts.STARTED.name:
            return "session", f"{fact.session} started, with the agent {data['agent']}"
        case facts.REQUESTED.name:
            return "you", data["text"]
        case facts.NOTICED.name:
            return "house", data["text"]
        case facts.INVOKED.name:
            return "run", f"mode {data['mode']}" + (f", at most {data['steps_cap']} steps" if data["steps_cap"] else "")
        case facts.LEG_STARTED.name:
            return "leg", f"up to {counted(data['steps'], 'step')}" if data["steps"] else "started"
        case facts.STEP_TAKEN.name:
            calls = ", ".join(call["name"] for call in data.get("calls", ()))
            return "agent", " ".join(filter(None, (data.get("text"), calls and f"[{calls}]"))) or "took a step"
        case facts.TOOL_RETURNED.name:
            return "tool", f"{data['tool']}: {clip(data['text'], 120)}"
        case facts.PLANNED.name:
            return "plan", "; ".join(f"[{'x' if item['done'] else ' '}] {item['text']}" for item in data["items"])
        case facts.TRIAL_RECORDED.name:
            files = listed([f"{path} {entry['status']}" for path, entry in data["report"].items()])
            return "change", f"{data['trial']} {data['operation']}: {files}"
        case facts.GATE_DECIDED.name:
            return data["outcome"], f"{data['path']} {data['why']}"
        case facts.TRIAL_LANDED.name | facts.TRIAL_UNDONE.name | facts.TRIAL_DROPPED.name:
            label = _TRIAL_LABELS.get(fact.type) or data["why"]
            trial = house.views.trial(data["trial"])
            unsure = f" (it isn't known who did this, since {trial.unsure})" if trial.unsure else ""
            return label, f"{trial.id} {listed(trial.paths)}{unsure}"
        case facts.QUESTION_ASKED.name:
            return data["kind"], f"{data['question']} {data['message']}"
        case facts.QUESTION_ANSWERED.name:
            detail = data.get("reason") or data.get("scope")
            return (
                "you",
                f"{data['question']}: {data['answer']}{f' ({detail})' if detail else ''}, from {data['by']}",
            )
        case facts.QUESTION_CLOSED.name:
            return "closed", f"{data['question']} is {_CLOSE_WORDS.get(data['why'], data['why'])}"
        case facts.RUN_TERMINATED.name:
            detail = f": {data['detail']}" if data.get("detail") else ""
            used = f" and {usage.in_words(data['usage'])}" if data.get("usage") else ""
            return (
                "leg",
                f"ended after {counted(data['steps'], 'step')}{used}, as {REASONS[data['reason']]}{detail}",
            )
        case facts.LEG_CONTINUED.name:
            return "house", continuation(data)
        case facts.COMMAND_RAN.name:
            notes = [] if data["status"] is None else [f"exit {data['status']}"]
            if "tests" in data:
                notes.append(_TEST_RESULTS[data["tests"]])
            return "command", clip(data["command"], 300) + (f" ({', '.join(notes)})" if notes else "")
        case facts.CAPABILITY_EXERCISED.name | facts.CHECKED.name:
            return "passed" if data["outcome"] == "ran" else "failed", f"the check {data['capability']}"
        case facts.CLOSURE_DERIVED.name:
            summary, own_tests = verdicts.summary_of(house, fact).text, _OWN_TESTS.get(data.get("own_tests"))
            return "result", f"{summary.rstrip('.')}. {own_tests}" if own_tests else summary
        case facts.STOP_REQUESTED.name | facts.DISMISSED.name:
            return "you", f"{'stop' if fact.type == facts.STOP_REQUESTED.name else 'dismiss'}, from {data['by']}"
        case facts.REVOKED.name:
            return "revoked", f"{data['below'].strip('/') or 'every grant'}, from {data['by']}"
        case facts.KEPT.name:
            return "kept", f"{listed(sorted({part['path'] for part in data['parts']}))}, by {data['by']}"
        case facts.KEEP_UNDONE.name:
            paths = listed(sorted({part["path"] for part in data["parts"]}))
            return "review", f"the keep of {paths} was taken back, from {data['by']}"
        case facts.PAUSED.name:
            return "paused", f"the house asks about no change, from {data['by']}"
        case facts.RESUMED.name:
            return "resumed", f"the house asks again, from {data['by']}"
        case facts.MERGED.name:
            paths = listed(sorted({part["path"] for part in data["parts"]}))
            return "merged", f"{paths}, into {data['branch']} by {data['commit'][:7]}"
        case facts.MOVED.name:
            moves = [f"{file['moved_from']} to {path}" for path, file in data["report"].items() if file["after"]]
            return "outside", f"moved {listed(moves)}"
        case facts.PUBLISHED.name:
            if "merging_since" in data:
                return "publish", "the agent asked for a pull request to be merged"
            return "publish", f"the agent pushed {listed([commit[:7] for commit in data['pushed']])}"
        case facts.UNDONE.name | facts.REDONE.name:
            return fact.type.removeprefix("house."), f"{listed(list(data['report']))}, from {data['by']}"
        case facts.REVIEWED.name if data.get("replaces"):
            return "review", data.get("text") or "The undone lines are back, so the agent isn't told of the undo."
        case facts.REVIEWED.name:
            return "review", data.get("text") or f"Keeping {listed(data['deferred'])} counts as a yes."
        case facts.COMMENTED.name:
            place = f"{data['path']}:{data['line']}" if data["line"] else data["path"]
            return "you", f"withdrew a comment on {place}" if data.get("withdrawn") else f"on {place}: {data['text']}"
        case facts.COMMITTED.name:
            return "commit", listed([commit[:7] for commit in data["commits"]])
        case facts.FILE_CHANGED.name:
            return (
                "outside",
                f"{data['path']} was {'changed' if data['after'] else 'deleted'}, and not by an agent",
            )
    return "fact", fact.type
