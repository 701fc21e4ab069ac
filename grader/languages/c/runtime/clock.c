/* The clock that a random program sees. It starts at FAIRDICE_CLOCK nanoseconds and moves about a
   microsecond with each look, so that a busy wait ends. Sleeping moves it at once.
   The definitions are weak: a program may use these names for things of its own. */
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

#define WEAK __attribute__((weak))
#define BILLION UINT64_C(1000000000)

static uint64_t now, jitter;

static uint64_t advance(uint64_t nanoseconds) {
    if (!now) {
        const char *start = getenv("FAIRDICE_CLOCK");
        jitter = now = start ? strtoull(start, 0, 10) : BILLION;
    }
    jitter = jitter * UINT64_C(6364136223846793005) + 1;
    return now += nanoseconds + 500 + (jitter >> 54);
}

static uint64_t span(const struct timespec *length) {
    return (uint64_t)length->tv_sec * BILLION + (uint64_t)length->tv_nsec;
}

WEAK time_t time(time_t *result) {
    time_t seconds = (time_t)(advance(0) / BILLION);
    if (result) *result = seconds;
    return seconds;
}

WEAK int clock_gettime(clockid_t which, struct timespec *result) {
    uint64_t reading = advance(0);
    result->tv_sec = (time_t)(reading / BILLION);
    result->tv_nsec = (long)(reading % BILLION);
    return 0;
}

WEAK int timespec_get(struct timespec *result, int base) {
    clock_gettime(CLOCK_REALTIME, result);
    return base;
}

/* Declared without its header, whose second parameter differs between C libraries. */
struct microseconds { time_t seconds; long fraction; };

WEAK int gettimeofday(struct microseconds *result, void *zone) __asm__("gettimeofday");
WEAK int gettimeofday(struct microseconds *result, void *zone) {
    uint64_t reading = advance(0);
    result->seconds = (time_t)(reading / BILLION);
    result->fraction = (long)(reading % BILLION / 1000);
    return 0;
}

/* Time since the program started, so it is the same on every run, as it nearly is in real life. */
WEAK clock_t clock(void) {
    static uint64_t looks;
    return (clock_t)(looks++ * CLOCKS_PER_SEC / 1000000);
}

WEAK int nanosleep(const struct timespec *length, struct timespec *left) {
    advance(span(length));
    return 0;
}

WEAK int clock_nanosleep(clockid_t which, int flags, const struct timespec *until, struct timespec *left) {
    uint64_t from = flags & TIMER_ABSTIME ? advance(0) : 0;
    advance(span(until) > from ? span(until) - from : 0);
    return 0;
}

WEAK int usleep(unsigned microseconds) {
    advance(microseconds * UINT64_C(1000));
    return 0;
}

WEAK unsigned sleep(unsigned seconds) {
    advance(seconds * BILLION);
    return 0;
}
