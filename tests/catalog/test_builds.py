import subprocess
from pathlib import Path

import pytest

from arena.catalog.programs import at_path
from harness import arena, need, refused, write, write_bot
from shooters import SDK, commit, duel, lay_out, lay_out_duel, shooter

pytestmark = pytest.mark.worker_in_process
MATCH = ("match", "./mine", "random", "--games", 2)


@pytest.mark.bots_in_process
def test_a_folder_is_built_once_for_each_change_and_not_in_place(tmp_path):
    write_bot("mine/source.txt")
    build = f"sh -c 'echo >> {tmp_path}/builds; cp source.txt made.py'"
    write("mine/bot.toml", f'build = "{build}"\nrun = "python -m arena.sdk made.py"')
    assert "Building ./mine" in arena(*MATCH).stderr
    assert arena(*MATCH).stderr == ""
    write_bot("mine/source.txt", top="# edited")
    arena(*MATCH)
    assert Path("builds").read_text() == "\n\n"
    assert not Path("mine/made.py").exists()


def test_a_failed_build_shows_the_compilers_errors_every_time():
    need("cc")
    write("mine/bot.c", "int main(void) { return nonsense; }")
    write("mine/bot.toml", "build = 'cc bot.c -o bot'\nrun = './bot'")
    for _ in range(2):
        assert "nonsense" in refused(*MATCH)


def test_a_missing_tool_is_named():
    write("mine/bot.toml", "build = 'cobolc bot.cob'\nrun = './bot'")
    assert "needs `cobolc`" in refused(*MATCH)


def test_an_sdk_bot_run_as_a_script_gets_a_hint():
    write_bot("mine/b.py")
    write("mine/bot.toml", "run = 'python b.py'")
    assert "python -m arena.sdk FILE" in refused(*MATCH)


MAKEFILE = "weights: tool\n\t./tool > weights\ntool: tool.c\n\tcc -o tool tool.c\n"
PRINTS = '#include <stdio.h>\nint main(void) {{ return puts("{}") < 0; }}\n'


def lay_out_built(prints, **more):
    lay_out_duel()
    files = {"Makefile": MAKEFILE, "tool.c": PRINTS.format(prints), **more}
    lay_out(files | {"bot.py": shooter("open('weights').read() == '1\\n'")}, "b")
    lay_out({"b/bot.toml": SDK + 'build = "make"'})


@pytest.mark.bots_in_process
def test_what_the_authors_own_make_left_does_not_play():
    need("make", "cc")
    lay_out_built(0)
    subprocess.run(["make", "-C", "b"], check=True)
    lay_out({"b/tool.c": PRINTS.format(1)})
    assert duel("match", "./b", "./idle.py")["wins"] == 2


@pytest.mark.bots_in_process
def test_a_revision_does_not_get_todays_binary():
    need("make", "cc")
    lay_out_built(1, **{".gitignore": "tool\nweights"})
    commit()
    lay_out({"b/tool.c": PRINTS.format(0)})
    subprocess.run(["make", "-C", "b"], check=True)
    assert duel("match", "./b", "git:HEAD")["losses"] == 2


def test_the_sources_of_a_build_are_those_of_a_clean_checkout_and_its_data():
    files = ["main.c", "made.c", "book.bin", "node_modules/x.js", "target/CACHEDIR.TAG", "target/x"]
    lay_out(dict.fromkeys(files, ""), "b")
    lay_out({"b/bot.toml": "build = 'make'\nrun = './bot'\ndata = ['*.bin']"})
    lay_out({".gitignore": "made.c\n*.bin\nnode_modules\ntarget"})
    Path("b/tracked").write_bytes(b"\x7fELF")
    commit()
    for name, start in {"bot": b"\x7fELF", "A.class": b"\xca\xfe\xba\xbe", "new.c": b""}.items():
        Path("b", name).write_bytes(start)
    kept = "book.bin", "bot.toml", "main.c", "new.c", "node_modules/x.js", "tracked"
    assert at_path("./b").source.files == kept
