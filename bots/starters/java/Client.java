import java.io.IOException;
import java.util.List;
import java.util.Map;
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
                "features", List.of("legal", "terrain", "abilities", "fog"));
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
        Value state = get(message, "state"), legal = get(message, "legal");
        return new Turn(
                get(game, "seed").asIntegerValue().asLong(),
                list(state, "units").stream().map(this::unit).toList(),
                number(state, "active"),
                flag(state, "moved"),
                flag(state, "attacked"),
                squares(legal, "moves"),
                squares(legal, "attacks"));
    }

    private Unit unit(Value unit) {
        Value kind = get(get(get(game, "rules"), "classes"), text(unit, "class"));
        return new Unit(
                !text(unit, "side").equals(text(game, "side")),
                flag(unit, "hidden"),
                new UnitClass(
                        number(kind, "hp"), number(kind, "attack"), number(kind, "defense"),
                        number(kind, "range"), number(kind, "area"), number(kind, "speed"),
                        number(kind, "move")),
                number(unit, "hp"),
                get(unit, "bar").asIntegerValue().asLong(),
                new Square(number(unit, "x"), number(unit, "y")));
    }

    private static List<Square> squares(Value map, String key) {
        return list(map, key).stream()
                .map(Value::asArrayValue)
                .map(xy -> new Square(
                        xy.get(0).asIntegerValue().asInt(), xy.get(1).asIntegerValue().asInt()))
                .toList();
    }

    private static Value get(Value map, String key) {
        return map.asMapValue().map().get(ValueFactory.newString(key));
    }

    /** False if the key is absent. */
    private static boolean flag(Value map, String key) {
        return ValueFactory.newBoolean(true).equals(get(map, key));
    }

    private static int number(Value map, String key) {
        return get(map, key).asIntegerValue().asInt();
    }

    private static String text(Value map, String key) {
        return get(map, key).asStringValue().asString();
    }

    private static List<Value> list(Value map, String key) {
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
