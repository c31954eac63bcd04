from pathlib import Path

from harness import arena, need, refused, write, write_bot

MATCH = ("match", "./mine", "random", "--games", 4)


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
