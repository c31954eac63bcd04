"""A game as a notebook shows it."""

from html import escape

from arena.replay.record import Replay
from arena.web.viewer import replay_page


def notebook_html(replay: Replay) -> str:
    """Return the viewer in a frame, which keeps its styles, ids and keys to itself."""
    if replay.record.outcome is None:  # which is no departure from the rules here
        page = replay_page(replay, outcome="The game is not over.", departure="")
    else:
        page = replay_page(replay)
    return (
        '<iframe title="A game of ATB Arena" sandbox="allow-scripts" '
        f'style="width: 100%; height: 780px; border: 0" srcdoc="{escape(page)}"></iframe>'
    )
