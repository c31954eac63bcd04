"""Against a real MLflow store in a scratch folder."""

import json
import os
import socket
import sys
from dataclasses import asdict
from pathlib import Path
from unittest import mock

import pytest

from arena.errors import SetupError
from arena.reports.markdown import markdown_summary
from arena.reports.tracking import check_mlflow, log_to_mlflow
from gate_summaries import gate_summary, opponent, typed
from harness import arena_json, refused, short_games, write

pytestmark = pytest.mark.bots_in_process


@pytest.fixture(autouse=True)
def own_environment():
    kept = {key: value for key, value in os.environ.items() if not key.startswith("MLFLOW_")}
    with mock.patch.dict(os.environ, kept, clear=True):
        yield


@pytest.fixture(scope="module")
def uri(tmp_path_factory):
    return f"sqlite:///{tmp_path_factory.mktemp('tracking')}/new folder/mlflow.db"


def client_of(uri):
    check_mlflow(uri)
    from mlflow import MlflowClient

    return MlflowClient(uri)


def logged(uri, summary):
    """The run's data, once its reports are seen to be whole."""
    client = client_of(uri)
    experiment = client.get_experiment_by_name("atb-arena").experiment_id
    (run,) = client.search_runs([experiment], f"tags.`arena.digest` = '{summary['digest']}'")
    folder = Path(client.download_artifacts(run.info.run_id, "", "."))
    assert json.loads((folder / "summary.json").read_text()) == summary
    assert (folder / "summary.md").read_text() == markdown_summary(typed(summary))
    assert (run.info.status, run.info.run_name) == ("FINISHED", summary["name"])
    assert run.data.params["seed"] == str(summary["seed"])
    return run.data


def test_a_match_is_logged(uri):
    summary = arena_json("match", "ninja", "random", "--games", 4, *short_games(), "--mlflow", uri)
    data = logged(uri, summary)
    assert (data.metrics["elo"], data.metrics["games"]) == (summary["elo"], 4)
    assert data.params["turn_ms"] == "2000"


def test_a_league_is_logged(uri):
    summary = arena_json(
        "league", "ninja", "offensive:retarget=0.5", "--games", 2, *short_games(), "--mlflow", uri
    )
    ratings = [one for key, one in logged(uri, summary).metrics.items() if key.endswith("/rating")]
    assert sorted(ratings) == sorted(row["rating"] for row in summary["standings"])


def test_a_failed_gate_is_logged(uri):
    flags = "--opponent", "ninja", "--setups", "smoke", "--policy", "strict", "--mlflow", uri
    summary = arena_json("regress", "random", *flags, status=1)
    data = logged(uri, summary)
    assert (data.tags["arena.verdict"], data.metrics["passed"]) == ("fail", 0)
    assert data.metrics["opponents/ninja/losses"] == summary["opponents"][0]["losses"]


def test_every_label_gets_metrics_of_its_own(uri):
    labels = ["a@1", "a#1", "a_1", "a_1-2", "..", ".", "../b", "/", "é😀", "x" * 999, "x" * 998]
    rows = [opponent(label) | {"wins": wins} for wins, label in enumerate(labels)]
    summary = json.loads(json.dumps(asdict(typed(gate_summary(opponents=rows)))))
    log_to_mlflow(uri, typed(summary), {"seed": None, "rules": Path("r" * 9000), "mlflow": uri})
    data = logged(uri, summary)
    wins = [one for key, one in data.metrics.items() if key.endswith("/wins")]
    assert sorted(wins) == list(range(len(labels)))
    assert "mlflow" not in data.params


def test_telemetry_is_off(uri):
    check_mlflow(uri)
    from mlflow.environment_variables import MLFLOW_DISABLE_TELEMETRY

    assert MLFLOW_DISABLE_TELEMETRY.get() is True


@pytest.mark.parametrize("bad", ["", "mlflow.db", "sqlight:///a", "sqlite:///.", "sqlite:///notes"])
def test_an_unusable_uri_says_what_to_give(bad):
    write("notes", "These are not a database.\n" * 20)
    with pytest.raises(SetupError, match=r"(?s)cannot be used.*sqlite:///mlflow\.db"):
        check_mlflow(bad)


def test_it_is_refused_before_any_game():
    assert "not a URI" in refused("match", "ninja", "random", "--mlflow", "nowhere")
    assert arena_json("runs")["runs"] == []


def test_a_missing_extra_says_how_to_install_it(monkeypatch, uri):
    monkeypatch.setitem(sys.modules, "mlflow", None)
    with pytest.raises(SetupError, match=r"pip install .*\[mlflow\]"):
        check_mlflow(uri)


def test_a_deleted_experiment_is_refused(uri):
    client = client_of(uri)
    client.delete_experiment(client.create_experiment("old"))
    os.environ["MLFLOW_EXPERIMENT_NAME"] = "old"
    with pytest.raises(SetupError, match="'old' is deleted"):
        check_mlflow(uri)


def test_a_server_that_is_down_loses_no_run_and_shows_no_password():
    os.environ |= {"MLFLOW_HTTP_REQUEST_MAX_RETRIES": "0", "no_proxy": "127.0.0.1"}
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(SetupError, match="is stored: arena show gate-1") as caught:
            log_to_mlflow(
                f"http://me:secret@127.0.0.1:{deaf.getsockname()[1]}", typed(gate_summary()), {}
            )
    assert "secret" not in str(caught.value)
