/** What a source with probes calls. See languages/edits/probes.rs. */
final class FairdiceProbes {
    private static final long MOST = setting("FAIRDICE_STEPS"), QUIET = setting("FAIRDICE_QUIET"), EDIT = setting("FAIRDICE_EDIT");
    private static long steps;

    private static long setting(java.lang.String name) {
        return java.lang.Long.parseLong(java.lang.System.getProperty(name, java.lang.System.getenv(name)));
    }

    /** In a sweep only this run may end, and a program that catches the error prints to no one. */
    static int exit(int status) {
        if (java.lang.System.getenv("FAIRDICE_SWEEP") == null) return status;
        java.lang.System.getProperties().putIfAbsent("FAIRDICE_STATUS", java.lang.Integer.toString(status & 255));
        java.lang.System.setOut(new java.io.PrintStream(new java.io.ByteArrayOutputStream()));
        steps = MOST;
        throw new java.lang.Error();
    }

    static boolean step() {
        if (++steps > MOST) {
            java.lang.System.out.flush();
            java.lang.Runtime.getRuntime().halt(exit(134));
        }
        return true;
    }

    static boolean at(int probe) {
        step();
        if (steps > QUIET) java.lang.System.out.print("\001" + probe + "\002");
        return true;
    }

    static long edit() {
        return EDIT;
    }
}
