"""Trust by task, flags, scopes, fences and grants, through the real gate."""

import time

import pytest

from house_lsp.gate.review.keep import keep
from house_lsp.gate.review.selection import Selection
from house_lsp.gate.review.undoing.undo import undo_trial
from house_lsp.gate.sessions import lifecycle as sessions
from tests.support.workspace import call

TESTS = "def test_rate():\n    assert rate()\n\n\ndef test_round():\n    assert rounded()\n"
TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3


@pytest.fixture
def shop(ws):
    for path in ("tax.py", "cart.py", "pay.py", "ship.py"):
        ws.write(f"shop/{path}", "x = 0\n")
    ws.write("tests/test_tax.py", f"x = 0\n{TESTS}")
    ws.write("package.json", '{"x": 0}\n')
    ws.write("package-lock.json", '{"x": 0}\n')
    ws.commit()
    return ws


@pytest.fixture
def task(shop):
    shop.write("house.toml", '[gate]\ntrust = "task"\n')
    return shop


def edit(agent, path):
    return agent.edit(path, "0", "0 + 1" if path.endswith(".py") else "10")


def reason(agent, path):
    return agent.reasons(edit(agent, path))[0]


@pytest.mark.parametrize(
    ("named", "other"),
    [("tax.py", "tests/test_tax.py"), ("test_tax.py", "shop/tax.py"), ("package.json", "package-lock.json")],
)
def test_a_companion_lands_under_task_alone_and_waits_in_the_review(shop, named, other):
    assert reason(shop.session(f"fix {named}"), other) == "target_not_named"
    shop.write("house.toml", '[gate]\ntrust = "task"\n')
    assert reason(shop.session(f"fix {named}"), other) == "companion"
    assert [file["path"] for file in shop.json("diff")["files"]] == [other]


def test_the_source_of_the_sessions_own_test_is_a_companion_but_never_for_a_deletion_or_a_companion(task):
    task.write("tests/unit/test_cart.py", "x = 0\n")
    agent = task.session()
    agent.make("tests/test_cart.py", "x = 0\n")
    assert agent.delete("shop/cart.py").state == "held"
    assert (reason(agent, "shop/cart.py"), reason(agent, "tests/unit/test_cart.py")) == (
        "companion",
        "target_not_named",
    )


@pytest.mark.parametrize(("reply", "then"), [("ok, do it", "agreed"), ("wait, why?", "target_not_named")])
def test_a_go_ahead_covers_what_the_agents_last_message_named(task, reply, then):
    steps = [call("edit", path=f"shop/{name}", pairs=[{"find": "0", "replace": "1"}]) for name in ("pay.py", "ship.py")]
    script = task.script("I would change shop/pay.py, and leave ship.py alone. Shall I?", *steps, "done")
    session = task.json("run", "how would you add refunds?", "--script", script)["session"]
    task.cli("run", reply, "--session", session)
    decided = [fact.data["reason"] for fact in task.facts("session.gate_decided")]
    assert decided == ([then, "target_not_named"] if then == "agreed" else [then])


def test_the_test_of_a_file_that_was_agreed_to_goes_with_it(task):
    agent = task.session("how would you add refunds?")
    sessions.note_last_message(task.house, agent.id, "I would change shop/tax.py.")
    agent.say("yes")
    assert reason(agent, "tests/test_tax.py") == "companion"


def test_a_go_ahead_means_nothing_under_trust_by_file(shop):
    agent = shop.session()
    sessions.note_last_message(shop.house, agent.id, "I would change shop/pay.py.")
    agent.say("yes")
    assert reason(agent, "shop/pay.py") == "target_not_named"


def test_the_branch_remembers_what_was_named_approved_made_or_kept_and_not_undone(task):
    earlier = task.session("fix tax.py and ship.py", mode="review")
    edit(earlier, "shop/tax.py")
    undo_trial(task.house, edit(earlier, "shop/ship.py").trial, "test")
    earlier.make("shop/new.py", "x = 0\n")
    edit(earlier, "shop/cart.py")
    edit(earlier, "package.json")
    keep(task.house, Selection(["shop/cart.py"]), "test")
    task.approve(edit(task.session(), "shop/pay.py").question, "file")
    task.approve(edit(task.session(), "package-lock.json").question, "once")
    task.session()
    paths = (
        "shop/tax.py",
        "shop/new.py",
        "shop/cart.py",
        "shop/pay.py",
        "shop/ship.py",
        "package.json",
        "package-lock.json",
    )
    later = task.session()
    assert [later.reasons(later.implement(path, "2\n")) == ["remembered"] for path in paths] == [True] * 4 + [False] * 3
    task.sh("git switch -qc other")
    assert task.session().implement("shop/tax.py", "3\n").state == "held"


def test_a_memory_lasts_seven_days_and_is_not_renewed_by_its_own_use(task, monkeypatch):
    edit(task.session("fix tax.py"), "shop/tax.py")
    now = time.time()
    for days, expected in ((6, "remembered"), (8, "target_not_named")):
        monkeypatch.setattr(time, "time", lambda days=days: now + days * 86_400)
        assert reason(task.session(), "shop/tax.py") == expected


