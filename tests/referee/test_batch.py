"""`--batch` changes how fast games are played, and nothing else.

The tests that ask for `no_processes` are about what a worker decides, and not about the wire.
"""

import json
import sys
from math import ceil
from pathlib import Path

import pytest

from arena.execution.schedule import chunk_size
from arena.game.dice import bot_seed, derive_seed
from arena.referee.trace import write_trace
from harness import arena, arena_json, executor, raw_bot, short_games, write, write_bot
from local_executor import LocalClient, LocalExecutor

TRACED = ("--games", 16, "--batch", 4, "--jobs", 1, "--seed", 1, "--trace", "t.jsonl")


class BatchingClient(LocalClient):
    """A bot in the test's process that also takes batches, and traces its requests."""

    def notify(self, text):
        print(text, file=sys.stderr)

    def greet(self):
        hello = super().greet()
        self._session.answer_as_guest = self._session.answer  # which also takes a batch
        return hello

    def ask(self, payload, limit_ms):
        if self.launch.trace:
            write_trace(self.launch.trace, {"bot": self.launch.text, "way": "to"}, payload)
        return super().ask(payload, limit_ms)

    def post(self, batch):
        numbered = [message | {"id": n} for n, message in enumerate(batch["messages"], 2)]
        self._posted = batch | {"messages": numbered}

    def collect(self, limit_ms, _meanwhile):
        return self.ask(self._posted, limit_ms)


class BatchingExecutor(LocalExecutor):
    def play(self, chunks):
        for chunk in filter(None, map(list, chunks)):
            yield from zip(chunk, self._worker.play(chunk), strict=True)


@pytest.fixture
def no_processes(monkeypatch):
    monkeypatch.setattr("local_executor.LocalClient", BatchingClient)
    monkeypatch.setattr(executor, "start", BatchingExecutor)


def both_ways(*command, jobs=1, faulty=False):
    command = (*command, "--jobs", jobs)
    singly = arena_json(*command, "--seed", 1)
    done = arena(*command, "--seed", 1, "--batch", 8, "--trace", "t.jsonl", "--json")
    assert ("failed in a batch" in done.stderr) == faulty
    batched = json.loads(done.stdout)
    assert batched["digest"] == singly["digest"]
    lines = map(json.loads, Path("t.jsonl").read_text().splitlines())
    sizes = [len(one["message"].get("messages", ())) for one in lines if "message" in one]
    return singly, batched, max(sizes)


def test_a_league_plays_the_same_games_with_placement(no_processes):
    bot = write_bot("b.py", "return [Move(*self.rng.choice(state.legal_moves())), End()]")
    *_, largest = both_ways("league", bot, "ninja", "random", "--games", 4, "--setups", "placement")
    assert 1 < largest <= 8


def test_two_workers_play_the_same_games():
    *_, largest = both_ways("match", "ninja", "random", "--games", 36, *short_games(4), jobs=2)
    assert 1 < largest <= 8


def test_shared_chance_in_a_helper_module_changes_nothing():
    helper = """
        import random, numpy.random
        def pick(n): return int((random.random() + numpy.random.random()) % 1 * n)
    """
    write("helper.py", helper)
    act = "moves = state.legal_moves(); return [Move(*moves[pick(len(moves))]), End()]"
    bot = write_bot("b.py", act, top="from helper import pick")
    *_, largest = both_ways("match", bot, "random", "--games", 12, *short_games())
    assert largest > 1
    assert {way for way, message in sent(bot) if message["game"] > 1} == {"batched"}


def test_a_bot_whose_batches_differ_plays_singly_and_the_check_notices(no_processes):
    source = Path(write_bot("b.py")).read_text() + (
        "    @classmethod\n"
        "    def act_batch(cls, turns):\n"
        "        return [[Move(*state.legal_moves()[0]), End()] for _, state in turns]\n"
    )
    bot = write("b.py", source)
    both_ways("match", bot, "random", "--games", 12, *short_games())
    [check] = [one for one in arena_json("check", bot)["checks"] if one["name"] == "batch"]
    assert check["warning"]


def test_a_bot_that_plays_otherwise_after_spoiling_a_batch_gets_no_more_batches(no_processes):
    seed = bot_seed(derive_seed(1, "game", 2), "left")  # of game 4
    act = f"""
        if self.seed == {seed} and state.turn > 8 and not os.path.exists("again"):
            open("again", "w").close(); 1 / 0
        return [Move(*state.legal_moves()[os.path.exists("again")]), End()]
    """
    bot = write_bot("b.py", act)
    assert "plays singly" in arena("match", bot, "random", *TRACED, *short_games(30)).stderr
    assert max(message["game"] for way, message in sent(bot) if way == "batched") < 10


