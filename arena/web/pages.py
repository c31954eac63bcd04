"""Renders a page as one self-contained file, whether it is saved or served."""

import base64
import hashlib
import json
import re
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from arena.output_files import write_file

TEMPLATES = Environment(
    loader=PackageLoader("arena.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)

_IMPORT = re.compile(r'^import (?:[^;]*? from )?"([\w-]+)";', re.MULTILINE)


def render(
    template: str,
    *,
    styles: Sequence[str] = (),
    script: str | None = None,
    data: object = None,
    **context: object,
) -> str:
    """Return a page with these files of static/ in it. The script finds `data` in `#data`."""
    scripts = []
    if script:
        scripts = [json.dumps({"imports": _modules(script, {})}), f'import "{script}";']
    theme = _static("theme.js")
    hashes = (_base64(hashlib.sha256(code.encode()).digest()) for code in (theme, *scripts))
    allowed = " ".join(f"'sha256-{digest}'" for digest in hashes)
    policy = (
        f"default-src 'none'; script-src data: {allowed}; style-src 'unsafe-inline'; "
        "img-src data:; connect-src 'self'; form-action 'self'; base-uri 'none'"
    )
    return TEMPLATES.get_template(template).render(
        policy=policy,
        style=Markup("\n".join(_static(f"{name}.css") for name in ("theme", *styles))),
        scripts=[Markup(code) for code in scripts],
        theme_script=Markup(theme),
        data=data,
        **context,
    )


def save_page(path: Path, page: str) -> None:
    """Write a page to the file that the user named."""
    write_file(path, page.encode())


def _modules(name: str, found: dict[str, str]) -> dict[str, str]:
    """Return an import map of a module and all that it imports, by their bare names."""
    if name not in found:
        source = _static(f"{name}.js")
        found[name] = f"data:text/javascript;charset=utf-8;base64,{_base64(source.encode())}"
        for imported in _IMPORT.findall(source):
            _modules(imported, found)
    return found


def _static(name: str) -> str:
    return (files("arena.web") / "static" / name).read_text(encoding="utf-8")


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
