import java.io.*;

/** Runs many edits of a program, with its classes loaded anew for each. See engine/execute/sweep.rs. */
final class FairdiceSweep implements Runnable {
    private static final String[] SETTINGS = {"FAIRDICE_EDIT", "FAIRDICE_STEPS", "FAIRDICE_QUIET"};
    /** Set by the probes, which cannot end the machine here. */
    private static final String STATUS = "FAIRDICE_STATUS";
    private static final int STOPPED = 134;
    /** Less than a plain run has, so that endless recursion ends sooner. */
    private static final long STACK_BYTES = 1 << 20;
    /** The first run may have a framework to load. */
    private static final long FIRST_MILLISECONDS = 5000, LATER_MILLISECONDS = 500;

    private final byte[] preamble;
    private final ByteArrayOutputStream printed = new ByteArrayOutputStream();
    private volatile int status = 1;

    private FairdiceSweep(byte[] preamble) {
        this.preamble = preamble;
    }

    @Override
    public void run() {
        try {
            status = Math.max(0, FairdiceLauncher.launch(FairdiceLauncher.framed(preamble), new String[0], printed));
        } catch (IOException cutShort) {
            status = 1;
        }
    }

    private static java.util.Set<File> filesHere() {
        File[] files = new File(".").listFiles();
        return files == null ? java.util.Set.of() : java.util.Set.of(files);
    }

    static void sweep(DataInputStream trials) throws Exception {
        DataOutputStream results = new DataOutputStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)));
        System.setErr(new PrintStream(OutputStream.nullOutputStream()));
        byte[] preamble = null;
        java.util.Set<File> given = filesHere();
        for (long patience = FIRST_MILLISECONDS; trials.available() > 0; patience = LATER_MILLISECONDS) {
            String[] settings = FairdiceLauncher.text(trials).split(" ");
            for (int at = 0; at < SETTINGS.length; at++) System.setProperty(SETTINGS[at], settings[at]);
            System.clearProperty(STATUS);
            byte[] own = FairdiceLauncher.item(trials);
            if (own.length > 0) preamble = FairdiceLauncher.item(FairdiceLauncher.framed(own));
            System.setIn(new BufferedInputStream(new ByteArrayInputStream(FairdiceLauncher.item(trials))));
            FairdiceSweep trial = new FairdiceSweep(preamble);
            Thread thread = new Thread(null, trial, "main", STACK_BYTES);
            thread.start();
            thread.join(patience);
            if (thread.isAlive()) break;
            for (File file : filesHere()) {
                if (!given.contains(file)) file.delete();
            }
            boolean isFlood = trial.printed.size() > Long.parseLong(settings[SETTINGS.length]);
            if (isFlood) trial.printed.reset();
            results.writeInt(isFlood ? STOPPED : Integer.getInteger(STATUS, trial.status));
            results.writeInt(trial.printed.size());
            trial.printed.writeTo(results);
            results.flush();
        }
        Runtime.getRuntime().halt(0);
    }
}
