"""What the platform package promises alike on every system."""

import os
import random
import re
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from house_lsp.ledger.presence import Presences
from house_lsp.platform import files, processes, shells, signals, streams
from house_lsp.rules.diff.merge import merged
from house_lsp.rules.shell.own_commands import forbidden
from house_lsp.workspace.git.merge_file import merge
from house_lsp.workspace.sandbox import timed_run
from tests.support.workspace import until

on_posix = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no ps, pty or pair of local sockets")


def python(code):
    return [sys.executable, "-c", code]


def test_a_presence_excludes_others_and_dies_with_its_process(tmp_path, children):
    code = (
        f"from house_lsp.ledger.presence import *; Presences({str(tmp_path)!r}).claim('a'); print(flush=True); input()"
    )
    holder, presences = children(python(code), stdin=subprocess.PIPE, stdout=subprocess.PIPE), Presences(str(tmp_path))
    holder.stdout.readline()
    assert (presences.is_alive("a"), presences.claim("a"), processes.has_died(holder.pid)) == (True, None, False)
    holder.kill()
    holder.wait()
    assert processes.has_died(holder.pid)
    until(lambda: not presences.is_alive("a"))
    presences.claim("a").release()
    assert os.listdir(tmp_path / "alive") == []


def test_lines_that_are_appended_at_once_all_stay(tmp_path):
    def append(number):
        with files.appending(str(tmp_path / "log")) as file:
            file.write(b"%d\n" % number)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(append, range(200)))
    assert sorted(map(int, (tmp_path / "log").read_bytes().split())) == list(range(200))


def test_deadlines_reach_into_a_regular_expression(children):
    endless = "import re; re.match('(a+)+b', 'a' * 99)"
    dying = children(python(f"from house_lsp.platform.signals import *; die_after(1); {endless}"))
    with pytest.raises(signals.DeadlineError), signals.deadline(1):
        exec(endless)
    assert dying.wait(30) != 0


@pytest.mark.parametrize("ending", ["", "time.sleep(99)"])
def test_a_command_leaves_no_process_behind_whether_it_ends_or_its_time_does(tmp_path, monkeypatch, ending):
    monkeypatch.setenv("HOUSE_COMMAND_TIMEOUT", "4" if ending else "60")
    stray = f"subprocess.Popen({python('import time; time.sleep(99)')}, start_new_session=True)"
    finished = timed_run.run(
        python(f"import subprocess, time; print({stray}.pid, flush=True); {ending}"), str(tmp_path)
    )
    assert finished.status == (None if ending else 0)
    until(lambda: processes.has_died(int(finished.output)))


def test_a_missing_program_is_a_failed_command(tmp_path):
    assert timed_run.run(["no-such-program"], str(tmp_path)).status == 127


def test_a_process_knows_its_parent_and_its_program(children):
    child = children(python("print(flush=True); input()"), stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    child.stdout.readline()
    for describe in (processes.described, processes.described_by_psutil):
        assert describe(child.pid).parent == os.getpid()
        assert re.search("python", describe(child.pid).words[0], re.IGNORECASE)


@pytest.mark.skipif(os.name != "posix", reason="Windows has one name for every console")
def test_a_terminal_that_was_opened_after_an_earlier_question_is_found(children):
    code = "import os, sys; os.login_tty(os.open(sys.argv[1], os.O_RDWR)); input()"
    with ExitStack() as stack:
        for _ in range(2):
            _, terminal = (stack.enter_context(open(end, "rb", buffering=0)) for end in os.openpty())
            name = os.ttyname(terminal.fileno())
            child = children([*python(code), name])
            until(lambda child=child, name=name: processes.described(child.pid).terminal == name, 10)


def test_a_pipe_tells_when_its_reader_has_gone():
    reading, writing = os.pipe()
    with open(writing, "wb"):
        assert (streams.has_lost_its_reader(writing), streams.read_within(reading, 0.01)) == (False, None)
        os.close(reading)
        assert streams.has_lost_its_reader(writing)


@on_posix
def test_a_socket_that_is_only_half_closed_still_has_its_reader():
    ours, theirs = socket.socketpair()
    with ours:
        theirs.shutdown(socket.SHUT_WR)
        assert not streams.has_lost_its_reader(ours.fileno())
        theirs.close()
        assert streams.has_lost_its_reader(ours.fileno())


@pytest.mark.parametrize(
    "line", [shells.sh_line, shells.sh_command, shells.powershell_line, lambda words, *_: shells.powershell_call(words)]
)
def test_a_hooks_line_gives_back_its_words(line):
    words = ["C:/Users/Zoë O’Neil's $x; `y`/house.exe", "-P", "-m", "house_lsp", "hook", "claude-user"]
    assert shells.words_in(line(words, "it's gone; sorry", 2)) == words


@pytest.mark.parametrize(
    "command", ["house.exe approve q1", r"& 'C:\My Tools\House.EXE' approve q1", r".\house.exe approve"]
)
def test_an_agent_may_not_answer_for_the_person_by_the_programs_windows_name(command):
    assert forbidden(command) == "approve"


def test_the_houses_merge_agrees_with_gits(require):
    require(shutil.which("git"), "git")
    chance, base, clean = random.Random(0), [f"{number}\n" for number in range(8)], 0

    def edited():
        choices = ([line, "", "new\n", f"{line}more\n"] for line in base)
        return "".join(
            chance.choices(wordings, [18, 1, 1, 1])[0].replace("\n", f".{at}\n") for at, wordings in enumerate(choices)
        )

    for _ in range(150):
        texts = "".join(line.replace("\n", f".{at}\n") for at, line in enumerate(base)), edited(), edited()
        gits = merge(*(text.encode() for text in texts))
        assert merged(*texts) == (gits.data.decode() if gits.clean else None), texts
        clean += gits.clean
    assert 30 < clean < 140
