"""The built-in bots, offered as any plugin offers its own."""

from arena.sdk import BotSpec, JudgeSpec, hookimpl

# The name alone means the last of its versions. The ratings are from benchmarks/ratings.py.
_BOTS = (
    ("random@1.0", "random:Random", -630, "Wanders, and attacks whoever is in range"),
    ("offensive@1.0", "offensive:Offensive", 0, "Hunts the weakest enemy nearby, as a team"),
    ("ninja@1.0", "ninja:Ninja", 120, "Hits as many as it can, then steps away"),
    ("montecarlo@1.0", "montecarlo:MonteCarlo", 140, "Judges each action by random playouts"),
    ("minimax@1.0", "minimax:Minimax", 220, "Searches three turns ahead with alpha-beta"),
    ("mcts@1.0", "mcts:Mcts", 350, "Monte Carlo tree search with offensive playouts"),
    ("tactician@1.0", "tactician:Tactician", 490, "Tries a short list of named tactics in order"),
    ("sparring@1.0", "sparring:Sparring", 630, "Has a level from 1 to 10, by default 5"),
    ("champion@1.0", "champion.bot:Champion1", 760, "Tries whole turns in playouts"),
    ("champion@2.0", "champion.bot:Champion2", 1310, "Alpha-beta, with a learned value"),
    ("champion@3.0", "champion.bot:Champion3", 1510, "Best-first search, for every mechanic"),
)


@hookimpl
def arena_judges() -> list[JudgeSpec]:
    """Offer the champion as a judge for reviews."""
    return [JudgeSpec(name="champion", target=f"{__name__}.champion.judge:ChampionJudge")]


@hookimpl
def arena_bots() -> list[BotSpec]:
    """Offer every version of every built-in bot."""
    return [
        BotSpec(
            name=versioned.partition("@")[0],
            version=versioned.partition("@")[2],
            target=f"{__name__}.{target}",
            summary=summary,
            rating=rating,
        )
        for versioned, target, rating, summary in _BOTS
    ]
