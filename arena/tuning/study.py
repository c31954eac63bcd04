"""A search's finished trials, kept in an Optuna journal."""

import hashlib
import json
import os
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy.random  # noqa: F401  (loaded in mid-search, it can swallow a Ctrl-C)
import optuna
from optuna.storages.journal import JournalFileBackend, JournalFileOpenLock, JournalStorage

from arena.errors import Invalid, SetupError
from arena.game.dice import derive_seed
from arena.referee.messages import Value
from arena.store.database import Store
from arena.store.runs import check_name
from arena.tuning.space import Space, allows, rounded

Options = dict[str, Value]


class _Held(JournalFileOpenLock):
    """`open_study` holds a lock already. Optuna's own would outlive a killed process."""

    def acquire(self) -> bool:
        return True

    def release(self) -> None:
        pass


class Study:
    """A named search, which is stored from its first finished trial on."""

    def __init__(self, store: Store, name: str) -> None:
        self.name, self._path = name, _journal(store, name)
        self._stored = self._load() if self._path.exists() else None

    def _load(self) -> optuna.Study:
        self._path.parent.mkdir(exist_ok=True)
        self._path.touch()
        *records, torn = self._path.read_bytes().split(b"\n")
        # A record that was cut short would spoil the next one too.
        os.truncate(self._path, self._path.stat().st_size - len(torn))
        try:
            for record in records:  # Optuna would pass over a bad last one, until it adds another
                json.loads(record)
            storage = JournalStorage(JournalFileBackend(str(self._path), _Held(str(self._path))))
        except (ValueError, LookupError, TypeError):
            raise Invalid(
                f"the journal of the tuning {self.name!r} is damaged. "
                f"Delete {self._path}, or choose another --name."
            ) from None
        return optuna.create_study(
            storage=storage, study_name=self.name, direction="maximize", load_if_exists=True
        )

    @property
    def trials(self) -> list[optuna.trial.FrozenTrial]:
        """Return the finished trials."""
        return self._stored.get_trials(deepcopy=False) if self._stored else []

    @property
    def kept(self) -> dict[str, Any]:
        """Return what `keep` last stored. Until a trial has finished, nothing binds the name."""
        return self._stored.user_attrs["arena"] if self._stored and self.trials else {}

    def keep(self, flags: Mapping[str, Any], terms: Mapping[str, Any]) -> None:
        """Store the flags and terms. Raises `Invalid` if a term differs from the stored one.

        `terms` are all that makes trials comparable, each under its name for the user.
        """
        now = json.loads(json.dumps(terms))
        for what, was in self.kept.get("terms", {}).items():
            if now.get(what, was) != was:
                raise self.differs(f"it began with a different {what}")
        self._stored = self._stored or self._load()
        self._stored.set_user_attr("arena", {"flags": dict(flags), "terms": now})

    def differs(self, difference: str) -> SetupError:
        """Return the error for a search that cannot go on with this difference."""
        return Invalid(
            f"the tuning {self.name!r} cannot go on: {difference}. "
            "Put that back, or choose another --name."
        )

    def search(
        self, space: Space, defaults: Options, seed: int, score: Callable[[Options], float]
    ) -> Iterator[optuna.trial.FrozenTrial]:
        """Yield one more trial after another. Each is stored whole, once it has its score."""
        assert self._stored
        while True:
            number = len(self.trials)
            if not number and allows(space, defaults):
                options = {name: defaults[name] for name in space}
            else:
                options = rounded(space, self._propose(space, derive_seed(seed, "trial", number)))
            # All trials play the same seeds, so the same options need no second go.
            known = next((trial.value for trial in self.trials if trial.params == options), None)
            value = score(options) if known is None else known
            self._stored.add_trial(
                optuna.create_trial(params=options, distributions=space, value=value)
            )
            yield self.trials[-1]

    def _propose(self, space: Space, seed: int) -> Options:
        """From the finished trials and the seed alone, so that a stop changes nothing."""
        sampler = optuna.samplers.TPESampler(seed=seed % 2**32)
        scratch = optuna.create_study(direction="maximize", sampler=sampler)
        scratch.add_trials(self.trials)
        return scratch.ask(space).params


@contextmanager
def open_study(store: Store, name: str) -> Iterator[Study]:
    """Hold the search of this name, new or stored. Raises `Busy` if another command has it."""
    check_name(name)
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    forms = [name, unicodedata.normalize("NFD", name), unicodedata.normalize("NFC", name)]
    name = next((form for form in forms if _journal(store, form).exists()), forms[-1])
    key = _journal(store, name).stem
    with store.locked(f"tuning-{key}", busy=f"another command is playing the tuning {name!r}"):
        yield Study(store, name)


def _journal(store: Store, name: str) -> Path:
    return store.root / "tuning" / f"{hashlib.sha256(name.encode()).hexdigest()[:16]}.log"
