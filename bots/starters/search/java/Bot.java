import java.util.ArrayList;
import java.util.List;

/** How mybot plays: flat Monte Carlo on State. Client makes a new Bot for each game. */
final class Bot {
    /** No terrain, abilities or fog, as the model has none. */
    static final List<String> FEATURES = List.of("legal");

    private static final int WORK = 2400; // playouts × units for a decision
    private static final int MAX_PLAYOUTS = 12; // for one candidate
    private static final int HORIZON = 8; // turns in a playout
    private static final int WIDTH = 24; // moves, or attacks, tried from one state

    private record Candidate(Action first, Action second) {}

    /** Edit this. It gives the best turn's first action, and is called again for the second. */
    List<Action> act(Turn turn) {
        State state = turn.state();

        // Far from every enemy, playouts end before the fight and tell nothing.
        UnitClass kind = state.actor().kind();
        int away = state.actor().distanceTo(choosePrey(state).square());
        if (away > 4 * kind.move() + kind.range() + kind.area()) return List.of(greedy(state));

        List<Candidate> candidates = listCandidates(state);
        int playouts = Math.min(1 + WORK / (candidates.size() * state.units.length), MAX_PLAYOUTS);
        Action best = null;
        double highest = Double.NEGATIVE_INFINITY;
        for (Candidate candidate : candidates) {
            // Every candidate meets the same dice, so that few playouts tell them apart.
            double total = 0;
            for (int n = 0; n < playouts; n++) {
                total += playout(state, candidate, turn.seed() + state.turn * MAX_PLAYOUTS + n);
            }
            if (total > highest) {
                best = candidate.first();
                highest = total;
            }
        }
        return List.of(best);
    }

    /** A square for each of {@code count} units, where the setup leaves that to the bot. */
    List<Square> place(List<Square> offered, int count) {
        return offered.subList(0, count);
    }

    /** The ways to play the rest of the turn. */
    private static List<Candidate> listCandidates(State state) {
        var candidates = new ArrayList<Candidate>();
        for (Action first : listOptions(state)) {
            State next = state.copy();
            next.apply(first, Dice.seeded(0));
            var seconds = next.turn == state.turn ? listOptions(next) : List.of(Action.END);
            for (Action second : seconds) candidates.add(new Candidate(first, second));
        }
        return candidates;
    }

    /** The legal actions. Where there are very many, an even spread of them. */
    private static List<Action> listOptions(State state) {
        var options = new ArrayList<Action>();
        for (String type : List.of("attack", "move")) {
            List<Action> all = state.legalActions(type);
            int kept = Math.min(all.size(), WIDTH);
            for (int i = 0; i < kept; i++) options.add(all.get(i * all.size() / kept));
        }
        options.add(Action.END);
        return options;
    }

    private static double playout(State start, Candidate candidate, long seed) {
        State state = start.copy();
        Dice dice = Dice.seeded(seed);
        state.apply(candidate.first(), dice);
        // With other dice, the square of a unit that was to be knocked out may not be free.
        if (state.turn == start.turn && state.isLegal(candidate.second())) {
            state.apply(candidate.second(), dice);
        }
        while (state.outcome == null && state.turn <= start.turn + HORIZON) {
            state.apply(greedy(state), dice);
        }
        return value(state, start.actor().side());
    }

    /** How both sides play in a playout: go to where the prey is just in range, and hit it. */
    private static Action greedy(State state) {
        if (state.attacked) return Action.END;
        Unit me = state.actor();
        Square from = me.square(), prey = choosePrey(state).square();
        int miss = me.distanceTo(prey) - me.kind().range();
        if (miss <= 0) return Action.attack(prey);
        // The first free square on a shortest way: quicker than a list of all moves.
        int dx = prey.x() - from.x(), dy = prey.y() - from.y();
        for (int steps = state.moved ? 0 : Math.min(me.kind().move(), miss); steps > 0; steps--) {
            for (int x = Math.min(Math.abs(dx), steps); x >= 0 && steps - x <= Math.abs(dy); x--) {
                Action move = Action.move(new Square(
                        from.x() + Integer.signum(dx) * x,
                        from.y() + Integer.signum(dy) * (steps - x)));
                if (state.isLegal(move)) return move;
            }
        }
        return Action.END;
    }

    /** Of the enemies that the actor can reach, the most dangerous for its life, or the nearest. */
    private static Unit choosePrey(State state) {
        Unit me = state.actor(), prey = null;
        int reach = me.kind().range() + (state.moved ? 0 : me.kind().move());
        double highest = Double.NEGATIVE_INFINITY;
        for (Unit unit : state.units) {
            if (!unit.fights(me)) continue;
            int away = me.distanceTo(unit.square());
            double worth = away <= reach ? rate(unit) / life(unit) : -away;
            if (worth > highest) {
                prey = unit;
                highest = worth;
            }
        }
        return prey;
    }

    /**
     * From -1 to 1, by Lanchester's square law: a side's strength is its damage rate × its life,
     * given that it loses its most dangerous units first. A part-full bar is part of a hit.
     */
    private static double value(State state, Side side) {
        if (state.outcome != null) {
            Side winner = state.outcome.winner();
            return winner == Side.DRAW ? 0 : winner == side ? 1 : -1;
        }
        double[] strength = {0, 0}, rates = {0, 0}, due = {0, 0};
        for (int id = 0; id < state.units.length; id++) {
            Unit unit = state.units[id];
            if (unit.hp() == 0) continue;
            int team = unit.side() == side ? 0 : 1;
            for (int otherId = 0; otherId <= id; otherId++) {
                Unit other = state.units[otherId];
                if (other.hp() == 0 || other.side() != unit.side()) continue;
                strength[team] += Math.min(rate(unit) * life(other), rate(other) * life(unit));
            }
            rates[team] += rate(unit);
            due[team] += (double) unit.bar() / state.rules.barFull() * unit.kind().attack();
        }
        double ratio = (strength[0] + due[0] * rates[1]) / (strength[1] + due[1] * rates[0]);
        return (ratio - 1) / (ratio + 1);
    }

    private static double rate(Unit unit) {
        return (unit.kind().attack() + 1.0) * unit.kind().speed();
    }

    /** The attack needed to knock it out. The last hit is partly wasted: that adds some HP. */
    private static double life(Unit unit) {
        double hp = unit.hp() + unit.kind().hp() / 25.0;
        return hp * 10000 / State.damage(10000, unit.kind().defense());
    }
}
