import java.io.*;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.*;

/** Runs a program on many inputs, with its classes loaded anew for each. See languages/java/batch.rs. */
public final class FairdiceBatch extends ClassLoader implements Runnable {
    private static final Map<String, byte[]> CLASSES = new HashMap<>();
    private static String first;
    private volatile boolean endedWell;

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        byte[] bytes = CLASSES.get(name);
        if (bytes == null) throw new ClassNotFoundException(name);
        return defineClass(name, bytes, 0, bytes.length);
    }

    @Override
    public void run() {
        try {
            Method main = Class.forName(first, true, this).getMethod("main", String[].class);
            main.setAccessible(true);
            main.invoke(null, (Object) new String[0]);
            endedWell = true;
        } catch (Throwable thrown) {
            // A plain run tells of it.
        }
    }

    private static byte[] item(DataInputStream input) throws IOException {
        byte[] bytes = new byte[input.readInt()];
        input.readFully(bytes);
        return bytes;
    }

    private static String text(DataInputStream input) throws IOException {
        return new String(item(input), StandardCharsets.UTF_8);
    }

    private static DataInputStream framed(DataInputStream input) throws IOException {
        return new DataInputStream(new ByteArrayInputStream(item(input)));
    }

    public static void main(String[] arguments) throws Exception {
        DataInputStream input = new DataInputStream(System.in), program = framed(input), cases = framed(input);
        first = text(program);
        item(program);
        while (program.available() > 0) CLASSES.put(text(program), item(program));
        long milliseconds = Math.max(1, Long.parseLong(text(cases))), room = Long.parseLong(text(cases));
        DataOutputStream results = new DataOutputStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)));
        while (cases.available() > 0) {
            ByteArrayOutputStream printed = new ByteArrayOutputStream();
            System.setIn(new BufferedInputStream(new ByteArrayInputStream(item(cases))));
            System.setErr(new PrintStream(OutputStream.nullOutputStream()));
            System.setOut(new PrintStream(printed, true, "UTF-8"));
            FairdiceBatch run = new FairdiceBatch();
            Thread thread = new Thread(run, "main");
            thread.start();
            thread.join(milliseconds);
            room -= printed.size() + 4;
            if (!run.endedWell || room < 0) break;
            results.writeInt(printed.size());
            printed.writeTo(results);
        }
        results.flush();
        Runtime.getRuntime().halt(0);
    }
}