def test_a_yes_covers_the_prompt_and_what_landed_under_it_stays_covered(task):
    agent = task.session("add refunds, but don't touch ship.py")
    asked = edit(agent, "shop/tax.py")
    assert task.pending()[0].message == (
        "The built-in agent wants to edit shop/tax.py (+1 −1). Your prompt didn't mention it. "
        "A yes covers this file, and the agent's edits to other files until your next prompt"
    )
    task.approve(asked.question)
    assert (reason(agent, "shop/cart.py"), reason(agent, "shop/ship.py")) == ("approved", "excluded")
    assert agent.delete("shop/pay.py").state == "held"
    agent.say("thanks, one more thing")
    assert [reason(agent, f"shop/{name}.py") for name in ("tax", "cart", "pay")] == [
        *["approved"] * 2,
        "target_not_named",
    ]


def test_under_trust_by_file_a_yes_covers_the_prompt_only_if_that_is_picked(shop):
    agent = shop.session()
    shop.approve(edit(agent, "shop/tax.py").question)
    assert shop.cli("approve", edit(agent, "shop/cart.py").question, "--scope", "prompt").returncode == 0
    assert reason(agent, "shop/pay.py") == "approved"


def test_a_fence_excludes_all_else_whatever_was_granted_until_the_next_request(shop):
    agent = shop.session("fix tax.py")
    shop.approve(edit(agent, "shop/cart.py").question, "folder")
    agent.say("Reword pay.py. Nothing else.")
    assert [reason(agent, f"shop/{name}.py") for name in ("pay", "tax", "cart")] == ["named", "excluded", "excluded"]
    assert agent.make("new.py", "x = 1\n").state == "held"
    agent.say("It only fails in pay.py")
    assert [reason(agent, f"shop/{name}.py") for name in ("tax", "cart")] == ["named", "approved"]


@pytest.mark.parametrize(("words", "then"), [("Why does this fail?", "target_not_named"), ("Fix this:", "named")])
def test_a_pasted_trace_names_its_files_only_in_a_request_for_a_change(shop, words, then):
    trace = 'Traceback (most recent call last):\n  File "shop/tax.py", line 1, in <module>\nNameError: x'
    assert reason(shop.session(f"{words}\n{trace}"), "shop/tax.py") == then


def remove_test(agent, name="round"):
    return agent.edit("tests/test_tax.py", f"def test_{name}():\n", "if True:\n")


def test_a_flag_asks_even_in_a_named_file_and_a_yes_covers_that_one_change(task):
    agent = task.session("fix test_tax.py")
    held = remove_test(agent)
    (question,) = task.json("pending")
    assert (question["reason"], question["flags"]) == ("flagged", ["test_removed"])
    assert question["message"].endswith("The change removes the test test_round. A yes covers this one change")
    task.approve(held.question)
    assert (remove_test(agent, "rate").state, reason(agent, "shop/cart.py")) == ("held", "target_not_named")


def test_a_flag_shows_under_any_trust_and_asks_in_the_mode_review(shop):
    assert remove_test(shop.session("fix test_tax.py")).state == "landed"
    assert shop.json("diff")["files"][0]["flags"] == ["test_removed"]
    reviewing = shop.session("fix test_tax.py", mode="review")
    assert reviewing.reasons(remove_test(reviewing, "rate")) == ["flagged"]


def test_a_flag_does_not_ask_about_what_was_requested_or_the_sessions_own_lines_but_a_secret_does(task):
    assert remove_test(task.session("remove the old tests from test_tax.py")).state == "landed"
    agent = task.session("fix test_tax.py")
    agent.edit("tests/test_tax.py", "x = 0\n", "def test_mine():\n    pass\n")
    assert agent.edit("tests/test_tax.py", "def test_mine():\n    pass\n", "").state == "landed"
    assert agent.reasons(agent.make("keys.py", f'TOKEN = "{TOKEN}"\n')) == ["flagged"]
    assert TOKEN not in task.pending()[0].message


def test_a_test_that_one_command_moves_to_another_file_is_not_removed(task):
    agent = task.session("split test_tax.py")
    task.run_in_place("tail -2 tests/test_tax.py > tests/test_round.py && sed -i '6,$d' tests/test_tax.py", agent)
    assert (task.pending(), "test_round" in task.read("tests/test_tax.py")) == ([], False)
    task.run_in_place("sed -i '2,$d' tests/test_tax.py", agent)
    assert [(question.kind, question.reason) for question in task.pending()] == [("observed", "flagged")]


