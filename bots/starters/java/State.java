import java.util.ArrayList;
import java.util.List;

/** The classic rules with any numbers, and critical hits. No terrain, abilities or fog. */
final class State implements Cloneable {
    Rules rules;
    Unit[] units;
    long tick;
    int turn, inactiveTurns, active;
    boolean moved, attacked;
    Outcome outcome; // null while the game goes on

    State copy() {
        try {
            State copy = (State) clone();
            copy.units = units.clone();
            return copy;
        } catch (CloneNotSupportedException impossible) {
            throw new AssertionError(impossible);
        }
    }

    /** The unit whose turn it is. */
    Unit actor() {
        return units[active];
    }

    /** Exact, rounded half up, and at least 1. */
    static int damage(int attack, int defense) {
        long top = defense < 0 ? 100 - 2 * defense : 100, bottom = 100 + Math.abs(defense);
        return (int) Math.max(1, (2 * top * attack + bottom) / (2 * bottom));
    }

    boolean isLegal(Action action) {
        if (outcome != null) return false;
        if (action.type().equals("end")) return true;
        Square at = action.square();
        if (at.x() < 0 || at.x() >= rules.width()) return false;
        if (at.y() < 0 || at.y() >= rules.height()) return false;
        if (action.type().equals("move")) {
            if (moved || actor().distanceTo(at) > actor().kind().move()) return false;
            for (Unit unit : units) if (unit.hp() > 0 && unit.distanceTo(at) == 0) return false;
            return true;
        }
        if (attacked || actor().distanceTo(at) > actor().kind().range()) return false;
        for (Unit unit : units) if (hits(at, unit)) return true;
        return false;
    }

    /** The legal actions of the type "move" or "attack", by column and then row. */
    List<Action> legalActions(String type) {
        Square from = actor().square();
        int reach = type.equals("move") ? actor().kind().move() : actor().kind().range();
        var found = new ArrayList<Action>();
        for (int x = 0; x < rules.width(); x++) {
            int spare = reach - Math.abs(x - from.x());
            int last = Math.min(from.y() + spare, rules.height() - 1);
            for (int y = Math.max(0, from.y() - spare); y <= last; y++) {
                var action = new Action(type, new Square(x, y));
                if (isLegal(action)) found.add(action);
            }
        }
        return found;
    }

    /** Takes a legal action. If that ends the turn, the next begins or the game is over. */
    void apply(Action action, Dice dice) {
        if (action.type().equals("move")) {
            units[active] = actor().with(actor().hp(), actor().bar(), action.square());
            moved = true;
        } else if (action.type().equals("attack")) {
            attack(action.square(), dice);
        }
        if (outcome == null && (action.type().equals("end") || moved && attacked)) endTurn(dice);
    }

    private boolean hits(Square aim, Unit unit) {
        return unit.fights(actor()) && unit.distanceTo(aim) <= actor().kind().area();
    }

    private void attack(Square aim, Dice dice) {
        UnitClass kind = actor().kind();
        boolean won = true;
        for (int id = 0; id < units.length; id++) {
            Unit unit = units[id];
            if (hits(aim, unit)) {
                int power = kind.attack() + dice.roll(-rules.attackJitter(), rules.attackJitter());
                int dealt = damage(power, unit.kind().defense());
                if (kind.luck() > 0 && dice.roll(0, 99) < kind.luck()) dealt *= 2;
                int hp = Math.max(0, unit.hp() - dealt);
                units[id] = unit.with(hp, hp > 0 ? unit.bar() : 0, unit.square());
            }
            won &= !units[id].fights(actor());
        }
        attacked = true;
        if (won) {
            turn++;
            inactiveTurns = 0;
            finish("annihilation");
        }
    }

    private void endTurn(Dice dice) {
        Span refill = rules.refill().get((moved ? 1 : 0) + (attacked ? 1 : 0));
        int bar = dice.roll(refill.low(), refill.high());
        units[active] = actor().with(actor().hp(), bar, actor().square());
        turn++;
        inactiveTurns = attacked ? 0 : inactiveTurns + 1;
        if (inactiveTurns >= rules.inactiveLimit()) finish("inactivity");
        else if (turn >= rules.turnLimit()) finish("turn_limit");
        else beginTurn();
    }

    /** The unit whose bar fills first acts; of two that fill together, the lower id. */
    private void beginTurn() {
        long lack = 0, speed = 0;
        for (int id = 0; id < units.length; id++) {
            long itsLack = rules.barFull() - units[id].bar(), itsSpeed = units[id].kind().speed();
            if (units[id].hp() > 0 && (speed == 0 || itsLack * speed < lack * itsSpeed)) {
                active = id;
                lack = itsLack;
                speed = itsSpeed;
            }
        }
        long ticks = lack > 0 ? (lack + speed - 1) / speed : 0;
        for (int id = 0; id < units.length; id++) {
            Unit unit = units[id];
            long bar = unit.bar() + ticks * unit.kind().speed();
            if (unit.hp() > 0) units[id] = unit.with(unit.hp(), bar, unit.square());
        }
        tick += ticks;
        moved = attacked = false;
    }

    /** More standing units win, and then more HP. */
    private void finish(String reason) {
        int standing = 0, hp = 0;
        for (Unit unit : units) {
            int sign = unit.side() == Side.LEFT ? 1 : -1;
            standing += unit.hp() > 0 ? sign : 0;
            hp += sign * unit.hp();
        }
        int lead = standing != 0 ? standing : hp;
        outcome = new Outcome(lead > 0 ? Side.LEFT : lead < 0 ? Side.RIGHT : Side.DRAW, reason);
    }
}
