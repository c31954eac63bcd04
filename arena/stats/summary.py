"""All that pair counts say about two bots, as the plain map that `--json` prints."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from arena.stats.elo import estimate_elo
from arena.stats.sprt import Sprt


def elo_summary(counts: Sequence[int], sprt: Sprt | None) -> dict[str, Any]:
    estimate = estimate_elo(counts)
    summary = {
        "pairs": list(counts),
        **asdict(estimate),
        "significant": estimate.significant,
        "llr": None,
        "sprt": None,
    }
    if sprt:
        summary["llr"] = sprt.llr(counts)
        summary["sprt"] = {**asdict(sprt), "bound": sprt.bound, "decision": sprt.decide(counts)}
    return summary
