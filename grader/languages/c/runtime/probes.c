/* What a source with probes calls. See languages/edits/probes.rs. */
#include <stdio.h>
#include <stdlib.h>

static long setting(const char *name) {
    const char *text = getenv(name);
    return text ? atol(text) : 0;
}

static long steps, most = -1, quiet, edit;

static void start(void) {
    most = setting("FAIRDICE_STEPS"), quiet = setting("FAIRDICE_QUIET"), edit = setting("FAIRDICE_EDIT");
}

int fairdice_step(void) {
    if (most < 0) start();
    if (++steps > most) {
        fflush(stdout);
        abort();
    }
    return 1;
}

int fairdice_at(int probe) {
    fairdice_step();
    if (steps > quiet) printf("\001%d\002", probe);
    return 1;
}

int fairdice_edit(void) {
    if (most < 0) start();
    return (int)edit;
}
