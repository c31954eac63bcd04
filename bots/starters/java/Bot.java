import static java.util.Comparator.comparingInt;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** How mybot plays. Client does the talking, and makes a new Bot for each game. */
final class Bot {
    /** Those of the protocol that the bot supports. */
    static final List<String> FEATURES = List.of("legal", "terrain", "abilities", "fog");

    /** Edit this. If the actions leave the turn unfinished, it is called again. */
    List<Action> act(Turn turn) {
        State state = turn.state();
        Unit me = state.actor();
        int range = me.kind().range();
        var enemies = Arrays.stream(state.units).filter(unit -> unit.fights(me)).toList();

        // Hit the weakest enemy in range.
        var near = enemies.stream()
                .filter(e -> !e.hidden() && turn.attacks().contains(e.square()))
                .toList();
        if (!state.attacked && !near.isEmpty()) {
            Unit prey = Collections.min(near, comparingInt(Unit::hp));
            return List.of(Action.attack(prey.square()), Action.END);
        }

        // Or go to where the nearest enemy is just in range.
        if (!turn.moves().isEmpty()) {
            Unit prey = Collections.min(enemies, comparingInt(e -> me.distanceTo(e.square())));
            Square square = Collections.min(
                    turn.moves(), comparingInt(to -> Math.abs(prey.distanceTo(to) - range)));
            return List.of(Action.move(square));
        }

        return List.of(Action.END);
    }

    /** A square for each of {@code count} units, where the setup leaves that to the bot. */
    List<Square> place(List<Square> offered, int count) {
        return offered.subList(0, count);
    }
}
