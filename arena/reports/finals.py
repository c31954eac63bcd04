"""What every report says of a final's play-off and lots. These sentences name no bot."""

from arena.competitions.final.result import Contender, FinalResult, PlayOff


def play_off_title(play_off: PlayOff) -> str:
    """Return a heading that says what the play-off is for."""
    places = "place" if play_off.places == 1 else f"{play_off.places} places"
    return f"Play-off for the last {places}"


def play_off_outcome(one: Contender) -> str:
    """Return whether the bot went into the final, and whether a lot decided that."""
    if one.through is None:
        return "not finished"
    return ("through" if one.through else "out") + ", by lot" * one.by_lot


def lot_notes(final: FinalResult) -> list[str]:
    """Return a sentence for each thing, other than a tie, that a lot decided."""
    notes = []
    if final.play_off and any(one.by_lot for one in final.play_off.contenders):
        notes.append("The play-off left bots level at the cut, so a lot chose among them.")
    if any(one.seed_by_lot for one in final.places):
        notes.append("Level seeds were put in order by lot.")
    if final.winner_by_lot:
        notes.append("The first place is shared, so a lot named the winner.")
    return notes
