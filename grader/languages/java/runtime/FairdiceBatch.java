import java.io.*;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.*;

/** Runs a program on many inputs, with its classes loaded anew for each. See languages/java/batch.rs. */
public final class FairdiceBatch extends ClassLoader implements Runnable {
    private static final Map<String, byte[]> CLASSES = new HashMap<>();
    private static String mainClass;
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
            Method main = Class.forName(mainClass, true, this).getMethod("main", String[].class);
            main.setAccessible(true);
            main.invoke(null, (Object) new String[0]);
            endedWell = true;
        } catch (Throwable thrown) {
            // The case is then run plainly, and that run tells of the exception.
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

    /** Reads the same preamble as FairdiceLauncher does. */
    private static void readProgram(DataInputStream preamble) throws IOException {
        mainClass = text(preamble);
        // The next item is for a harness's secrets, and is empty here.
        item(preamble);
        while (preamble.available() > 0) {
            String name = text(preamble);
            CLASSES.put(name, item(preamble));
        }
    }

    /** What the program prints for `input`, or null if only a plain run can tell. */
    private static byte[] outputFor(byte[] input, long milliseconds) throws Exception {
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        System.setIn(new BufferedInputStream(new ByteArrayInputStream(input)));
        System.setErr(new PrintStream(OutputStream.nullOutputStream()));
        BufferedOutputStream buffer = new BufferedOutputStream(printed);
        System.setOut(new PrintStream(buffer, true, "UTF-8"));
        FairdiceBatch run = new FairdiceBatch();
        Thread thread = new Thread(run, "main");
        thread.start();
        thread.join(milliseconds);
        if (!run.endedWell) return null;
        // A plain run loses some of what was never flushed, and how much depends on the JDK.
        int flushedBytes = printed.size();
        buffer.flush();
        return printed.size() == flushedBytes ? printed.toByteArray() : null;
    }

    public static void main(String[] arguments) throws Exception {
        DataInputStream input = new DataInputStream(System.in);
        readProgram(framed(input));
        DataInputStream cases = framed(input);
        // To wait for no time would mean to wait for ever.
        long milliseconds = Math.max(1, Long.parseLong(text(cases)));
        long bytesLeft = Long.parseLong(text(cases));
        OutputStream standardOutput = new FileOutputStream(FileDescriptor.out);
        DataOutputStream results = new DataOutputStream(new BufferedOutputStream(standardOutput));
        while (cases.available() > 0) {
            byte[] output = outputFor(item(cases), milliseconds);
            if (output == null) break;
            bytesLeft -= Integer.BYTES + output.length;
            if (bytesLeft < 0) break;
            results.writeInt(output.length);
            results.write(output);
        }
        results.flush();
        Runtime.getRuntime().halt(0);
    }
}
