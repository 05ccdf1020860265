"""Fails unless the mutants that survive the example tests are exactly those in equivalent_mutants.txt.

mutmut makes the mutants, and this runs them. `mutmut run` starts pytest anew for each, and pytest collects a whole file
again for every test that it is given by name, which costs many times what the tests do. Here they are collected once.

Arguments, such as `requests flags.comments`, choose packages and modules. A mutant killed in an earlier run stays so
while its function is unchanged: remove mutants/ to start afresh.
"""

import gc
import os
import resource
import shutil
import signal
import sys
import time
from collections import Counter, defaultdict
from contextlib import chdir, redirect_stdout
from itertools import groupby, takewhile
from pathlib import Path

import pytest
from _pytest.runner import runtestprotocol
from _pytest.warnings import catch_warnings_for_item
from mutmut.__main__ import collect_source_file_mutation_data, create_mutants_for_file
from mutmut.mutation.diff_apply import get_diff_for_mutant
from mutmut.mutation.trampoline import set_mutant_under_test
from mutmut.state import state
from mutmut.utils.file_utils import copy_also_copy_files, copy_src_dir, setup_source_paths

RULES = Path("house_lsp/rules")
EQUIVALENT = Path(__file__).with_name("equivalent_mutants.txt")
PYTEST = [
    # The examples alone must kill each mutant, so that no verdict rests on what Hypothesis happens to draw.
    "-m=not hypothesis",
    *("--rootdir=.", "--confcutdir=tests/rules", "--assert=plain", "--tb=no", "--capture=no", "-qq"),
    *("--disable-plugin-autoload", "-phypothesispytest", "-pno:cacheprovider", "-pno:logging"),
    "-oaddopts=--import-mode=importlib",  # the project's own have a flag of xdist's
    "-W=ignore::pytest.PytestConfigWarning",
]
# mutmut's own codes, so that `mutmut results` and `mutmut show` can read the verdicts.
SURVIVED, KILLED, TIMED_OUT = 0, 1, 36
MOST_MEMORY = 2 << 30
CONTEXT = 16


class Forking:
    """A pytest plugin that runs each function's mutants in a fork, against the tests that reach that function."""

    def __init__(self, mutants):
        self.mutants = mutants
        self.seconds = {}
        self.reaching = defaultdict(list)
        self.caches = []

    def pytest_runtestloop(self, session):
        if session.testsfailed:
            pytest.exit("The tests can't be collected.", 1)
        self.caches = list(caches_of_answers())
        self.trace(session.items)
        gc.freeze()
        for (file, function), mutants in groupby(self.mutants, lambda it: (it[0], it[1].partition("__mutmut")[0])):
            names = [name for _, name in mutants]
            while names:
                for verdict in self.verdicts(names, self.reaching[function]):
                    file.exit_code_by_key[names.pop(0)] = verdict
        return True

    def forget(self):
        """A remembered answer would hide which functions a test reaches, and spare a mutant its run."""
        for cache in self.caches:
            cache.cache_clear()

    def trace(self, tests):
        set_mutant_under_test("stats")
        for test in tests:
            state()._stats.clear()
            self.forget()
            start = time.process_time()
            if not passes(test):
                pytest.exit(f"{test.nodeid} fails with no mutant.", 1)
            self.seconds[test] = time.process_time() - start
            for function in state()._stats:
                self.reaching[function].append(test)
            # A failure is only counted, and pytest would parse the huge mutated files to describe it.
            test.repr_failure = test._repr_failure_py = lambda *_, **__: ""
        for some in self.reaching.values():
            some.sort(key=self.seconds.get)

    def verdicts(self, names, tests):
        """Those of the mutants, up to the first that ends its process. A fork for each would take most of the time."""
        reading, writing = os.pipe()
        if not (child := os.fork()):
            try:
                resource.setrlimit(resource.RLIMIT_AS, (MOST_MEMORY, MOST_MEMORY))
                for name in names:
                    os.write(writing, bytes([self.verdict(name, tests)]))
            finally:
                os._exit(0)
        os.close(writing)
        with open(reading, "rb") as pipe:
            verdicts = list(pipe.read())
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if len(verdicts) < len(names):
            verdicts.append(TIMED_OUT if code == -signal.SIGPROF else code)
        return verdicts

    def verdict(self, name, tests):
        self.forget()
        set_mutant_under_test(name)
        for at, test in enumerate(tests):
            # Processor time, so that a busy machine times nothing out.
            signal.setitimer(signal.ITIMER_PROF, 1 + 10 * self.seconds[test])
            if not passes(test):
                tests.insert(0, tests.pop(at))  # That test is the likeliest to kill the function's next mutant.
                return KILLED
        return SURVIVED


