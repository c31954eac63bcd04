"""Makes a ladder match a folder of hand-ins, or a download."""

import hashlib
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from arena.catalog.frozen import freeze
from arena.catalog.sources import MANIFEST
from arena.competitions.ladder.histories import History
from arena.competitions.ladder.identity import histories_of, write_members
from arena.competitions.ladder.members import conditions_of, ensure_ladder
from arena.competitions.ladder.settings import LadderSettings
from arena.competitions.ladder.submitting import Tried, needs_trial, submit, try_versions
from arena.competitions.ladder.takeover import take_over
from arena.competitions.ladder.versions import Versions, changing
from arena.errors import Invalid, NotFound, SetupError
from arena.execution.context import Context
from arena.runs.opening import ENTRY_FOLDERS, EntryFolder, guard_seed
from arena.runs.sameness import changes_to
from arena.store import runs
from arena.store.database import Store
from arena.store.members import class_list_of
from arena.store.runs import Run
from arena.store.uploads import has_uploads
from arena.submissions.class_list import read_class_list
from arena.submissions.hand_in import HandIn
from arena.submissions.intake import take_in
from arena.text import composed, one_line


@dataclass
class Synced:
    """What a sync did. Every hand-in is in one of the first four lists."""

    joined: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    broken: list[str] = field(default_factory=list)
    gone: list[str] = field(default_factory=list)  # since the last sync
    missing: list[str] = field(default_factory=list)  # on the class list, with no hand-in ever
    still_playing: list[str] = field(default_factory=list)  # the broken with an older version
    details: dict[str, str] = field(default_factory=dict)

    def lines(self, unchanged: bool = True) -> Iterator[str]:
        """Yield a line for each change, and for each hand-in that does not play as it is."""
        kinds = {"joined": self.joined, "replaced": self.replaced, "gone": self.gone}
        kinds |= {"missing": self.missing} if unchanged else {}
        kinds |= {"broken": self.broken, "broken, so an older version plays": self.still_playing}
        told = {label: kind for kind, labels in kinds.items() for label in labels}
        for label in sorted(told.keys() | (self.details if unchanged else ())):
            detail = self.details.get(label, "").partition("\n")[0]
            yield ": ".join(filter(None, [label, told.get(label, "unchanged"), detail]))


def sync_ladder(
    context: Context, folder: str, asked: LadderSettings, retry: bool = False
) -> Synced:
    """Make the ladder match the folder. With `retry`, unchanged hand-ins get another chance."""
    store, name = context.store, asked.name
    runs.check_name(name)
    key = hashlib.sha256(composed(name).encode()).hexdigest()[:16]
    with store.locked(f"sync-{key}"):
        run, place = runs.find_run(store.create(), name), _place(folder)
        _refuse_if_hosted(store, run)
        last = ENTRY_FOLDERS.only(store, run) if run else None
        settings, suite = conditions_of(store, asked)
        roster = asked.roster
        class_list = read_class_list(Path(roster)) if roster else class_list_of(store, run)
        hand_ins = [
            replace(hand_in, problem=hand_in.problem.replace(f"{place}/", ""))
            for hand_in in take_in(store, Path(place), class_list)
        ]
        versions = Versions(store, run)
        histories = _histories(store, versions, place, hand_ins)
        _require_right_folder(folder, hand_ins, histories, versions, last != EntryFolder(place))
        bots = {hand_in.entrant: hand_in.program for hand_in in hand_ins if hand_in.program}
        if run and changes_to(run, asked):  # which are stored only after the trials
            versions.forget_failures()
        new = {
            entrant: bot
            for entrant, bot in bots.items()
            if needs_trial(bot, histories.get(entrant), versions, retry)
        }
        for entrant in bots.keys() - new.keys() if retry else ():
            with suppress(SetupError):  # this mends a frozen copy that was damaged
                freeze(store, bots[entrant].source)
        trials = try_versions(context, new, suite, settings)
        # Trials take time, so what was read before them may no longer hold.
        with store.transaction():
            ensure_ladder(store, asked, suite)
            with changing(store, name) as (run, versions):
                ENTRY_FOLDERS.write(store, run, [EntryFolder(place)])
                histories = _histories(store, versions, place, hand_ins)
                synced = _apply(versions, hand_ins, histories, trials, retry)
                write_members(store, run, versions, [(h, histories[h.entrant]) for h in hand_ins])
                guard_seed(store, run, settings, versions.entrants)
                return synced


