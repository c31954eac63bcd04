"""Settles whom a gate's candidate is compared with, and on what."""

from dataclasses import dataclass, field

from arena.catalog.finder import Finder
from arena.catalog.names import parse_name, with_options
from arena.catalog.programs import Program
from arena.competitions.gate.settings import GatePlan, GateSettings
from arena.competitions.gate.suites import choose_suite
from arena.errors import Invalid
from arena.observer import Observer
from arena.releases.file import RELEASE_FILE, read_records
from arena.releases.known import (
    KnownRelease,
    known_releases,
    release_folder,
    release_name,
    releases_of,
)
from arena.releases.rebuild import playable
from arena.releases.stronger import last_stronger
from arena.releases.versions import version_order
from arena.runs.sameness import differs, require_same_settings
from arena.store.database import Store
from arena.store.runs import Run
from arena.text import composed

_FIRST_RIVAL = "random"


def releases_below(store: Store, bot: Program, version: str | None) -> list[KnownRelease]:
    """Return the releases in use below `version`, or all with None. The last is the baseline."""
    releases = releases_of(store, bot)
    texts = [release.record.text for release in releases]
    if version is not None:
        order = version_order([*(release.record.version for release in releases), version])
        releases = releases[: order.index(len(releases))]
    elif (own := composed(bot.name or "")) in texts:  # the candidate is a release itself
        releases = releases[: texts.index(own)]
    return [release for release in releases if not release.record.withdrawn]


@dataclass
class Baselines:
    """Works out a gate's settings from the flags and the candidate's releases."""

    store: Store
    finder: Finder
    bot: Program
    version: str | None  # that the candidate would be released as
    observer: Observer
    names: dict[str, str] = field(default_factory=dict)  # of the bots that play by their hashes

    def for_new_gate(self, asked: GateSettings) -> GatePlan:
        """Return the plan of a gate that is not stored yet."""
        settings = GatePlan.model_validate(asked.typed)
        below = releases_below(self.store, self.bot, self.version)
        highest = below[-1] if below else None
        if settings.baseline:
            baseline: str | None = self.named(settings.baseline)
            gated = self._release_named(settings.baseline) or highest
        else:
            baseline, gated = self._default(highest, settings), highest
        record, folder = (gated.record, gated.folder) if gated else (None, release_folder(self.bot))
        suite = choose_suite(asked, record, folder, self.observer)
        first = settings.policy == "ratchet" and not baseline
        must_beat = _FIRST_RIVAL if first else None
        settings = settings.changed(baseline=baseline, must_beat=must_beat, **suite)
        # Whoever names a baseline for `regress` asks about that bot alone.
        asks_only = self.version is None and asked.baseline
        return self._with_earlier(settings, [] if asks_only else below)

    def for_stored_gate(self, run: Run, asked: GateSettings) -> GatePlan:
        """Return the plan with which a stored gate goes on. Raises `Invalid` if it cannot."""
        settings = GatePlan.model_validate(asked.typed)
        if named := asked.baseline:
            settings = settings.changed(baseline=self.named(named))
        require_same_settings(self.store, run, settings)
        settings = settings.over(run.settings)
        if settings.policy == "ratchet" and not (settings.baseline or settings.must_beat):
            if _FIRST_RIVAL not in settings.opponents:
                raise differs(run, f"a first version must beat {_FIRST_RIVAL}, which it lacks")
            settings = settings.changed(must_beat=_FIRST_RIVAL)
        if self.version is not None:
            # A pass from before the last release, or against another bot, must not release it.
            below = releases_below(self.store, self.bot, self.version)
            highest = self._playable(below[-1]) if below else None
            if not named and highest not in (None, settings.baseline):
                was = settings.baseline or "none"
                raise differs(run, f"the baseline of this release is {highest}, but its was {was}")
            wanted = self._with_earlier(settings, below).earlier_releases
            missed = set(wanted) - set(settings.earlier_releases)
            if missed and "last_stronger" in run.settings:
                raise differs(run, f"a release must also meet {', '.join(sorted(missed))}")
        return settings

    def named(self, text: str) -> str:
        """Return what plays for this value of `--baseline`."""
        if text.startswith("git:"):
            revision = parse_name(text.removeprefix("git:"))
            own = parse_name(self.bot.text).target.partition("@git:")[0]
            old = self.finder.find(f"{own}@git:{revision.target}")
            frozen = with_options(self.finder.freeze(old, release_name(self.bot)), revision.options)
            self.names.setdefault(frozen, f"git:{revision.target}")
            return frozen
        if not (release := self._release_named(text)):
            return text
        if release.record.withdrawn:
            self.observer.warn(f"the baseline {release.record.text} has been withdrawn")
        found = parse_name(self._playable(release))
        if found.target == release.record.text:
            return text
        frozen = with_options(found.target, found.options | parse_name(text).options)
        self.names[frozen] = release.record.text
        return frozen

    def _release_named(self, text: str) -> KnownRelease | None:
        target = composed(parse_name(text).target)
        if "@" not in target:
            return None
        known = releases_of(self.store, self.bot) + known_releases(
            self.store, [release_folder(self.bot)]
        )
        return next((release for release in known if release.record.text == target), None)

    def _default(self, highest: KnownRelease | None, settings: GateSettings) -> str | None:
        name, folder = release_name(self.bot), release_folder(self.bot)
        if highest:
            if not highest.in_file:
                self.observer.note(
                    f"{highest.record.text} is not in {RELEASE_FILE}, so a clone does not know it."
                )
            return self._playable(highest)
        own = releases_of(self.store, self.bot)
        if settings.policy == "keep":
            below = f" below {self.version}" if own and self.version else ""
            raise Invalid(
                f"the policy keep needs a baseline, and {self.bot.name or self.bot.text} has no "
                f"release in use{below}. Name one, as in --baseline git:HEAD"
            )
        if self.version and any(not release.record.withdrawn for release in own):
            self.observer.warn(f"{self.version} is below every release of {name} that is in use")
        elif not own and (
            others := ", ".join(sorted({record.name for record in read_records(folder)}))
        ):
            self.observer.warn(
                f"{folder / RELEASE_FILE} has releases of {others}, but none of {name}. "
                "If the bot was renamed, name its last release as --baseline."
            )
        return None

    def _with_earlier(self, settings: GatePlan, below: list[KnownRelease]) -> GatePlan:
        settings = settings.changed(last_stronger=None, last_stronger_against={})
        if not below or settings.policy not in ("keep", "ratchet"):
            return settings
        records = [release.record for release in below]
        chosen = {bot: last_stronger(records, bot) for bot in [None, *settings.opponents]}
        texts = {
            release.record.text: self._playable(release)
            for release in below
            if release.record in chosen.values()
        }
        overall = texts[chosen[None].text]
        against = {bot: texts[chosen[bot].text] for bot in settings.opponents}
        return settings.changed(
            last_stronger=None if overall == settings.baseline else overall,
            last_stronger_against={
                bot: text for bot, text in against.items() if text != settings.baseline
            },
        )

    def _playable(self, release: KnownRelease) -> str:
        text = playable(self.store, release, self.bot, self.observer)
        if text != release.record.text:
            self.names[text] = release.record.text
        return text
