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

/* A call that goes deeper than any before is a step too.
   So an edit that recurses for ever is stopped long before it fills the stack. */
int fairdice_edit(void) {
    static size_t deepest = (size_t)-1;
    size_t here = (size_t)__builtin_frame_address(0);
    if (here < deepest) deepest = here, fairdice_step();
    return (int)edit;
}
