"""Facts in words, the same in the terminal and in an editor."""

from typing import Any

from house_lsp.gate.house import House
from house_lsp.gate.sessions import usage, verdicts
from house_lsp.ledger import facts as f
from house_lsp.rules.text import clip, counted, listed, one_line

REASONS = {
    "final_answer": "the agent answered",
    "epilogue_exhausted": "the plan was done and the epilogue ran out",
    "steps_exhausted": "it ran out of steps",
    "context_budget_exhausted": "it ran out of context window",
    "echoed": "the answer only echoed the house",
    "confirmation_required": "a question waits for you",
    "tool_refused": "the gate refused a call",
    "progress_stalled": "the agent kept repeating itself",
    "interrupted": "it was stopped",
    "failed": "it failed",
}


def continuation(data: f.LegContinued) -> str:
    cap = data["cap"]
    return (
        f"The house went on by itself: {REASONS[data['after']]} after {counted(data['steps_before'], 'step')}. "
        f"Continuation {data['time']} of {cap['continuations']}, with up to {counted(data['steps_left'], 'step')} "
        f"of the {cap['steps_in_all']} in all."
    )


def line(house: House, fact: f.Fact[Any]) -> tuple[str, str]:
    """Who speaks or what happened, in a word, and the rest on one line that is safe to show."""
    label, text = _words(house, fact)
    return label, one_line(clip(" ".join(text.split("\n")), 400))


def _words(house: House, fact: f.Fact[Any]) -> tuple[str, str]:
    data = fact.data
    match fact.type:
        case f.STARTED.name:
            return "session", f"{fact.session} started, with the agent {data['agent']}"
        case f.REQUESTED.name:
            return "you", data["text"]
        case f.NOTICED.name:
            return "house", data["text"]
        case f.INVOKED.name:
            return "run", f"mode {data['mode']}" + (f", at most {data['steps_cap']} steps" if data["steps_cap"] else "")
        case f.LEG_STARTED.name:
            return "leg", f"up to {counted(data['steps'], 'step')}" if data["steps"] else "started"
        case f.STEP_TAKEN.name:
            calls = ", ".join(call["name"] for call in data.get("calls", ()))
            return "agent", " ".join(filter(None, (data.get("text"), calls and f"[{calls}]"))) or "took a step"
        case f.TOOL_RETURNED.name:
            return "tool", f"{data['tool']}: {clip(data['text'], 120)}"
        case f.PLANNED.name:
            return "plan", "; ".join(f"[{'x' if item['done'] else ' '}] {item['text']}" for item in data["items"])
        case f.TRIAL_RECORDED.name:
            files = listed([f"{path} {entry['status']}" for path, entry in data["report"].items()])
            return "trial", f"{data['trial']} {data['operation']}: {files}"
        case f.GATE_DECIDED.name:
            return data["outcome"], f"{data['path']} {data['why']} ({data['reason']})"
        case f.TRIAL_LANDED.name | f.TRIAL_UNDONE.name | f.TRIAL_DROPPED.name:
            label = data.get("why") or fact.type.rpartition("_")[2]
            trial = house.views.trial(data["trial"]).data
            unsure = f" (it isn't known who did this, since {trial['unsure']})" if "unsure" in trial else ""
            return label, f"{data['trial']} {listed(list(trial['report']))}{unsure}"
        case f.QUESTION_ASKED.name:
            return data["kind"], f"{data['question']} {data['message']}"
        case f.QUESTION_ANSWERED.name:
            detail = data.get("reason") or data.get("scope")
            return (
                "you",
                f"{data['question']}: {data['answer']}{f' ({detail})' if detail else ''}, from {data['by']}",
            )
        case f.QUESTION_CLOSED.name:
            why = "judged again, after a save" if data["why"] == "saved" else data["why"]
            return "closed", f"{data['question']} is {why}"
        case f.RUN_TERMINATED.name:
            detail = f": {data['detail']}" if data.get("detail") else ""
            used = f" and {usage.in_words(data['usage'])}" if "usage" in data else ""
            return (
                "leg",
                f"ended after {counted(data['steps'], 'step')}{used}, as {REASONS[data['reason']]}{detail}",
            )
        case f.LEG_CONTINUED.name:
            return "house", continuation(data)
        case f.CAPABILITY_EXERCISED.name:
            return data["outcome"], f"capability {data['capability']}"
        case f.CLOSURE_DERIVED.name:
            return "verdict", verdicts.checked(house, fact).text
        case f.STOP_REQUESTED.name | f.DISMISSED.name:
            return "you", f"{'stop' if fact.type == f.STOP_REQUESTED.name else 'dismiss'}, from {data['by']}"
        case f.REVOKED.name:
            return "revoked", f"{data['below'].strip('/') or 'every grant'}, from {data['by']}"
        case f.KEPT.name:
            return "kept", f"{listed(sorted({part['path'] for part in data['parts']}))}, by {data['by']}"
        case f.UNDONE.name | f.REDONE.name:
            return fact.type.removeprefix("house."), f"{listed(list(data['report']))}, from {data['by']}"
        case f.REVIEWED.name:
            return "review", data.get("text") or f"Keeping {listed(data['deferred'])} counts as a yes."
        case f.COMMENTED.name:
            place = f"{data['path']}:{data['line']}" if data["line"] else data["path"]
            return "you", f"on {place}: {data['text']}"
        case f.COMMITTED.name:
            return "commit", listed([commit[:7] for commit in data["commits"]])
        case f.FILE_CHANGED.name:
            return (
                "outside",
                f"{data['path']} was {'changed' if data['after'] else 'deleted'}, and not by a trial",
            )
    return "fact", fact.type
