"""Labels: the names that tell the bots of a run apart."""

from collections.abc import Container, Sequence
from itertools import count

from arena.catalog.names import parse_name, with_options
from arena.errors import SetupError, suggest
from arena.formats.text import one_line


def label_bots(bots: Sequence[tuple[str, str]]) -> list[str]:
    """A unique label for each `(name, text as typed)`: the name and options, or else the path."""
    short = [_with_options(name, text) for name, text in bots]
    texts: dict[str, set[str]] = {}
    for label, (_, text) in zip(short, bots, strict=True):
        texts.setdefault(label, set()).add(text)
    labels: list[str] = []
    for label, (_, text) in zip(short, bots, strict=True):
        by_path = len(texts[label]) > 1 and parse_name(text).form == "path"
        labels.append(unique_label(one_line(text) if by_path else label, set(labels)))
    return labels


def unique_label(label: str, taken: Container[str]) -> str:
    return next(one for n in count(1) if (one := f"{label}#{n}" if n > 1 else label) not in taken)


def _with_options(name: str, text: str) -> str:
    return one_line(with_options(one_line(name, 60) or "bot", parse_name(text).options))


def read_overrides(overrides: Sequence[str], labels: Sequence[str]) -> dict[str, dict[str, str]]:
    """`LABEL.key=value` items as each label's options."""
    options: dict[str, dict[str, str]] = {label: {} for label in labels}
    for item in overrides:
        # Labels may hold dots and equals signs, so the longest that fits is the one meant.
        label = max((one for one in labels if item.startswith(f"{one}.")), key=len, default=None)
        key, equals, value = item[len(label or "") + 1 :].partition("=")
        if not equals or "." not in item:
            raise SetupError(f"--set {item}: write it as LABEL.key=value")
        if label is None:
            typed = item.partition("=")[0].rpartition(".")[0]
            raise SetupError(
                f"--set {item}: no bot is labelled {typed!r}. {suggest(typed, labels)}"
            )
        options[label][key] = value
    return options
