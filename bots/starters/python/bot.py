"""How mybot plays. The SDK does the talking."""

from arena.sdk import Action, Attack, Bot, End, Move, State


class Player(Bot):
    def act(self, state: State) -> list[Action]:
        """Edit this. If the actions leave the turn unfinished, it is called again."""
        me = state.actor

        # Hit the weakest enemy in range.
        if not state.attacked and (near := state.enemies_in_range()):
            prey = min(near, key=lambda enemy: enemy.hp)
            return [Attack(*prey.square), End()]

        # Or go to where the nearest enemy is just in range.
        if moves := state.legal_moves():
            prey = min(state.enemies, key=lambda enemy: enemy.distance_to(me.square))
            square = min(moves, key=lambda to: abs(prey.distance_to(to) - me.kind.range))
            return [Move(*square)]

        return [End()]

    def place(self, squares: list[tuple[int, int]]) -> list[tuple[int, int]]:
        """A square for each unit, where the setup leaves that to the bot."""
        return squares[: len(self.lineups[self.side])]
