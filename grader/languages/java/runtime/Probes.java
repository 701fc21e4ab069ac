/** What a source with probes calls. See languages/edits/probes.rs. */
final class FairdiceProbes {
    private static final long MOST = setting("FAIRDICE_STEPS"), QUIET = setting("FAIRDICE_QUIET"), EDIT = setting("FAIRDICE_EDIT");
    private static long steps;

    private static long setting(String name) {
        return java.lang.Long.parseLong(java.lang.System.getenv(name));
    }

    static boolean step() {
        if (++steps > MOST) {
            java.lang.System.out.flush();
            java.lang.Runtime.getRuntime().halt(134);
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
