import java.util.*;

/** Makes one call, and prints its value on standard error. The test fills in the words in capitals. */
public class Caller {
    public static void main(String[] args) throws Exception {
        SETUP
        System.err.println(literal(CALL));
    }

    static String literal(Object value) {
        if (value instanceof String) {
            return "\"" + value + "\"";
        }
        if (value instanceof int[]) {
            return Arrays.toString((int[]) value);
        }
        return String.valueOf(value);
    }
}