def test_one_answer_to_all_leaves_the_protected_and_the_grave_open_and_the_rest_for_review(shop):
    agent = shop.session()
    shop.write(".env", "A=0\n")
    for path in ("shop/tax.py", "shop/cart.py", ".env"):
        edit(agent, path)
    agent.delete("shop/pay.py")
    assert [approved["paths"] for approved in shop.json("approve", "--all")] == [["shop/tax.py"], ["shop/cart.py"]]
    assert [question.paths for question in shop.pending()] == [[".env"], ["shop/pay.py"]]
    assert shop.cli("approve", "--all").stdout.count("needs an answer of its own") == 2
    assert shop.json("status")["unreviewed"] == 2
    assert (len(shop.json("deny", "--all")), shop.pending()) == (2, [])


def test_grants_are_listed_and_revoked_by_file_or_all(task):
    def granted():
        return sorted((grant["path"], grant["scope"]) for grant in task.json("grants") if grant["scope"] != "memory")

    agent = task.session()
    task.approve(edit(agent, "shop/tax.py").question)
    edit(agent, "shop/cart.py")
    assert granted() == [("shop/cart.py", "file"), ("shop/tax.py", "prompt")]
    assert {"path": "shop/tax.py", "scope": "memory", "session": agent.id}.items() <= {
        item for grant in task.json("grants") for item in grant.items()
    }
    assert task.json("revoke", "shop/cart.py")["paths"] == ["shop/cart.py"]
    assert (reason(agent, "shop/cart.py"), reason(agent, "shop/pay.py")) == ("target_not_named", "approved")
    assert reason(task.session(), "shop/cart.py") == "target_not_named"
    task.cli("revoke", "--all")
    assert (task.json("grants"), reason(agent, "shop/tax.py")) == ([], "target_not_named")
    refused = task.cli("revoke", "shop/ship.py")
    assert (refused.returncode, "nothing is granted" in refused.stderr) == (1, True)


def test_why_and_stats_explain_the_new_reasons(task):
    edit(task.session("fix tax.py"), "tests/test_tax.py")
    assert "goes with shop/tax.py, which this session may change" in task.cli("why", "tests/test_tax.py").stdout
    assert "it is the test, source or lock file of one that the agent may change" in task.cli("stats").stdout


def test_why_stores_nothing_and_gives_the_line_of_a_mistake(shop):
    shop.write(".env", "KEY=private\n")
    shop.write("house.toml", '[gate]\ntrsut = "task"\n')
    shop.cli("why", ".env")
    assert not list(shop.house.contents.digests())
    assert "line 2: unknown key gate.trsut. Did you mean trust?" in shop.cli("why", "shop/tax.py").stdout


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (
            lambda agent: agent.delete("tests/test_tax.py"),
            "delete tests/test_tax.py (7 lines). Your prompt didn't name it",
        ),
        (lambda agent: agent.move("shop/tax.py", "vat.py"), "move shop/tax.py to vat.py. Your prompt didn't mention"),
        (lambda agent: agent.make(".env", "A=1\n"), "create .env (1 line). You are asked about every change to it"),
    ],
)
def test_a_question_says_what_the_agent_wants_to_do_and_why_it_is_asked(shop, change, words):
    change(shop.session())
    assert shop.pending()[0].message.startswith(f"The built-in agent wants to {words}")


def test_the_question_and_why_quote_a_ban_and_name_its_prompt_once_that_is_an_earlier_one(task):
    agent = task.session("Add refunds to the shop and its pages, but don't touch ship.py")
    assert task.json("why", "shop/ship.py")["why"] == """is excluded, because your prompt said "don't touch ship.py\""""
    agent.prompt("now the receipts")
    edit(agent, "shop/ship.py")
    said = """earlier prompt 1 ("Add refunds to the shop and i…") said "don't touch ship.py\""""
    assert f"(+1 −1). Your {said}. A yes covers" in task.pending()[0].message
    assert task.json("why", "shop/ship.py")["why"] == f"is excluded, because your {said}"


@pytest.mark.parametrize(("next_request", "expected"), [(None, "companion"), ("remove rounded", "flagged")])
def test_a_test_goes_unasked_with_its_code_only_in_the_prompt_that_removed_the_code(task, next_request, expected):
    task.write("shop/tax.py", "def rate(): ...\ndef rounded(): ...\n")
    agent = task.session("remove `rounded` from tax.py")
    agent.edit("shop/tax.py", "def rounded(): ...\n", "")
    if next_request:
        agent.prompt(next_request)
    removal = agent.edit("tests/test_tax.py", "def test_round():\n    assert rounded()\n", "")
    assert agent.reasons(removal) == [expected]
    assert agent.reasons(agent.edit("tests/test_tax.py", "def test_rate():\n    assert rate()\n", "")) == ["flagged"]


def test_a_model_for_a_env_file_is_asked_about_only_if_it_gets_a_secret(task):
    task.write(".env.example", "TOKEN=\n")
    agent = task.session("add a port to .env.example")
    assert agent.reasons(agent.edit(".env.example", "TOKEN=\n", "TOKEN=\nPORT=\n")) == ["named"]
    assert agent.reasons(agent.edit(".env.example", "TOKEN=", f"TOKEN={TOKEN}")) == ["flagged"]
