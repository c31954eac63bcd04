"""What has become of the last upload of each entrant of a hosted ladder."""

from dataclasses import dataclass

from arena.store.database import Store
from arena.store.runs import Run


@dataclass(frozen=True)
class LastUpload:
    """An entrant's uploads are tried in order, so once this one has its verdict, all have."""

    received: str
    waits: bool  # for its verdict
    failure: str  # why it never played
    late: bool  # it, or one before it that did not fail, came after a deadline that was set later


def last_uploads(store: Store, run: Run) -> dict[str, LastUpload]:
    """Return the last upload of each entrant who has sent any, by the entrant's label."""
    query = """SELECT label, received, stage, detail, EXISTS (
            SELECT 1 FROM submissions own INDEXED BY submissions_by_entrant JOIN hosts USING (run)
            LEFT JOIN exceptions USING (run, entrant)
            WHERE own.run = h.run AND own.entrant = h.name AND own.stage != 'failed'
            AND julianday(own.received) > julianday(max(deadline, coalesce(extension, deadline))))
        FROM hand_ins h JOIN submissions ON id =
            (SELECT max(id) FROM submissions WHERE run = h.run AND entrant = h.name)
        WHERE h.run = ?"""
    return {
        label: LastUpload(
            received, stage not in ("done", "failed"), detail * (stage == "failed"), bool(late)
        )
        for label, received, stage, detail, late in store.execute(query, (run.id,))
    }


def has_uploads(store: Store, run: Run) -> bool:
    """Say whether any entrant has uploaded to the ladder, or joined it by the code."""
    query = """SELECT 1 FROM submissions WHERE run = :run
        UNION ALL SELECT 1 FROM hand_ins WHERE run = :run AND name GLOB 'joined/*'"""
    return bool(store.execute(query, {"run": run.id}).fetchone())


def withdrawn_labels(store: Store, run: Run) -> set[str]:
    """Return the labels of the entrants whom the organiser has withdrawn."""
    query = """SELECT label FROM hand_ins h JOIN exceptions e ON e.run = h.run AND entrant = name
        WHERE h.run = ? AND withdrawn"""
    return {label for (label,) in store.execute(query, (run.id,))}
