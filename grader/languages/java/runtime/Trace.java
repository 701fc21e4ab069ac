/** What a traced source calls. See languages/trace/events.rs. A student's class may hide any name of java.lang. */
final class FairdiceTrace {
    private static final long MOST_STEPS = java.lang.Long.parseLong(java.lang.System.getenv("FAIRDICE_STEPS"));
    /** The status of a program that has used up its steps, which is that of an abort. */
    private static final int STOPPED = 134;
    private static final int MAX_ITEMS = 12;
    private static final int MAX_TEXT_LENGTH = 80;
    private static final int MAX_DEPTH = 2;
    private static final char SEPARATOR = 3;
    private static final java.io.PrintStream OUTPUT = java.lang.System.out;
    private static long steps;
    private static int calls;
    /** What the last condition gave. It is empty if the step under way is no condition. */
    private static java.lang.String outcome = "";

    static int enter() {
        return ++calls;
    }

    static boolean begin(int probe, int call) {
        if (++steps > MOST_STEPS) {
            send(new java.lang.StringBuilder("cut"));
            java.lang.Runtime.getRuntime().halt(STOPPED);
        }
        return send(new java.lang.StringBuilder("begin").append(SEPARATOR).append(probe).append(SEPARATOR).append(call));
    }

    static boolean test(boolean holds) {
        outcome = holds ? "true" : "false";
        return true;
    }

    static boolean end(int probe, int call, java.lang.Object... namesAndValues) {
        java.lang.StringBuilder event = new java.lang.StringBuilder("end");
        event.append(SEPARATOR).append(probe).append(SEPARATOR).append(call).append(SEPARATOR).append(outcome);
        outcome = "";
        for (int at = 0; at < namesAndValues.length; at += 2) {
            int start = event.length();
            event.append(SEPARATOR).append(namesAndValues[at]).append(SEPARATOR);
            boolean isShown;
            try {
                isShown = write(event, namesAndValues[at + 1], 0);
            } catch (java.lang.RuntimeException | java.lang.IllegalAccessException unreadable) {
                isShown = false;
            }
            if (!isShown) event.setLength(start);
        }
        return send(event);
    }

    private static boolean send(java.lang.StringBuilder event) {
        OUTPUT.print(event.insert(0, (char) 1).append((char) 2));
        OUTPUT.flush();
        return true;
    }

    /** Says whether the value is of a kind that is shown. No method of the student's is called. */
    private static boolean write(java.lang.StringBuilder text, java.lang.Object value, int depth)
            throws java.lang.IllegalAccessException {
        if (value == null) {
            text.append("null");
        } else if (value instanceof java.lang.Enum<?>) {
            text.append(((java.lang.Enum<?>) value).name());
        } else if (value.getClass().isArray()) {
            java.util.List<java.lang.Object> items = new java.util.ArrayList<>();
            int length = java.lang.Math.min(java.lang.reflect.Array.getLength(value), MAX_ITEMS + 1);
            for (int index = 0; index < length; index++) items.add(java.lang.reflect.Array.get(value, index));
            writeItems(text, items, "[]", depth);
        } else if (value.getClass().getClassLoader() == FairdiceTrace.class.getClassLoader()) {
            return writeFields(text, value, depth);
        } else if (value instanceof java.lang.Number || value instanceof java.lang.Boolean) {
            text.append(value);
        } else if (value instanceof java.lang.Character) {
            writeQuoted(text, value.toString(), '\'');
        } else if (value instanceof java.lang.String || value instanceof java.lang.StringBuilder) {
            writeQuoted(text, (java.lang.CharSequence) value, '"');
        } else if (value instanceof java.util.Collection<?>) {
            writeItems(text, (java.util.Collection<?>) value, "[]", depth);
        } else if (value instanceof java.util.Map<?, ?>) {
            writeItems(text, ((java.util.Map<?, ?>) value).entrySet(), "{}", depth);
        } else if (value instanceof java.util.Map.Entry<?, ?>) {
            write(text, ((java.util.Map.Entry<?, ?>) value).getKey(), depth);
            write(text.append('='), ((java.util.Map.Entry<?, ?>) value).getValue(), depth);
        } else {
            text.append('?');
            return false;
        }
        return true;
    }

    private static void writeItems(java.lang.StringBuilder text, java.lang.Iterable<?> items, java.lang.String brackets,
            int depth) throws java.lang.IllegalAccessException {
        text.append(brackets.charAt(0));
        int count = 0;
        for (java.lang.Object item : items) {
            if (count > 0) text.append(", ");
            if (count++ == MAX_ITEMS || depth >= MAX_DEPTH) {
                text.append('\u2026');
                break;
            }
            write(text, item, depth + 1);
        }
        text.append(brackets.charAt(1));
    }

    private static boolean writeFields(java.lang.StringBuilder text, java.lang.Object object, int depth)
            throws java.lang.IllegalAccessException {
        java.lang.Class<?> kind = object.getClass();
        // The name of a lambda's class holds an address.
        if (kind.isSynthetic() || kind.isAnonymousClass()) {
            text.append('?');
            return false;
        }
        text.append(kind.getSimpleName()).append('(');
        int count = 0;
        for (java.lang.reflect.Field field : kind.getDeclaredFields()) {
            if (field.isSynthetic() || java.lang.reflect.Modifier.isStatic(field.getModifiers())) continue;
            if (count > 0) text.append(", ");
            if (count++ == MAX_ITEMS || depth >= MAX_DEPTH) {
                text.append('\u2026');
                break;
            }
            field.setAccessible(true);
            write(text.append(field.getName()).append('='), field.get(object), depth + 1);
        }
        text.append(')');
        return true;
    }

    private static void writeQuoted(java.lang.StringBuilder text, java.lang.CharSequence characters, char quote) {
        text.append(quote);
        for (int at = 0; at < characters.length() && at < MAX_TEXT_LENGTH; at++) {
            char character = characters.charAt(at);
            if (character == '\n') text.append("\\n");
            else if (character == '\t') text.append("\\t");
            else if (character < ' ') text.append('\\').append(java.lang.Integer.toOctalString(character));
            else if (character == quote || character == '\\') text.append('\\').append(character);
            else text.append(character);
        }
        text.append(quote);
        if (characters.length() > MAX_TEXT_LENGTH) text.append('\u2026');
    }
}
