"""Summaries of a gate, for the reports to show, without playing one."""

import msgspec

from arena.competitions.gate.result import GateResult
from arena.competitions.league import LeagueResult
from arena.competitions.match import MatchResult
from arena.text import one_line


def typed(summary):
    """The result that `--json` printed as `summary`."""
    kind = {"gate": GateResult, "match": MatchResult}.get(summary["kind"], LeagueResult)
    return msgspec.convert(summary, kind)


def opponent(bot, verdict="pass", reason="Clearly ahead."):
    score = {"games": 20, "wins": 12, "losses": 7, "draws": 1, "turns": 900}
    test = {"elo": 88.7, "low": -3.2, "high": 190.0, "llr": None, "bound": 2.94}
    return {"bot": bot, "verdict": verdict, "reason": reason, **score, **test}


def gate_summary(**changes):
    return {
        "name": "gate-1",
        "kind": "gate",
        "finished": True,
        "seed": 7,
        "created": "2026-01-01T00:00:00+00:00",
        "by_side": [],
        "by_lineup": [],
        "conduct": [],
        "digest": "ab12",
        "games": 20,
        "turns": 900,
        "seconds": 1.5,
        "void_pairs": 0,
        "repeated_pairs": 0,
        "left_out": [],
        "forfeits": [],
        "regressions": [],
        "positions": None,
        "bot": "mine",
        "baseline": None,
        "policy": "beat",
        "suite": "smoke",
        "verdict": "pass",
        "reasons": [],
        "opponents": [opponent("random")],
        **changes,
    }


def failed_with(text, times=1):
    """A failure with `text` in every place that a user or a bot can fill."""
    regression = dict.fromkeys(("opponent", "setup", "baseline_choice", "candidate_choice"), text)
    regression |= {"baseline_game": "a/0", "candidate_game": "a/1"}
    forfeit = dict.fromkeys(("bot", "opponent", "detail", "command"), text)
    positions = {"suite": text, "total": 20, "candidate": 18, "baseline": 19, "verdict": "fail"}
    return gate_summary(
        **dict.fromkeys(("name", "bot", "baseline", "suite"), text),
        verdict="fail",
        reasons=[text] * times,
        opponents=[opponent(text, "fail", text)] * times,
        regressions=[regression | {"side": "left", "turn": 3, "commands": [text, text]}] * times,
        forfeits=[forfeit | {"fault": "crash", "game": "a/0", "turn": 0, "output": ""}] * times,
        left_out=[{"bot": text, "reason": one_line(text, 9999)}] * times,
        positions=positions | {"lost": [text] * times},
    )