def caches_of_answers():
    """The rules' caches that have a limit. Those without one hold only grammars and compiled patterns."""
    for name, module in list(sys.modules.items()):
        if name.startswith("house_lsp.rules."):
            yield from (it for it in vars(module).values() if hasattr(it, "cache_info") and it.cache_info().maxsize)


def passes(test):
    with catch_warnings_for_item(test.config, test.ihook, "runtest", test):  # for the mark `filterwarnings`
        return not any(report.failed for report in runtestprotocol(test, log=False))


def shared_length(old, new):
    return sum(takewhile(bool, map(str.__eq__, old, new)))


def described(file, name):
    """A mutant by what it changes, since its number moves with every edit to the function."""
    lines = get_diff_for_mutant(name, path=file.path).splitlines()[2:]
    old, new = (" ".join(line[1:].strip() for line in lines if line.startswith(sign)) for sign in "-+")
    head = shared_length(old, new)
    tail = shared_length(old[head:][::-1], new[head:][::-1])
    old, new = (text[max(0, head - CONTEXT) : len(text) - tail + CONTEXT].strip() for text in (old, new))
    return f"{function_of(name)}: {old}  =>  {new}".strip()


def function_of(name):
    return f".{name.removeprefix('house_lsp.rules.').partition('__mutmut')[0]}".replace(".x_", ".")[1:]


def folders_of_tests(modules):
    """The tests of the chosen packages, or all of them if one has no folder of its own."""
    folders = {Path("tests/rules", module.partition(".")[0]) for module in modules}
    return sorted(map(str, folders)) if folders and all(map(Path.is_dir, folders)) else ["tests/rules"]


def main(modules):
    def is_chosen(name):
        return not modules or f"{name}.".startswith(tuple(f"{module}." for module in modules))

    with redirect_stdout(None):
        copy_src_dir()
        copy_also_copy_files()
        setup_source_paths()
    for source in sorted(RULES.rglob("*.py")):
        copy = "mutants" / source
        if is_chosen(".".join(source.relative_to(RULES).with_suffix("").parts)):
            if error := create_mutants_for_file(source, copy).error:
                raise error
        elif source.stat().st_mtime > copy.stat().st_mtime:
            shutil.copy2(source, copy)
    mutants, files = collect_source_file_mutation_data(mutant_names=())
    mutants = [(file, name) for file, name, _ in mutants if is_chosen(function_of(name))]

    def alive():
        return [(file, name) for file, name in mutants if file.exit_code_by_key[name] not in (KILLED, TIMED_OUT)]

    try:
        with chdir("mutants"):
            failed = pytest.main([*folders_of_tests(modules), *PYTEST], [Forking(alive())])
    finally:
        for file in files.values():
            file.save()
    if failed:
        return failed
    counts = Counter(file.exit_code_by_key[name] for file, name in mutants)
    print(f"{len(mutants)} mutants: {counts[KILLED]} killed, {counts[TIMED_OUT]} timed out, {len(alive())} survived")
    survived = Counter(described(file, name) for file, name in alive())
    lines = (line for line in EQUIVALENT.read_text().splitlines() if line and not line.startswith("#"))
    listed = Counter(line for line in lines if is_chosen(line.partition(":")[0]))
    for heading, lines in (("Survived", survived - listed), ("Listed, but killed or gone", listed - survived)):
        if lines:
            print(f"{heading}:", *sorted(lines.elements()), sep="\n")
    return survived != listed


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
