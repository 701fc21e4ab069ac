import java.io.*;
import java.lang.reflect.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import java.util.function.Consumer;

/**
 * Runs classes that come in the preamble, for a call, a driver, a suite or an edit, and reports in a trailer (see
 * model/trailer.rs).
 *
 * <p>A harness may be in any package, and cannot name this class from there. It has a static method `start`, which
 * is given its secrets and a consumer of the trailer's records.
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

    /** At a terminal the preamble comes in a file, and not before the input. */
    private static DataInputStream preambleSource() throws IOException {
        String file = System.getenv("FAIRDICE_PREAMBLE");
        if (file == null) return new DataInputStream(new FileInputStream(FileDescriptor.in));
        byte[] bytes = Files.readAllBytes(Paths.get(file));
        Files.delete(Paths.get(file));
        return framed(bytes);
    }

    public static void main(String[] arguments) throws Exception {
        DataInputStream preamble = framed(item(preambleSource()));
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
        // A program that closes its output prints no more, but must not take the trailer with it.
        PrintStream ours = new PrintStream(output, true, "UTF-8");
        System.setOut(new PrintStream(new FilterOutputStream(ours) {
            @Override
            public void write(byte[] bytes, int start, int length) {
                ours.write(bytes, start, length);
            }

            @Override
            public void close() {
                ours.flush();
            }
        }, true, "UTF-8"));
        Consumer<String[]> trailer = new Consumer<String[]>() {
            @Override
            public void accept(String[] record) {
                // In a sweep, an error stands for an exit.
                if (System.getProperty("FAIRDICE_STATUS") == null) ours.print(encoded(record));
            }
        };
        try {
            start(Class.forName(name, true, loader), arguments, secrets, trailer);
            return secrets.isEmpty() ? -1 : 0;
        } catch (Throwable thrown) {
            describe(thrown, trailer);
            return 1;
        } finally {
            ours.flush();
        }
    }

    private static String encoded(String[] record) {
        StringJoiner fields = new StringJoiner("\037", "\0fairdice\036", "\035");
        for (String field : record) fields.add(field.replace('\035', '?').replace('\036', '?').replace('\037', '?'));
        return fields.toString();
    }

    private static void start(Class<?> first, String[] arguments, String secrets, Consumer<String[]> trailer) throws Exception {
        if (!secrets.isEmpty()) {
            Method start = first.getDeclaredMethod("start", String[].class, Consumer.class);
            start.setAccessible(true);
            start.invoke(null, secrets.split("\n"), trailer);
            return;
        }
        // Since Java 25, `main` need not be static, and need not take the arguments.
        Method main;
        try {
            main = first.getDeclaredMethod("main", String[].class);
        } catch (NoSuchMethodException absent) {
            main = first.getDeclaredMethod("main");
        }
        main.setAccessible(true);
        Object instance = null;
        if (!Modifier.isStatic(main.getModifiers())) {
            Constructor<?> constructor = first.getDeclaredConstructor();
            constructor.setAccessible(true);
            instance = constructor.newInstance();
        }
        main.invoke(instance, main.getParameterCount() == 0 ? new Object[0] : new Object[] {arguments});
        trailer.accept(new String[] {"finished"});
    }

    /** It is public, since a suite's runner has another class loader. */
    public static void describe(Throwable thrown, Consumer<String[]> trailer) {
        while (thrown.getCause() != null && (thrown instanceof InvocationTargetException || thrown instanceof ExceptionInInitializerError)) {
            thrown = thrown.getCause();
        }
        trailer.accept(new String[] {"thrown", thrown.getClass().getName(), Objects.toString(thrown.getMessage(), "")});
        StringBuilder kinds = new StringBuilder();
        for (Class<?> kind = thrown.getClass(); kind != null; kind = kind.getSuperclass()) kinds.append(kind.getSimpleName()).append(' ');
        trailer.accept(new String[] {"kinds", kinds.toString()});
        int frames = 0;
        for (StackTraceElement frame : thrown.getStackTrace()) {
            if (frame.getModuleName() == null && frame.getFileName() != null && frames++ < MAX_FRAMES) {
                trailer.accept(new String[] {"frame", frame.getFileName(), Integer.toString(frame.getLineNumber())});
            }
        }
    }
}
