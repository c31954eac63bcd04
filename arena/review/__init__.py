"""Why a game was lost: a judge's verdict on each turn. See docs/review.md."""
