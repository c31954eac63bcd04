// What Client tells Bot, and what it gets back.

import java.util.List;

record Square(int x, int y) {}

record UnitClass(int hp, int attack, int defense, int range, int area, int speed, int move) {}

/** {@code hp} is 0 once knocked out. If fog has it {@code hidden}, its square is the last seen. */
record Unit(boolean enemy, boolean hidden, UnitClass kind, int hp, long bar, Square square) {
    int distanceTo(Square other) {
        return Math.abs(square.x() - other.x()) + Math.abs(square.y() - other.y());
    }
}

/** {@code moves} and {@code attacks} are the legal ones. Draw all chance from the game's seed. */
record Turn(
        long seed, List<Unit> units, int active, boolean moved, boolean attacked,
        List<Square> moves, List<Square> attacks) {}

record Action(String type, Square square) {
    static final Action END = new Action("end", null);

    static Action move(Square to) {
        return new Action("move", to);
    }

    static Action attack(Square at) {
        return new Action("attack", at);
    }
}