def test_a_bot_without_the_feature_still_plays():
    *_, largest = both_ways("league", raw_bot(), "ninja", "random", "--games", 4, *short_games(4))
    assert largest > 1


def test_a_sequential_test_stops_at_the_same_pair(no_processes):
    both_ways("match", "offensive", "random", "--sprt", 0, 200)


@pytest.mark.parametrize("misdeed", ["1 / 0", "os._exit(1)", "Move(99, 0)"])
def test_after_a_fault_the_blame_is_exact(misdeed, request):
    if "exit" not in misdeed:
        request.getfixturevalue("no_processes")
    bot = write_bot("b.py", f"return {misdeed} if self.seed % 2 == 0 else End()")
    singly, batched, _ = both_ways(
        "match", bot, "random", "--games", 4, *short_games(), faulty=True
    )
    assert 0 < len(singly["forfeits"]) < 4
    assert [(one["bot"], one["turn"], one["detail"]) for one in batched["forfeits"]] == [
        (one["bot"], one["turn"], one["detail"]) for one in singly["forfeits"]
    ]


def test_a_bot_that_cannot_answer_a_batch_loses_nothing():
    bot = raw_bot("hello", "answer['features'] = ['batch']")
    assert arena_json("match", bot, bot, *TRACED, *short_games(2))["forfeits"] == []
    assert {way for way, _ in sent(bot)} == {"batched", "singly"}


def test_the_user_hears_why_a_bot_plays_singly():
    broken = write_bot("b.py", "return End()")
    write(broken, Path(broken).read_text() + "    def act_batch(turns): ...\n")
    flags = ("--games", 8, "--batch", 2, "--jobs", 1, *short_games(4))
    said = arena("league", "random", broken, raw_bot(), *flags).stderr
    [failure] = [line for line in said.splitlines() if "failed in a batch" in line]
    assert failure.startswith("b: ")
    assert "TypeError" in failure
    assert said.count("lacks the feature `batch`") == 1


def test_a_bot_can_see_the_whole_batch(no_processes):
    source = """
        from arena.sdk import *
        class Mine(Bot):
            def act(self, state):
                return self.act_batch([(self, state)])[0]
            @classmethod
            def act_batch(cls, turns):
                print(len({bot.seed for bot, _ in turns}), file=open("sizes", "a"))
                return [[Move(*state.legal_moves()[0]), End()] for _, state in turns]
    """
    both_ways("match", write("b.py", source), "random", "--games", 8, *short_games())
    assert max(map(int, Path("sizes").read_text().split())) > 2


def test_a_fault_costs_only_the_games_under_way_and_batches_go_on_after_it(no_processes):
    seed = bot_seed(derive_seed(1, "game", 3), "left")  # of game 6
    bot = write_bot("b.py", f"return 1 / 0 if self.seed == {seed} else End()")
    summary = arena_json("match", bot, "random", *TRACED)
    assert len(summary["forfeits"]) == 1
    ways = {way: set() for way in ("batched", "singly")}
    for way, message in sent(bot):
        ways[way].add(message["game"])
    assert 6 in ways["singly"]
    assert len(ways["singly"] - {0, 1}) <= 4  # the first pair is played both ways
    assert ways["batched"] == set(range(16))


def sent(bot):
    for line in map(json.loads, Path("t.jsonl").read_text().splitlines()):
        if (line["bot"], line["way"]) == (bot, "to") and line["message"]["type"] != "quit":
            way = "batched" if "messages" in line["message"] else "singly"
            yield from ((way, one) for one in line["message"].get("messages", [line["message"]]))


@pytest.mark.parametrize("jobs", [1, 2, 7])
def test_chunks_fill_a_batch_and_leave_no_job_a_whole_chunk_more(jobs):
    for pairs in range(1, 3000, 13):
        size = chunk_size(pairs, jobs, 32)
        assert 16 <= size <= 64
        assert size == 16 or ceil(ceil(pairs / size) / jobs) * size < pairs / jobs + size


@pytest.mark.alone
def test_a_bot_is_not_charged_for_the_wait_on_its_opponent():
    slow = write_bot("slow.py", "time.sleep(0.4); return End()")
    flags = ("--games", 2, "--batch", 2, "--seed", 1, "--turn-ms", 0, *short_games(2))
    _, quick = arena_json("match", slow, write_bot("quick.py"), *flags)["conduct"]
    assert quick["worst_ms"] < 200
