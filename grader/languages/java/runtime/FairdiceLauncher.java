import java.io.*;
import java.lang.reflect.*;
import java.nio.charset.StandardCharsets;
import java.util.*;

/**
 * Runs classes that come in the preamble, and reports in a trailer (see model/trailer.rs).
 *
 * <p>A harness may be in any package, and cannot name this class from there. It has a static method `start`, which
 * is given its secrets and a list for the trailer's records.
 */
public final class FairdiceLauncher extends ClassLoader {
    private static final int MAX_FRAMES = 200;
    private final Map<String, byte[]> classes = new HashMap<>();

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        byte[] bytes = classes.remove(name);
        if (bytes == null) throw new ClassNotFoundException(name);
        return defineClass(name, bytes, 0, bytes.length);
    }

    static byte[] item(DataInputStream input) throws IOException {
        byte[] bytes = new byte[input.readInt()];
        input.readFully(bytes);
        return bytes;
    }

    static String text(DataInputStream input) throws IOException {
        return new String(item(input), StandardCharsets.UTF_8);
    }

    static DataInputStream framed(byte[] bytes) {
        return new DataInputStream(new ByteArrayInputStream(bytes));
    }

    public static void main(String[] arguments) throws Exception {
        DataInputStream preamble = framed(item(new DataInputStream(new FileInputStream(FileDescriptor.in))));
        if (System.getenv("FAIRDICE_SWEEP") != null) FairdiceSweep.sweep(preamble);
        int status = launch(preamble, arguments, new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)));
        if (status >= 0) System.exit(status);
    }

    /** The status to exit with, or -1 if the program's other threads may go on. */
    static int launch(DataInputStream preamble, String[] arguments, OutputStream output) throws IOException {
        String name = text(preamble), secrets = text(preamble);
        FairdiceLauncher loader = new FairdiceLauncher();
        while (preamble.available() > 0) loader.classes.put(text(preamble), item(preamble));
        Thread.currentThread().setContextClassLoader(loader);
        // A program that closes its output must not take the trailer with it.
        PrintStream out = new PrintStream(output, true, "UTF-8") {
            @Override
            public void close() {
                flush();
            }
        };
        System.setOut(out);
        List<String[]> records = new ArrayList<>();
        boolean failed = false;
        try {
            start(Class.forName(name, true, loader), arguments, secrets, records);
        } catch (Throwable thrown) {
            failed = true;
            describe(thrown, records);
        }
        // In a sweep, an error stands for an exit.
        if (!records.isEmpty() && System.getProperty("FAIRDICE_STATUS") == null) {
            StringBuilder trailer = new StringBuilder("\0fairdice");
            for (String[] record : records) {
                char separator = '\036';
                for (String field : record) {
                    trailer.append(separator).append(field.replace('\035', '?').replace('\036', '?').replace('\037', '?'));
                    separator = '\037';
                }
            }
            out.print(trailer.append('\035'));
        }
        out.flush();
        return failed ? 1 : secrets.isEmpty() ? -1 : 0;
    }

    private static void start(Class<?> first, String[] arguments, String secrets, List<String[]> records) throws Exception {
        if (!secrets.isEmpty()) {
            Method start = first.getDeclaredMethod("start", String[].class, List.class);
            start.setAccessible(true);
            start.invoke(null, secrets.split("\n"), records);
            return;
        }
        Method main = first.getDeclaredMethod("main", String[].class);
        if (!Modifier.isStatic(main.getModifiers())) throw new NoSuchMethodException("main must be static");
        main.setAccessible(true);
        main.invoke(null, (Object) arguments);
        records.add(new String[] {"finished"});
    }

    private static void describe(Throwable thrown, List<String[]> records) {
        while (thrown.getCause() != null && (thrown instanceof InvocationTargetException || thrown instanceof ExceptionInInitializerError)) {
            thrown = thrown.getCause();
        }
        records.add(new String[] {"thrown", thrown.getClass().getName(), Objects.toString(thrown.getMessage(), "")});
        StringBuilder kinds = new StringBuilder();
        for (Class<?> kind = thrown.getClass(); kind != null; kind = kind.getSuperclass()) kinds.append(kind.getSimpleName()).append(' ');
        records.add(new String[] {"kinds", kinds.toString()});
        for (StackTraceElement frame : thrown.getStackTrace()) {
            if (frame.getModuleName() == null && frame.getFileName() != null && records.size() < MAX_FRAMES) {
                records.add(new String[] {"frame", frame.getFileName(), Integer.toString(frame.getLineNumber())});
            }
        }
    }
}
