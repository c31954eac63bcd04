import pytest

from arena.errors import SetupError
from arena.toml_file import MAX_BYTES, FileModel, read_toml


class Entrant(FileModel):
    name: str | None = None
    size: int


class Sample(FileModel):
    title: str = ""
    count: int = 0
    entry: list[Entrant] = []  # noqa: RUF012 (pydantic copies defaults)


BAD = {
    "latin-1": (b'\ntitle = "caf\xe9"', "line 2 is not UTF-8 (byte 0xE9)"),
    "utf-16": ("count = 1".encode("utf-16"), "Save the file as UTF-8"),
    "syntax": (b"\ntitle = hello\n", "line 2, column 9): 'title = hello'"),
    "cut off": (b"entry = [\n", "end of document): 'entry = ['"),
    "size": (b"#" * (MAX_BYTES + 1), "limit of 1,000,000 bytes"),
    "deep arrays": (b"count = " + b"[" * 50_000, "nested more than 32"),
    "deep closed arrays": (b"count = " + b"[" * 40 + b"]" * 40, "count[0][0] is nested"),
    "deep tables": (b"count = " + b"{a=" * 50_000, "nested more than 32"),
    "deep key": (b"a . 'b'." * 100_000 + b"c = 1", "nested more than 32"),
    "65 bits": (b"count = 9223372036854775808", "count is 9223372036854775808, too large"),
    "digits": (b"\ncount = " + b"9" * 5000, "line 2 ('count = 999"),
    "hex digits": (b"count = 0x" + b"f" * 5000, "count is 20000 bits long"),
    "unknown key": (b"cuont = 1", "unknown key 'cuont'. Did you mean 'count'?"),
    "capitals": (b"COUNT = 1", "unknown key 'COUNT'. Did you mean 'count'?"),
    "escape codes": (b'"\\u001b[2J" = 1', r"unknown key '\x1b[2J'"),
    "text": (b'count = "3"', "count is '3', but must be a whole number"),
    "bool": (b"count = true", "count is True, but must be a whole number"),
    "missing": (b"[[entry]]\nsize = 1\n[[entry]]", "entry 2: the key 'size' is missing"),
    "named": (b'[[entry]]\nname = "x"\nsize = 1.5', "entry 'x': size is 1.5"),
    "single brackets": (b"[entry]\nsize = 1", "Write [[entry]], not [entry]"),
}


@pytest.mark.parametrize("case", BAD)
def test_a_bad_file_gets_one_short_line(tmp_path, case):
    (content, expected), path = BAD[case], tmp_path / "bad.toml"
    path.write_bytes(content)
    with pytest.raises(SetupError) as caught:
        read_toml(path, Sample)
    message = str(caught.value)
    assert message.startswith(f"{path}: ")
    assert expected in message
    assert message.isprintable()
    assert len(message) < len(str(path)) + 300


def test_byte_order_mark_and_crlf(tmp_path):
    path = tmp_path / "windows.toml"
    path.write_text('title = """é\nb"""\ncount = 2\n', encoding="utf-8-sig", newline="\r\n")
    assert read_toml(path, Sample) == Sample(title="é\nb", count=2)


@pytest.mark.parametrize(
    ("name", "expected"),
    [("absent", "no such file"), (".", "a folder"), ("x" * 300, "cannot read")],
    ids=["absent", "folder", "long name"],
)
def test_no_file(tmp_path, name, expected):
    with pytest.raises(SetupError, match=expected):
        read_toml(tmp_path / name, Sample)
