// What Client tells Bot, and what it gets back. The forward model is in State.java.

import java.util.List;

record Square(int x, int y) {}

record Span(int low, int high) {}

record Rules(
        int width, int height, int barFull, int attackJitter, int inactiveLimit, int turnLimit,
        List<Span> refill) {}

record UnitClass(
        int hp, int attack, int defense, int range, int area, int speed, int move, int luck) {}

/** DRAW is only for a winner. */
enum Side { LEFT, RIGHT, DRAW }

record Outcome(Side winner, String reason) {}

/** {@code hp} is 0 once knocked out. If fog has it {@code hidden}, its square is the last seen. */
record Unit(Side side, boolean hidden, UnitClass kind, int hp, long bar, Square square) {
    int distanceTo(Square other) {
        return Math.abs(square.x() - other.x()) + Math.abs(square.y() - other.y());
    }

    boolean fights(Unit other) {
        return hp > 0 && side != other.side;
    }

    Unit with(int hp, long bar, Square square) {
        return new Unit(side, hidden, kind, hp, bar, square);
    }
}

/** {@code moves} and {@code attacks} are the legal ones. Draw all chance from the game's seed. */
record Turn(long seed, State state, List<Square> moves, List<Square> attacks) {}

record Action(String type, Square square) {
    static final Action END = new Action("end", null);

    static Action move(Square to) {
        return new Action("move", to);
    }

    static Action attack(Square at) {
        return new Action("attack", at);
    }
}

interface Dice {
    /** An integer from {@code low} to {@code high}, both included. */
    int roll(int low, int high);

    static Dice seeded(long seed) {
        int[] state = {(int) seed};
        return (low, high) -> {
            int z = state[0] += 0x9E3779B9;
            z = (z ^ z >>> 16) * 0x85EBCA6B;
            z = (z ^ z >>> 13) * 0xC2B2AE35;
            return low + Integer.remainderUnsigned(z ^ z >>> 16, high - low + 1);
        };
    }
}
