"""How a leg ends, and the limits within which the house goes on by itself."""

from house_lsp.rules.states import LegReason, Mode
from house_lsp.tuples import NamedTuple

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
    ceiling = _LONG_LEG_STEPS if mode != "ask" and window_known else _SHORT_LEG_STEPS
    return Cap(
        ceiling=typed_steps or ceiling,
        continuations=continuations_in(mode, continuations),
        steps_in_all=typed_steps or declared,
        typed=typed_steps is not None,
    )


def continuations_in(mode: Mode, declared: int) -> int:
    """How often the house may go on for one prompt. A person who is asked about everything decides that too."""
    return 0 if mode == "ask" else declared


def continuation_steps(cap: Cap, steps_so_far: int) -> int:
    """The allowance of a further leg, which is 0 once the steps in all are used up."""
    return max(0, min(cap.ceiling, cap.steps_in_all - steps_so_far))


def echo_steps(cap: Cap, steps_so_far: int) -> int:
    """The allowance of the leg that follows an echo: a ceiling of its own, but never past `--steps`."""
    return cap.steps_in_all - steps_so_far if cap.typed else cap.ceiling


def is_house_voice(text: str) -> bool:
    return text.lstrip().startswith(HOUSE_VOICE)


def exit_status(reason: LegReason, *, misses_check: bool) -> int:
    """The exit status of `house run`. It `misses_check` if one fails and the person has it go on after checks."""
    if reason in ENDS:
        return 1 if misses_check else 0
    if reason in WAITS:
        return 3
    if reason in PAUSES:
        return 4
    return 130 if reason == "interrupted" else 1
