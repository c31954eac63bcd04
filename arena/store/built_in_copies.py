"""Which frozen bots are unchanged copies of built-in ones.

Older stores hold such copies, which rely on private parts of the arena that made them. The
installed version plays the same games, and so takes their place. A copy that someone had edited has
another hash, and plays as it is.
"""

# The start of each version's hash in stores of format 2, and in those of formats 3 and 4.
_HASHES = {
    "random@1.0": ("17f70a96ccfec152", "2e7d869ee457d24d"),
    "offensive@1.0": ("c627da627d003296", "14d221d7f9d91aa5"),
    "ninja@1.0": ("92e182dd6980e8ce", "abd6b0d7bd43bd32"),
    "montecarlo@1.0": ("52c71c153d289a4f", "ba621d3eae50082f"),
    "minimax@1.0": ("05884c22a0b8a58a", "417caaff2bc55263"),
    "mcts@1.0": ("3dbbdb5a1ebe4236", "beffd1f70749ee81"),
    "tactician@1.0": ("5cf07392b1bef251", "a2c75286f89920a6"),
    "sparring@1.0": ("299528db7ec7d9e0",),
    "champion@1.0": ("83f3891260efcf58", "29f4936bca26fb0c"),
    "champion@2.0": ("7e568a5da647930f", "5b8ea1c120eff2e1"),
    "champion@3.0": ("1f738211eaef23f8",),
}


def built_in_copied_as(content: str) -> str | None:
    """Return `NAME@VERSION` of the built-in bot whose files had this hash, if there is one."""
    return next((name for name, hashes in _HASHES.items() if content.startswith(hashes)), None)
