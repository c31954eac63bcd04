"""A run's rules and setups, kept whole so that it can go on after their files are gone."""

import hashlib
import json

from arena import codec
from arena.setups.suite import Scenario, Suite
from arena.store.database import Store
from arena.store.runs import Run


def keep_suite(store: Store, suite: Suite) -> int:
    """Store the suite, and return the number by which a run refers to it."""
    return store.intern(json.dumps({"name": suite.name, **_dump(suite)}))


def kept_suite(store: Store, run: Run) -> Suite:
    """Return the suite that the run plays."""
    (text,) = store.execute("SELECT text FROM texts WHERE id = ?", (run.suite,)).fetchone()
    kept = json.loads(text)
    scenarios = tuple(
        Scenario(codec.load_rules(rules or kept["rules"]), codec.load_setup(setup))
        for rules, setup in kept["scenarios"]
    )
    return Suite(kept["name"], codec.load_rules(kept["rules"]), scenarios)


def suite_hash(suite: Suite) -> str:
    """Return a hash of the rules and setups, whatever their files are called or look like."""
    return hashlib.sha256(json.dumps(_dump(suite), sort_keys=True).encode()).hexdigest()[:16]


def _dump(suite: Suite) -> codec.Map:
    scenarios = [
        [
            None if scenario.rules == suite.rules else codec.dump_rules(scenario.rules),
            codec.dump_setup(scenario.setup),
        ]
        for scenario in suite.scenarios
    ]
    return {"rules": codec.dump_rules(suite.rules), "scenarios": scenarios}
