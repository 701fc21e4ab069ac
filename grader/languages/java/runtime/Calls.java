import java.util.*;

/** Makes one call, and reports its value as model/literal.rs reads it. The calls are added at the end. */
class FairdiceCalls {
    interface Value { Object get() throws Throwable; }
    interface Action { void run() throws Throwable; }

    private static final int MAX_DEPTH = 40;
    private static java.util.function.Consumer<String[]> records;

    static void start(String[] secrets, java.util.function.Consumer<String[]> trailer) throws Exception {
        records = trailer;
        FairdiceCalls.class.getDeclaredMethod(secrets[0]).invoke(null);
    }

    static void report(Value call) throws Throwable {
        records.accept(new String[] {"value", literal(call.get(), 0)});
    }

    static void report(Action call) throws Throwable {
        call.run();
        records.accept(new String[] {"value", ""});
    }

    static String literal(Object value, int depth) {
        if (value == null || depth > MAX_DEPTH) return "null";
        if (value instanceof CharSequence) return quoted(value.toString(), '"');
        if (value instanceof Character) return quoted(value.toString(), '\'');
        StringJoiner items = new StringJoiner(", ");
        if (value.getClass().isArray()) {
            for (int at = 0; at < java.lang.reflect.Array.getLength(value); at++) items.add(literal(java.lang.reflect.Array.get(value, at), depth + 1));
        } else if (value instanceof java.util.Map) {
            for (java.util.Map.Entry<?, ?> entry : ((java.util.Map<?, ?>) value).entrySet()) items.add(literal(entry.getKey(), depth + 1) + ": " + literal(entry.getValue(), depth + 1));
            return "{" + items + "}";
        } else if (value instanceof java.util.Collection) {
            for (Object item : (java.util.Collection<?>) value) items.add(literal(item, depth + 1));
            if (value instanceof java.util.Set) return items.length() == 0 ? "Set.of()" : "{" + items + "}";
        } else {
            return value.toString().replaceAll("@[0-9a-f]+$", "");
        }
        return "[" + items + "]";
    }

    static String quoted(String text, char quote) {
        StringBuilder result = new StringBuilder().append(quote);
        for (char letter : text.toCharArray()) {
            if (letter == '\n') result.append("\\n");
            else if (letter < ' ') result.append(String.format("\\x%02x", (int) letter));
            else result.append(letter == quote || letter == '\\' ? "\\" : "").append(letter);
        }
        return result.append(quote).toString();
    }

}
