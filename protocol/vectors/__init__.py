"""The rule vectors, found with `importlib.resources.files("arena_protocol.vectors")`.

Each line of a `.jsonl` file is a case: under `rules`, in `state`, the `action` is `legal` or not.
It draws `rolls`, causes `events`, and leads to the state `after` and perhaps an `outcome`.
"""
