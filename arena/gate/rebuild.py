"""Makes a recorded release playable in a store that lacks it, from the repository's history."""

from arena.catalog.finder import Program
from arena.catalog.names import with_options
from arena.errors import SetupError
from arena.folders import home
from arena.gate import history
from arena.gate.release_file import RELEASE_FILE
from arena.gate.releases import KnownRelease
from arena.gate.snapshots import frozen_name, has_snapshot, rebuild_snapshot, take_snapshot
from arena.runs.observer import Observer
from arena.store.database import Database
from arena.store.releases import keep_rebuilt


def playable(db: Database, release: KnownRelease, bot: Program, observer: Observer) -> str:
    """Return what names this release of `bot`, after rebuilding it if the store lacks it.

    Raises `SetupError`, with what to fetch, if no commit has the recorded snapshot.
    """
    record = release.record
    if not release.in_file:
        return record.text
    if not has_snapshot(record.snapshot):
        _rebuild(release, bot, observer)
    if release.stored or keep_rebuilt(db, release.as_row()):
        return record.text
    observer.warn(
        f"{home()} has another release named {record.text}. "
        f"The one in {release.folder / RELEASE_FILE} plays."
    )
    return with_options(frozen_name(record.name, record.snapshot), record.options)


def _rebuild(release: KnownRelease, bot: Program, observer: Observer) -> None:
    record, problem = release.record, ""
    unchanged = bot.content == record.snapshot
    if unchanged and take_snapshot(bot.source, None, observer.warn) == record.snapshot:
        return
    for commit in history.likely_commits(release.folder, record):
        try:
            if rebuild_snapshot(bot.source, commit, record):
                observer.note(f"Rebuilt {record.text} from commit {commit[:12]}.")
                return
        except SetupError as error:
            if commit != record.commit:  # that one may well be from before the bot
                problem = problem or f" One commit could not be tried: {error}."
    raise SetupError(
        f"the gate must meet {record.text}, but the store lacks it and no commit here has its "
        f"files (snapshot {record.snapshot[:12]}).{problem} {_advice(release)}"
    )


def _advice(release: KnownRelease) -> str:
    folder, record = release.folder, release.record
    if not history.repository_of(folder):
        return f"Git finds no repository at {folder}: install git, and run the gate in a clone."
    if history.is_shallow(folder):
        return (
            "This clone is shallow. Run: git fetch --unshallow "
            "(in GitHub Actions, check out with fetch-depth: 0)"
        )
    fetch = "Fetch the branch or tag that it was released on: git fetch --all --tags"
    if record.commit and not history.has_commit(folder, record.commit):
        fetch += f", or git fetch origin {record.commit}:refs/releases/{record.snapshot[:12]}"
    return (
        f"{fetch}. If its files were never committed as they were released, commit them on any "
        f"branch. If they are lost, or the bot has moved since, give it up: "
        f"arena withdraw {record.text}"
    )
