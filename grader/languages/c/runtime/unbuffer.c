/* A beginner's program flushes nothing, and works at a terminal. So it must when another program answers it. */
#include <stdio.h>

__attribute__((constructor)) static void unbuffer(void) { setvbuf(stdout, 0, _IONBF, 0); }