def _place(folder: str) -> str:
    path = os.path.expanduser(folder)
    if not (os.path.isdir(path) or (path.lower().endswith(".zip") and os.path.isfile(path))):
        raise NotFound(f"{folder}: there is no such folder or zip")
    if os.path.exists(os.path.join(path, MANIFEST)):
        raise Invalid(f"{folder} has a {MANIFEST}, so it is one bot: use `arena ladder add`")
    return os.path.realpath(path)


def _refuse_if_hosted(store: Store, run: Run | None) -> None:
    if run and has_uploads(store, run):
        raise Invalid(
            f"entrants upload to the ladder {run.name!r}, and a folder would undo what they have "
            "sent. Use `arena submit` with an entrant's link, or choose another --name."
        )


def _histories(
    store: Store, versions: Versions, place: str, hand_ins: Sequence[HandIn]
) -> dict[str, History]:
    known = histories_of(versions, hand_ins)
    new = [row for row in hand_ins if row.entrant not in known and not row.missing]
    return known | take_over(store, versions, place, new)


def _require_right_folder(
    folder: str,
    hand_ins: Sequence[HandIn],
    histories: Mapping[str, History],
    versions: Versions,
    moved: bool,
) -> None:
    if not hand_ins:
        raise Invalid(f"{folder}: the folder has no hand-ins, so nothing was changed")
    playing = {row.label for row in versions.histories.values() if row.plays(versions.entrants)}
    found = (histories.get(hand_in.entrant) for hand_in in hand_ins if not hand_in.missing)
    missing = playing - {history.label for history in found if history}
    if missing and (missing == playing or (moved and 2 * len(missing) > len(playing))):
        raise Invalid(
            f"{folder} lacks {len(missing)} of the ladder's {len(playing)} entrants "
            f"({one_line(', '.join(sorted(missing)), 100)}), so nothing was changed. "
            "If it is the right folder, take them off first with `arena ladder remove`."
        )


def _apply(
    versions: Versions,
    hand_ins: Sequence[HandIn],
    histories: dict[str, History],
    trials: Mapping[str, Tried],
    retry: bool,
) -> Synced:
    """Bring each history up to date. `histories` gains those of the newcomers."""
    synced, entrants = Synced(), versions.entrants
    for name in sorted(versions.histories.keys() - {row.name for row in histories.values()}):
        synced.gone += [history.label] if (history := versions.histories[name]).present else []
        versions.leave(history)
    for hand_in in hand_ins:
        if is_new := hand_in.entrant not in histories:
            histories[hand_in.entrant] = versions.begin(hand_in)
        history = histories[hand_in.entrant]
        if hand_in.missing:
            synced.gone += [history.label] if history.present and not is_new else []
            versions.leave(history, listed=True)
            synced.missing += [] if history.handed_in else [history.label]
            continue
        label, before, played = history.label, history.current, history.plays(entrants)
        submit(versions, history, hand_in, trials.get(hand_in.entrant), retry)
        if history.problem:
            synced.broken.append(label)
            synced.still_playing += [label] if history.plays(entrants) else []
        elif before is not None and before != history.current:
            synced.replaced.append(label)
        elif history.plays(entrants) and not played:
            synced.joined.append(label)
        else:
            synced.unchanged.append(label)
        if detail := _with_notes(history.reason(entrants), hand_in.detail):
            synced.details[label] = detail
    return synced


def _with_notes(reason: str, notes: str) -> str:
    """Put the notes in the reason's first line, as a bot's output may follow that."""
    if not reason or notes in reason:
        return reason or notes
    headline, end, output = reason.partition("\n")
    return f"{headline.rstrip('.')}. {notes}{end}{output}"
