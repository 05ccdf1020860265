"""How a leg ends, and whether the house goes on by itself."""

from typing import NamedTuple

from house_lsp.rules.states import LegReason, Mode

# What the house says to an agent begins with this, and so is never taken for a person's request.
HOUSE_VOICE = "[house]"

# After a leg, the work is over, may go on, or waits for a person.
ENDS = ("final_answer", "epilogue_exhausted")
PAUSES = ("steps_exhausted", "context_budget_exhausted")
WAITS = ("confirmation_required", "tool_refused", "progress_stalled")

STALL_STEPS = 4

_LONG_LEG_STEPS = 40
_SHORT_LEG_STEPS = 12


class Cap(NamedTuple):
    """The limits of one invocation.

    `ceiling` is the most steps in one leg, and `typed` is whether the person gave `--steps`.
    """

    ceiling: int
    continuations: int
    steps_in_all: int
    typed: bool

    @property
    def shown(self) -> int:
        """The number after "of" in "step 47 of 60"."""
        return max(self.ceiling, self.steps_in_all) if self.continuations else self.ceiling


def cap_for(mode: Mode, window_known: bool, typed_steps: int | None, continuations: int, declared: int) -> Cap:
    """The limits for a run. A leg is long only if nobody attends it and the model's context window is known."""
    unattended = mode in ("auto", "review")
    ceiling = _LONG_LEG_STEPS if unattended and window_known else _SHORT_LEG_STEPS
    return Cap(
        ceiling=typed_steps or ceiling,
        continuations=continuations if unattended else 0,
        steps_in_all=typed_steps or declared,
        typed=typed_steps is not None,
    )


def continuation_steps(cap: Cap, reason: LegReason, steps_so_far: int, times: int, question_open: bool) -> int:
    """The allowance of the leg that follows, or 0 if the house may not go on."""
    if reason not in PAUSES or question_open or times >= cap.continuations:
        return 0
    return max(0, min(cap.ceiling, cap.steps_in_all - steps_so_far))


def echo_steps(cap: Cap, steps_so_far: int) -> int:
    """The allowance of the leg that follows an echo: a ceiling of its own, but never past `--steps`."""
    return cap.steps_in_all - steps_so_far if cap.typed else cap.ceiling


def is_house_voice(text: str) -> bool:
    return text.lstrip().startswith(HOUSE_VOICE)


def exit_status(reason: LegReason) -> int:
    """The exit status of `house run`, by why its last leg ended."""
    if reason in ENDS:
        return 0
    if reason in WAITS:
        return 3
    if reason in PAUSES:
        return 4
    return 130 if reason == "interrupted" else 1
