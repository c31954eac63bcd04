import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import org.msgpack.core.MessagePack;
import org.msgpack.core.MessagePacker;
import org.msgpack.value.Value;
import org.msgpack.value.ValueFactory;
import org.zeromq.ZMQ;

/** The protocol: say hello, then answer each message until {@code quit}. */
public final class Client {
    private Value game; // the latest start
    private Bot bot;

    public static void main(String[] args) throws IOException {
        String endpoint = System.getenv("ARENA_ENDPOINT"), token = System.getenv("ARENA_TOKEN");
        if (endpoint == null || token == null || !endpoint.startsWith("tcp://")) {
            System.err.println("This bot needs ARENA_TOKEN, and a tcp:// ARENA_ENDPOINT");
            System.exit(2);
        }
        // ZeroMQ's threads would keep a broken bot alive until its time ran out.
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
            error.printStackTrace();
            System.exit(1);
        });
        ZMQ.Socket socket = ZMQ.context(1).socket(ZMQ.REQ);
        socket.connect(endpoint);
        Client client = new Client();
        Map<String, ?> answer = Map.of(
                "type", "hello", "protocol", 1, "token", token, "name", "mybot",
                "features", Bot.FEATURES);
        while (answer != null) {
            var packer = MessagePack.newDefaultBufferPacker();
            pack(packer, answer);
            socket.send(packer.toByteArray(), 0);
            answer = client.answer(MessagePack.newDefaultUnpacker(socket.recv(0)).unpackValue());
        }
        System.exit(0);
    }

    /** Null for quit. */
    private Map<String, ?> answer(Value message) {
        Value id = get(message, "id");
        return switch (text(message, "type")) {
            case "start" -> {
                game = message;
                bot = new Bot();
                yield Map.of("type", "ready", "id", id);
            }
            case "place" -> {
                int count = list(get(game, "lineups"), text(game, "side")).size();
                var squares = bot.place(squares(message, "squares"), count);
                yield Map.of("type", "placement", "id", id, "squares", squares);
            }
            case "turn" -> Map.of("type", "act", "id", id, "actions", bot.act(turn(message)));
            case "quit" -> null;
            default -> Map.of("type", "ready", "id", id);
        };
    }

    private Turn turn(Value message) {
        Value legal = get(message, "legal");
        return new Turn(
                get(game, "seed").asIntegerValue().asLong(),
                state(get(game, "rules"), get(message, "state")),
                squares(legal, "moves"),
                squares(legal, "attacks"));
    }

    static State state(Value rules, Value value) {
        State state = new State();
        state.rules = new Rules(
                number(rules, "width"), number(rules, "height"), number(rules, "bar_full"),
                number(rules, "attack_jitter"), number(rules, "inactive_limit"),
                number(rules, "turn_limit"), pairs(rules, "refill", Span::new));
        state.units = list(value, "units").stream().map(u -> unit(rules, u)).toArray(Unit[]::new);
        state.tick = get(value, "tick").asIntegerValue().asLong();
        state.turn = number(value, "turn");
        state.inactiveTurns = number(value, "inactive_turns");
        state.active = number(value, "active");
        state.moved = flag(value, "moved");
        state.attacked = flag(value, "attacked");
        return state;
    }

    private static Unit unit(Value rules, Value unit) {
        Value kind = get(get(rules, "classes"), text(unit, "class"));
        return new Unit(
                side(unit, "side"),
                flag(unit, "hidden"),
                new UnitClass(
                        number(kind, "hp"), number(kind, "attack"), number(kind, "defense"),
                        number(kind, "range"), number(kind, "area"), number(kind, "speed"),
                        number(kind, "move"), number(kind, "luck")),
                number(unit, "hp"),
                get(unit, "bar").asIntegerValue().asLong(),
                square(unit));
    }

    static Side side(Value map, String key) {
        return Side.valueOf(text(map, key).toUpperCase(Locale.ROOT));
    }

    static Square square(Value map) {
        return new Square(number(map, "x"), number(map, "y"));
    }

    private static List<Square> squares(Value map, String key) {
        return pairs(map, key, Square::new);
    }

    private static <T> List<T> pairs(Value map, String key, BiFunction<Integer, Integer, T> make) {
        return list(map, key).stream()
                .map(Value::asArrayValue)
                .map(xy -> make.apply(
                        xy.get(0).asIntegerValue().asInt(), xy.get(1).asIntegerValue().asInt()))
                .toList();
    }

    static Value get(Value map, String key) {
        return map.asMapValue().map().get(ValueFactory.newString(key));
    }

    /** False if the key is absent. */
    static boolean flag(Value map, String key) {
        return ValueFactory.newBoolean(true).equals(get(map, key));
    }

    /** 0 if the key is absent. */
    private static int number(Value map, String key) {
        Value value = get(map, key);
        return value == null ? 0 : value.asIntegerValue().asInt();
    }

    static String text(Value map, String key) {
        return get(map, key).asStringValue().asString();
    }

    static List<Value> list(Value map, String key) {
        return get(map, key).asArrayValue().list();
    }

    private static void pack(MessagePacker out, Object item) throws IOException {
        if (item instanceof Map<?, ?> map) {
            out.packMapHeader(map.size());
            for (var entry : map.entrySet()) {
                pack(out, entry.getKey());
                pack(out, entry.getValue());
            }
        } else if (item instanceof List<?> list) {
            out.packArrayHeader(list.size());
            for (Object one : list) pack(out, one);
        } else if (item instanceof Action action) {
            Square at = action.square();
            pack(out, at == null
                    ? Map.of("type", action.type())
                    : Map.of("type", action.type(), "x", at.x(), "y", at.y()));
        } else if (item instanceof Square square) {
            pack(out, List.of(square.x(), square.y()));
        } else if (item instanceof Integer number) {
            out.packInt(number);
        } else if (item instanceof String string) {
            out.packString(string);
        } else {
            out.packValue((Value) item);
        }
    }
}
