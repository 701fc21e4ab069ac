// Makes one call, and prints its value on standard error. The test fills in the words in capitals.

#define main students_main
#include "main.c"
#undef main

#include <stdio.h>

static void show_whole(long long value) { fprintf(stderr, "%lld\n", value); }
static void show_real(double value) { fprintf(stderr, "%.17g\n", value); }
static void show_text(const char *value) { fprintf(stderr, "\"%s\"\n", value); }

#define SHOW(value) \
    _Generic((value), double: show_real, char *: show_text, const char *: show_text, default: show_whole)(value)

int main(void) {
    SETUP
    SHOW((CALL));
}
