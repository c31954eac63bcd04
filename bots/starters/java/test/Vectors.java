import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.msgpack.core.MessagePack;
import org.msgpack.value.Value;

/** Holds State to the rule vectors: {@code sh build.sh test}. */
final class Vectors {
    public static void main(String[] args) throws IOException {
        byte[] bytes = Files.readAllBytes(Path.of("vectors.msgpack"));
        var cases = MessagePack.newDefaultUnpacker(bytes).unpackValue().asArrayValue().list();
        int passed = 0;
        for (Value one : cases) {
            String wrong = mistake(one);
            if (wrong != null) System.out.println(Client.text(one, "name") + ": wrong " + wrong);
            else passed++;
        }
        System.out.println(passed + " of " + cases.size() + " vectors pass");
        System.exit(passed == cases.size() ? 0 : 1);
    }

    /** What the model gets wrong, or null. */
    private static String mistake(Value one) {
        Value rules = Client.get(one, "rules"), asked = Client.get(one, "action");
        State state = Client.state(rules, Client.get(one, "state"));
        String type = Client.text(asked, "type");
        Action action = type.equals("end") ? Action.END : new Action(type, Client.square(asked));
        boolean legal = Client.flag(one, "legal");
        if (state.isLegal(action) != legal) return "legal";
        if (action != Action.END && state.legalActions(type).contains(action) != legal) {
            return "legal actions";
        }
        if (!legal) return null;

        var rolls = Client.list(one, "rolls").iterator();
        boolean[] rollsFit = {true};
        state.apply(action, (low, high) -> {
            int roll = rolls.hasNext() ? rolls.next().asIntegerValue().asInt() : low - 1;
            rollsFit[0] &= low <= roll && roll <= high;
            return roll;
        });
        if (!rollsFit[0] || rolls.hasNext()) return "rolls";
        if (!facts(state).equals(facts(Client.state(rules, Client.get(one, "after"))))) {
            return "after";
        }
        Value end = Client.get(one, "outcome");
        Outcome outcome = end.isNilValue()
                ? null
                : new Outcome(Client.side(end, "winner"), Client.text(end, "reason"));
        return Objects.equals(state.outcome, outcome) ? null : "outcome";
    }

    private static List<?> facts(State s) {
        return List.of(
                Arrays.asList(s.units), s.tick, s.turn, s.inactiveTurns, s.active, s.moved,
                s.attacked);
    }
}
