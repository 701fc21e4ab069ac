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

    private static byte[] item(DataInputStream input) throws IOException {
        byte[] bytes = new byte[input.readInt()];
        input.readFully(bytes);
        return bytes;
    }

    private static String text(DataInputStream input) throws IOException {
        return new String(item(input), StandardCharsets.UTF_8);
    }

    public static void main(String[] arguments) throws IOException {
        byte[] whole = item(new DataInputStream(new FileInputStream(FileDescriptor.in)));
        DataInputStream preamble = new DataInputStream(new ByteArrayInputStream(whole));
        String name = text(preamble), secrets = text(preamble);
        FairdiceLauncher loader = new FairdiceLauncher();
        while (preamble.available() > 0) loader.classes.put(text(preamble), item(preamble));
        Thread.currentThread().setContextClassLoader(loader);
        // A program that closes its output must not take the trailer with it.
        PrintStream out = new PrintStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)), true, "UTF-8") {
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
        if (!records.isEmpty()) {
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
        if (failed || !secrets.isEmpty()) System.exit(failed ? 1 : 0);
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
