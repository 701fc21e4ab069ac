/* Gives unset memory a chosen value, to see whether a result depends on it.
   FAIRDICE_FILL is "BYTE FIRST END": the spots from FIRST to before END get bytes near BYTE, and all others zero.
   With FAIRDICE_COMPARISONS set, it also says whether the program compares such a value. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int __sanitizer_install_malloc_and_free_hooks(void (*)(const volatile void *, size_t), void (*)(const volatile void *));
size_t __sanitizer_get_allocated_size(const volatile void *);

/* Bytes that are all alike would pass for a palindrome, or for a sorted list. So a fill repeats after PERIOD bytes. */
enum { PERIOD = 3, NO_SPOT = -1 };
/* No more of an allocated block is filled, so that a huge array which is barely used takes no time and no memory. */
enum { MOST_FILLED_OF_BLOCK = 1 << 20 };

static int fill_byte, first_filled_spot, end_of_filled_spots;
static int watches_comparisons;
/* The spot of a `new` that is about to allocate. */
static __thread int next_spot = NO_SPOT;

static void read_setting_once(void) {
    static int is_read;
    const char *setting;
    if (is_read) return;
    is_read = 1;
    setting = getenv("FAIRDICE_FILL");
    if (setting) sscanf(setting, "%d %d %d", &fill_byte, &first_filled_spot, &end_of_filled_spots);
    watches_comparisons = fill_byte && getenv("FAIRDICE_COMPARISONS");
}

void *fairdice_fill(int spot, const volatile void *memory, size_t size) {
    char *bytes = (char *)memory;
    size_t index;
    read_setting_once();
    if (!bytes) return 0;
    memset(bytes, 0, size);
    if (fill_byte && first_filled_spot <= spot && spot < end_of_filled_spots) {
        for (index = 0; index < size; index++) bytes[index] = (char)(fill_byte - index % PERIOD);
    }
    return bytes;
}

/* Whether `memory` may be that of a global or static object, which starts as zeros whatever its constructor does. */
static int may_be_static(const void *memory) {
#ifdef __linux__
    extern char __executable_start, _end;
    return (uintptr_t)&__executable_start <= (uintptr_t)memory && (uintptr_t)memory < (uintptr_t)&_end;
#else
    (void)memory;
    return 1;
#endif
}

/* Chooses the `value` of a `member` that its constructor leaves out. */
void fairdice_fill_member(int spot, const void *member, void *value, size_t size) {
    fairdice_fill(may_be_static(member) ? NO_SPOT : spot, value, size);
}

static void *fill_block(int spot, const volatile void *memory, size_t size) {
    return fairdice_fill(spot, memory, size < MOST_FILLED_OF_BLOCK ? size : MOST_FILLED_OF_BLOCK);
}

void *fairdice_malloc(int spot, size_t size) { return fill_block(spot, malloc(size), size); }

void *fairdice_realloc(int spot, void *old, size_t size) {
    /* A bad pointer is left for `realloc` to report. */
    int __sanitizer_get_ownership(const volatile void *);
    size_t kept = old && __sanitizer_get_ownership(old) ? __sanitizer_get_allocated_size(old) : 0;
    char *bytes = realloc(old, size);
    if (bytes && size > kept) fill_block(spot, bytes + kept, size - kept);
    return bytes;
}

static void fill_new_block(const volatile void *memory, size_t size) {
    int spot = next_spot;
    next_spot = NO_SPOT;
    if (spot != NO_SPOT) fill_block(spot, memory, size);
}

static void ignore_free(const volatile void *memory) { (void)memory; }

/* Makes the next block that this thread allocates belong to `spot`. */
void fairdice_fill_next(int spot) {
    static int is_hooked;
    read_setting_once();
    if (!is_hooked) is_hooked = __sanitizer_install_malloc_and_free_hooks(fill_new_block, ignore_free);
    next_spot = spot;
}

/* Whether the lowest four bytes of `value` are a stretch of the fill. */
static int is_fill(uint64_t value) {
    unsigned depth = (unsigned)(fill_byte - (int)(value & 0xff));
    unsigned index;
    if (depth >= PERIOD) return 0;
    for (index = 1; index < 4; index++) {
        if (((value >> 8 * index) & 0xff) != fill_byte - (depth + index) % PERIOD) return 0;
    }
    return 1;
}

static void note_comparison(uint64_t left, uint64_t right) {
    if (watches_comparisons && (is_fill(left) || is_fill(right))) {
        watches_comparisons = 0;
        fputs("\nfairdice: compared the fill\n", stderr);
    }
}

/* The compiler calls these. A value of one or two bytes is ignored, since it equals a fill by chance too often. */
void __sanitizer_cov_trace_cmp4(uint32_t left, uint32_t right) { note_comparison(left, right); }
void __sanitizer_cov_trace_cmp8(uint64_t left, uint64_t right) { note_comparison(left, right); }
void __sanitizer_cov_trace_const_cmp4(uint32_t constant, uint32_t value) { (void)constant, note_comparison(0, value); }
void __sanitizer_cov_trace_const_cmp8(uint64_t constant, uint64_t value) { (void)constant, note_comparison(0, value); }
void __sanitizer_cov_trace_switch(uint64_t value, void *cases) { (void)cases, note_comparison(0, value); }

/* Only gcc traces real numbers. They are ignored, so that both compilers give the same mark. */
void __sanitizer_cov_trace_cmpf(float left, float right) { (void)left, (void)right; }
void __sanitizer_cov_trace_cmpd(double left, double right) { (void)left, (void)right; }
