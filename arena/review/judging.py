"""Loads a plugin's judge, and holds each of its answers to the contract."""

import pkgutil
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import replace
from numbers import Real
from operator import index

from arena.catalog.plugins import installed_judges
from arena.errors import Invalid, NotFound, suggest
from arena.game import Action, Belief, End, State
from arena.sdk import Judge, Judgement, JudgeSpec
from arena.text import one_line, quote

DEFAULT_JUDGE = "champion"
_ROUNDING = 1e-6


class JudgeError(Invalid):
    """A judge cannot be loaded, has failed, or has broken its contract."""

    def __init__(self, name: str, problem: str) -> None:
        super().__init__(f"the judge {name!r} {problem}")


class CheckedJudge:
    """A judge whose answers are checked. It is imported when first asked, as it may load Numba."""

    def __init__(self, spec: JudgeSpec) -> None:
        self.name, self._target = spec.name, spec.target
        self._judge: Judge | None = None

    def ask(self, state: State, belief: Belief, action: Action) -> Judgement:
        """Return the verdict on the action. Raises `JudgeError`."""
        if self._judge is None:
            self._judge = self._load()
        with self._blamed(f"failed in turn {state.turn}"):
            answer: object = self._judge.judge(state, belief, action)
        try:
            return _checked(answer)
        except (TypeError, ValueError) as error:
            raise JudgeError(self.name, f"answered badly in turn {state.turn}: {error}") from None

    def _load(self) -> Judge:
        with self._blamed(f"cannot be loaded from {self._target}"):
            kind = pkgutil.resolve_name(self._target)
            if isinstance(kind, type) and issubclass(kind, Judge):
                return kind()
        raise JudgeError(self.name, f"is {self._target}, which is no subclass of arena.sdk.Judge")

    @contextmanager
    def _blamed(self, doing: str) -> Iterator[None]:
        try:
            with redirect_stdout(sys.stderr):  # or a `print` would spoil --json
                yield
        except (Exception, SystemExit) as error:
            last = traceback.extract_tb(error.__traceback__)[-1]
            ours = last.filename == __file__ or last.filename.startswith("<")
            place = "" if ours else f" ({last.filename}, line {last.lineno})"
            told = f"{type(error).__name__}: {one_line(str(error), 500)}{place}"
            raise JudgeError(self.name, f"{doing}: {told}") from None


def find_judge(name: str | None, warn: Callable[[str], None]) -> CheckedJudge:
    """Return the installed judge of this name, or the default one. Raises `NotFound`."""
    specs, name = installed_judges(warn), DEFAULT_JUDGE if name is None else name
    if name not in specs:
        raise NotFound(f"no judge is named {quote(name)}. {suggest(name, specs)}")
    return CheckedJudge(specs[name])


def _checked(answer: object) -> Judgement:
    """In plain floats and ints, where the judge may have used NumPy's."""
    if not isinstance(answer, Judgement):
        raise TypeError(f"{quote(answer)} is not a Judgement")
    best = answer.best
    if not (isinstance(best, list | tuple) and all(isinstance(action, Action) for action in best)):
        raise TypeError(f"best is {quote(best)}, not a list of actions")
    plain = [
        action if isinstance(action, End) else replace(action, x=index(action.x), y=index(action.y))
        for action in best
    ]
    return Judgement(
        chance=_chance("chance", answer.chance),
        chance_after=_chance("chance_after", answer.chance_after),
        best=plain or [End()],
    )


def _chance(name: str, value: object) -> float:
    if not (isinstance(value, Real) and -_ROUNDING <= float(value) <= 1 + _ROUNDING):
        raise ValueError(f"{name} is {quote(value)}, not a number from 0 to 1")
    return min(1.0, max(0.0, float(value)))
