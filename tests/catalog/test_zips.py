"""Names in the Unicode Path extra field (APPNOTE 4.6.9), as 7-Zip and WinRAR write them."""

import os
import struct
import subprocess
import zipfile
import zlib
from pathlib import Path

import pytest

from arena.catalog.zips import unzip
from arena.errors import SetupError
from harness import need

TIMES = struct.pack("<HHBL", 0x5455, 5, 1, 0)


def field(name, of, version=1):
    body = struct.pack("<BL", version, zlib.crc32(of)) + name.encode()
    return struct.pack("<HH", 0x7075, len(body)) + body


def zipped(raw, extra):
    """`zipfile` writes no name in a code page, so it is put in afterwards."""
    info = zipfile.ZipInfo("Q" * len(raw))
    info.create_system, info.extra = 0, extra
    with zipfile.ZipFile(path := Path("a.zip"), "w") as archive:
        archive.writestr(info, "1")
    path.write_bytes(path.read_bytes().replace(b"Q" * len(raw), raw))
    return path


def files(folder):
    return [str(one.relative_to(folder)) for one in Path(folder).rglob("*") if one.is_file()]


@pytest.mark.parametrize("before", [b"", TIMES], ids=["alone", "after another field"])
@pytest.mark.parametrize(
    ("name", "page"),
    [
        ("данные/книга.txt", "cp866"),
        ("表.txt", "cp932"),  # its second byte is a backslash
        ("data/成績表", "cp932"),
        ("├⌐.txt", "cp437"),  # its bytes are also UTF-8
    ],
)
def test_the_names_are_those_that_unzip_gives(name, page, before):
    raw = name.encode(page)
    unzip(path := zipped(raw, before + field(name, raw)), Path("ours"))
    assert files("ours") == [name]
    need("unzip")
    env = os.environ | {"LC_ALL": "C.UTF-8"}
    subprocess.run(["unzip", "-q", path, "-d", "theirs"], check=True, env=env)
    assert files("theirs") == [name]


@pytest.mark.parametrize(
    "extra",
    [field("old.txt", b"old.txt"), field("b.txt", b"new.txt", version=2), field("", b"new.txt")],
    ids=["renamed since", "unknown version", "empty"],
)
@pytest.mark.filterwarnings("ignore:Empty unicode path")
def test_a_field_that_does_not_apply_is_passed_over(extra):
    unzip(zipped(b"new.txt", extra), Path("ours"))
    assert files("ours") == ["new.txt"]


def test_a_name_in_the_field_cannot_lead_outside():
    with pytest.raises(SetupError, match="leads outside"):
        unzip(zipped(b"plain.txt", field("../out.txt", b"plain.txt")), Path("ours"))
    assert files(".") == ["a.zip"]
