"""Labels: the names that tell the bots of a run apart."""

from collections.abc import Iterable, Sequence
from itertools import count

from arena.catalog.names import parse_name, with_options
from arena.errors import SetupError, suggest
from arena.formats.text import composed, one_line, spelling_in


def label_bots(bots: Sequence[tuple[str, str]]) -> list[str]:
    """A unique label for each `(name, text as typed)`: the name and options, or else the path."""
    short = [_with_options(name, text) for name, text in bots]
    texts: dict[str, set[str]] = {}
    for label, (_, text) in zip(short, bots, strict=True):
        texts.setdefault(label, set()).add(text)
    labels: list[str] = []
    for label, (_, text) in zip(short, bots, strict=True):
        by_path = len(texts[label]) > 1 and parse_name(text).form == "path"
        labels.append(unique_label(one_line(text) if by_path else label, labels))
    return labels


def unique_label(label: str, taken: Iterable[str]) -> str:
    label, taken = composed(label), set(map(composed, taken))
    return next(one for n in count(1) if (one := f"{label}#{n}" if n > 1 else label) not in taken)


def _with_options(name: str, text: str) -> str:
    name = one_line(composed(name), 60) or "bot"
    return one_line(composed(with_options(name, parse_name(text).options)))


def read_overrides(overrides: Sequence[str], labels: Sequence[str]) -> dict[str, dict[str, str]]:
    """`LABEL.key=value` items as each label's options."""
    options: dict[str, dict[str, str]] = {label: {} for label in labels}
    for item in overrides:
        # Labels may hold dots and equals signs, so the longest that fits is the one meant.
        heads = (item[:at] for at, mark in enumerate(item) if mark == ".")
        head = max((one for one in heads if spelling_in(labels, one)), key=len, default="")
        label = spelling_in(labels, head)
        key, equals, value = item[len(head) + 1 :].partition("=")
        if not equals or "." not in item:
            raise SetupError(f"--set {item}: write it as LABEL.key=value")
        if label is None:
            typed = item.partition("=")[0].rpartition(".")[0]
            raise SetupError(
                f"--set {item}: no bot is labelled {typed!r}. {suggest(typed, labels)}"
            )
        options[label][key] = value
    return options
