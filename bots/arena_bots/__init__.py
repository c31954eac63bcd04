"""The built-in bots, offered as any plugin offers its own. See docs/reference-bots.md."""

from arena.sdk import BotSpec, JudgeSpec, hookimpl

_REFERENCES = (
    ("random", "Random", "Wanders, and attacks whoever is in range"),
    ("offensive", "Offensive", "Hunts the weakest enemy nearby, as a team"),
    ("ninja", "Ninja", "Hits as many as it can, then steps away"),
    ("montecarlo", "MonteCarlo", "Judges each action by random playouts"),
    ("minimax", "Minimax", "Searches three turns ahead with alpha-beta"),
    ("mcts", "Mcts", "Monte Carlo tree search with offensive playouts"),
)

_TACTICIAN = ("tactician", "Tactician", "Tries a short list of named tactics in order")

# Oldest first: the name alone means the last.
_CHAMPIONS = (
    ("1.0", "Champion1", "Tries whole turns in playouts, with a hand-made value"),
    ("2.0", "Champion2", "Alpha-beta over whole turns, with a value learned by self-play"),
)


@hookimpl
def arena_judges() -> list[JudgeSpec]:
    return [JudgeSpec(name="champion", target=f"{__name__}.champion.judge:ChampionJudge")]


@hookimpl
def arena_bots() -> list[BotSpec]:
    return [
        BotSpec(name=name, version="1.0", target=f"{__name__}.{name}:{kind}", summary=summary)
        for name, kind, summary in (*_REFERENCES, _TACTICIAN)
    ] + [
        BotSpec(
            name="champion",
            version=number,
            target=f"{__name__}.champion.bot:{kind}",
            summary=summary,
        )
        for number, kind, summary in _CHAMPIONS
    ]
