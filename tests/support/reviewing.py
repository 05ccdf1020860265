"""What both editors are put through: a seeded walk in which nothing unseen may be answered, and a large review."""

import random
import re
import struct
import time
import zlib
from collections import Counter
from typing import NamedTuple

from house_lsp.gate.review import unreviewed

READING_SECONDS = 1
_DRAWING_SECONDS = 0.25  # by which the test may see a drawing later than the plugin does
_LINES = 240
ELSEWHERE = "elsewhere"  # returned by an answer that isn't meant for the cursor's line


def png(width, color):
    def chunk(data):
        return struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))

    pixels = zlib.compress((b"\0" + color * width) * width)
    header = b"IHDR" + struct.pack(">IIBBBBB", width, width, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(b"IDAT" + pixels) + chunk(b"IEND")


def hunk_counts(ws):
    return {file.path: len(file.hunks) for file in unreviewed.files(ws.house)}


class Answer(NamedTuple):
    kind: str
    line: int


class UnseenWalk:
    """Random keys, clicks, scrolling and arriving questions in walk.txt, with a check of whatever gets answered.

    Every change is to one line, which has its number in it, so the screen tells what is in view. The check is that
    a second has passed since the line was last known not to show the change. A slow machine only makes that easier.

    `person` works the editor. It has `moves` and `answers`, which are lists of functions of a `Random`, and
    `text_in_view`, `cursor` (None if it isn't sure) and `catch_up`, which waits until what was pressed has been done.
    """

    def __init__(self, ws, seed):
        self.ws, self.random, self.steps = ws, random.Random(seed), []
        self.questions, self.answered, self.unanswered = {}, Counter(), 0
        self.absent_at = dict.fromkeys(range(1, _LINES + 1), time.monotonic())
        self.arrived_at = {}
        ws.write("walk.txt", "".join(f"row {line} old\n" for line in self.absent_at))
        changed = "".join(f"row {line} {'new' if line % 8 == 1 else 'old'}\n" for line in self.absent_at)
        ws.session("Change walk.txt").implement("walk.txt", changed)
        self.asker = ws.session(mode="ask")

    def run(self, person, rounds):
        """It goes on past `rounds` until a hunk and a question have been answered, and a press has answered nothing."""
        while rounds > 0 or len(self.answered) < 2 or not self.unanswered:
            rounds -= 1
            assert rounds > -100, f"only {self.answered} was answered in {self.steps}"
            self._look(person)
            if self.random.random() < 0.7:
                self._do(self.random.choice(person.moves))
            if self.random.random() < 0.4:
                self._ask(person)
            if self.random.random() < 0.4:
                self.steps.append("read")
                time.sleep(1.5 * READING_SECONDS)
            self._answer(person)

    def _do(self, step):
        self.steps.append(step.__name__)
        return step(self.random)

    def _look(self, person):
        started = time.monotonic()
        in_view = {int(line) for line in re.findall(r"row\s(\d+)\s", person.text_in_view())}
        self.absent_at |= {line: started for line in self.absent_at if line not in in_view}

    def _ask(self, person):
        """Mostly on the cursor's line, where a key is about to be pressed."""
        line = (self.random.random() < 0.7 and person.cursor()) or self.random.randint(1, _LINES)
        if line <= _LINES and line not in {self.questions[question.id] for question in self.ws.pending()}:
            self.steps.append(f"a question on line {line}")
            old = self.ws.read("walk.txt").splitlines(keepends=True)[line - 1]
            started = time.monotonic()
            question = self.asker.edit("walk.txt", old, f"row {line} asked{len(self.steps)}\n").question
            self.questions[question], self.arrived_at[question] = line, started
            person.has_drawn(len(self.ws.pending()))

    def _answer(self, person):
        hunks, answers = self._hunk_lines(), len(self.ws.answers())
        person.catch_up()
        self._look(person)
        cursor, started = person.cursor(), time.monotonic()
        is_at_cursor = self._do(self.random.choice(person.answers)) != ELSEWHERE
        person.catch_up()
        now = time.monotonic()

        ids = [answer["question"] for answer in self.ws.answers()[answers:]]
        done = [Answer("question", self.questions[id]) for id in ids]
        done += [Answer("hunk", line) for line in hunks - self._hunk_lines() - {answer.line for answer in done}]
        story = f"{done} after {self.steps[-8:]}"
        for id in ids:
            assert now - self.arrived_at[id] >= READING_SECONDS, f"a question that had just come: {story}"
        for answer in done:
            assert now - self.absent_at[answer.line] >= READING_SECONDS - _DRAWING_SECONDS, f"not read: {story}"
        if now - started < READING_SECONDS:
            assert len(done) <= 1, f"two at once: {story}"
        if done and is_at_cursor and cursor:
            assert cursor in [answer.line for answer in done], f"the cursor was on line {cursor}: {story}"
        self.answered.update(answer.kind for answer in done)
        self.unanswered += not done

    def _hunk_lines(self):
        return {hunk.lines.new_start + 1 for file in unreviewed.files(self.ws.house) for hunk in file.hunks}


class Stop(NamedTuple):
    """A hunk of the large review. A file that isn't text has no line."""

    name: str
    line: int | None


def large_review(ws):
    """150 hunks in 40 files, three of them pictures and one another binary file. Returns them in the walk's order."""
    binary = {"f05.png": png(40, b"\xd0\x30\x30"), "f15.png": png(40, b"\x30\xd0\x30"), "f25.bin": b"\0old"}
    binary["f39.png"] = png(40, b"\x30\x30\xd0")
    names = [next((name for name in binary if name.startswith(f"f{n:02}")), f"f{n:02}.txt") for n in range(40)]
    source, stops = ws.root.parent / "rewritten", []
    source.mkdir(exist_ok=True)
    for name in names:
        ws.write(name, binary.get(name) or "".join(f"{name} line {line}\n" for line in range(1, 101)))
        if name in binary:
            (source / name).write_bytes(png(60, b"\x90\x90\x20") if name.endswith("png") else b"\0newer")
            stops.append(Stop(name, None))
            continue
        lines = ws.read(name).splitlines(keepends=True)
        lines[90:91] = ["changed\n"] if name in ("f00.txt", "f01.txt") else lines[90:91]
        lines[70], lines[13] = "changed\n", "changed\n"
        del lines[40:42]
        lines[10:10] = [f"added {number}\n" for number in range(6)]
        (source / name).write_text("".join(lines))
        stops += [Stop(name, line) for line in (11, 20, 47, 75, *([95] if name in ("f00.txt", "f01.txt") else []))]
    ws.commit()
    ws.run_in_place(f"cp {source}/* .", ws.session(f"Rewrite {', '.join(names)}"))
    assert (len(stops), hunk_counts(ws)) == (150, Counter(stop.name for stop in stops))
    return stops
