"""Why a game was lost: a judge's verdict on each turn."""
