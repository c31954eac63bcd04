"""The Elo difference between two bots, in plain words."""

from collections.abc import Mapping
from typing import Any

from arena.cli.output import say


def say_elo(summary: Mapping[str, Any], first: str, second: str) -> None:
    """`summary` has the keys of `elo_summary`."""
    elo, low, high = (f"{summary[key]:+z.1f}" for key in ("elo", "low", "high"))
    say(f"Elo difference {elo} for {first} (95% interval {low} to {high}).")
    say(f"Likelihood that {first} is the stronger: {_percent(summary['los'])}.")
    if summary["significant"]:
        stronger, weaker = (first, second) if summary["low"] > 0 else (second, first)
        say(f"The difference is significant: {stronger} is stronger than {weaker}.")
    else:
        say("The difference is not significant: these games do not show which is stronger.")
    if test := summary["sprt"]:
        say(
            f"Sequential test of {test['elo0']:+zg} against {test['elo1']:+zg} Elo: "
            f"log-likelihood ratio {summary['llr']:+z.2f}, bounds ±{test['bound']:.2f}."
        )
        say(_settled(test, first))


def _percent(share: float) -> str:
    """Never rounded to a certainty."""
    return "over 99.9%" if share > 0.999 else "under 0.1%" if share < 0.001 else f"{share:.1%}"


def _settled(test: Mapping[str, Any], first: str) -> str:
    # Accepting one hypothesis only rules out the other: the truth may lie between them.
    if test["decision"] == "H1":
        return f"Settled (H1): the difference for {first} is above {test['elo0']:+zg} Elo."
    if test["decision"] == "H0":
        return f"Settled (H0): the difference for {first} is below {test['elo1']:+zg} Elo."
    return "Not settled: the test needs more games."
