import json
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait

from house_lsp.gate.upkeep import gc
from tests.support.client import Client
from tests.support.workspace import HOUSE, call

SESSIONS, ROUNDS = 8, 6


def steps(number):
    yield call("make", path=f"own{number}.txt", content="0.")
    for count in range(ROUNDS):
        pairs = [{"find": ".", "replace": f" {count + 1}."}]
        yield call("edit", path=f"own{number}.txt", pairs=pairs)
        yield call("edit", path=f"old{number}.txt", pairs=pairs)
        yield call("edit", path="shared.txt", pairs=[{"find": ".", "replace": f" {number}-{count}."}])
    yield from ["done"] * SESSIONS * ROUNDS  # it answers again if it hears that another has changed its line


def test_eight_sessions_and_two_servers_lose_no_fact_and_land_nothing_twice(ws, children):
    ws.write("shared.txt", ".")
    for number in range(SESSIONS):
        ws.write(f"old{number}.txt", "0.")
    editors = [Client(ws.root, children) for _ in range(2)]
    options = [HOUSE, "run", "work on ./shared.txt", "--root", ws.root, "--wait", "--json", "--steps", "99", "--script"]
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    runs = [children([*options, ws.script(*steps(number))], **output) for number in range(SESSIONS)]

    def approve_everything(editor):
        tried = {}
        while not finished.done():
            for diagnostic in [each for found in list(editor.diagnostics.values()) for each in found]:
                if diagnostic["code"] == "held" and (id := diagnostic["data"]["id"]) not in tried:
                    tried[id] = editor.execute("house.approve", {"id": id, "scope": "once"})
            wait([finished], 0.01)
        return list(tried.values())

    with ThreadPoolExecutor(3) as pool:
        finished = pool.submit(lambda: [json.loads(run.communicate(timeout=300)[0]) for run in runs])
        replies = [reply for found in pool.map(approve_everything, editors) for reply in found]
    assert [result["reason"] for result in finished.result()] == ["final_answer"] * SESSIONS
    reasons = Counter(fact.data["reason"] for fact in ws.facts("session.question_asked"))
    assert (reasons.pop("target_not_named"), set(reasons) - {"collides"}) == (SESSIONS * ROUNDS, set())
    assert sum(reply["ok"] for reply in replies) == len(ws.answers()) >= SESSIONS * ROUNDS
    for number in range(SESSIONS):
        assert ws.read(f"own{number}.txt") == ws.read(f"old{number}.txt") == "0 1 2 3 4 5 6."
    # An edit that lost the race for the shared file was told so, and every other is there once.
    words, types = ws.read("shared.txt")[:-1].split(), Counter(fact.type for fact in ws.facts())
    assert len(set(words)) == len(words) == len(ws.house.history.standing("shared.txt"))
    assert len(words) + types["session.trial_dropped"] == SESSIONS * ROUNDS
    assert {fact.data["why"] for fact in ws.facts("session.trial_dropped")} <= {"stale"}
    assert types["session.step_taken"] == sum(result["steps"] for result in finished.result()) >= 20 * SESSIONS
    assert types["house.file_changed"] == 0
    gc.check_ledger(ws.house)
