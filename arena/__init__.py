"""ATB Arena. The public API is `arena.game`, `arena.sim`, `arena.sdk` and `arena.api`."""

__version__ = "0.4.0"
