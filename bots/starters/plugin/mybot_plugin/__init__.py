"""Describes the bots of this package. Each `target` is imported in a process of its own."""

from arena.sdk import BotSpec, hookimpl


@hookimpl
def arena_bots() -> list[BotSpec]:
    return [BotSpec(name="mybot", version="0.1", target="mybot_plugin.bot:Player")]
