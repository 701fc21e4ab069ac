/* With FAIRDICE_LEAKS set, describes the first blocks that nothing points to when the program ends.
   The sanitizer's own search needs ptrace, which the sandbox refuses. */
#ifdef __linux__
#include <link.h>
#include <stdint.h>
#include <sys/mman.h>

int __sanitizer_install_malloc_and_free_hooks(void (*)(const volatile void *, size_t), void (*)(const volatile void *));
void __asan_describe_address(void *);
struct dl_info { ElfW(Addr) address; const char *name; const ElfW(Phdr) *headers; ElfW(Half) count; };
int dl_iterate_phdr(int (*)(struct dl_info *, size_t, void *), void *);

/* Addresses are kept inverted, so that these tables point to nothing. */
struct block { uintptr_t inverted; size_t size, order; int is_reached; };
enum { SLOTS = 1 << 22, PAGE = 1 << 10, MOST_TOLD = 8 };
static char is_page_used[SLOTS / PAGE];
static struct block *slots, **sorted, **pending;
static size_t made, live, kept, waiting;
static int is_watching;
static char *stack_top;

static size_t home(uintptr_t inverted) { return (inverted >> 4) % SLOTS; }

static void on_malloc(const volatile void *memory, size_t size) {
    size_t at = home(~(uintptr_t)memory);
    if (!is_watching || live > SLOTS / 2) return;
    while (slots[at].inverted > 1) at = (at + 1) % SLOTS;
    slots[at].inverted = ~(uintptr_t)memory, slots[at].size = size, slots[at].order = made++, live++;
    is_page_used[at / PAGE] = 1;
}

static void on_free(const volatile void *memory) {
    size_t at = home(~(uintptr_t)memory), steps = 0;
    if (!is_watching) return;
    while (slots[at].inverted && slots[at].inverted != ~(uintptr_t)memory && steps++ < SLOTS) at = (at + 1) % SLOTS;
    /* 1 marks a slot that has been used. */
    if (slots[at].inverted == ~(uintptr_t)memory) slots[at].inverted = 1, live--;
}

static void scan(const char *start, const char *end) {
    const uintptr_t *word = (const uintptr_t *)(((uintptr_t)start + 7) & ~(uintptr_t)7);
    for (; (const char *)(word + 1) <= end; word++) {
        size_t low = 0, high = kept;
        while (high - low > 1) {
            size_t middle = (low + high) / 2;
            if (~sorted[middle]->inverted <= *word) low = middle; else high = middle;
        }
        if (*word - ~sorted[low]->inverted <= sorted[low]->size && !sorted[low]->is_reached)
            sorted[low]->is_reached = 1, pending[waiting++] = sorted[low];
    }
}

static int scan_globals(struct dl_info *object, size_t size, void *unused) {
    int at;
    for (at = 0; at < object->count && !strstr(object->name, "libasan"); at++) {
        const char *start = (const char *)(object->address + object->headers[at].p_vaddr);
        if (object->headers[at].p_type == PT_LOAD && object->headers[at].p_flags & PF_W)
            scan(start, start + object->headers[at].p_memsz);
    }
    return 0;
}

static int by_address(const void *a, const void *b) {
    return (*(struct block *const *)a)->inverted < (*(struct block *const *)b)->inverted ? 1 : -1;
}

static int by_age(const void *a, const void *b) {
    return (*(struct block *const *)a)->order > (*(struct block *const *)b)->order ? 1 : -1;
}

static void *zeroed(size_t size) { return mmap(0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0); }

/* Set by `exit`, whose callers' variables are still alive. After `main` returns, the stack holds only leftovers. */
static char *stack_at_exit;
void __real_exit(int);
void __wrap_exit(int status) {
    stack_at_exit = __builtin_frame_address(0);
    __real_exit(status);
}

__attribute__((destructor)) static void report_leaks(void) {
    size_t at, told = 0;
    if (!is_watching || !live) return;
    is_watching = 0;
    sorted = zeroed(live * sizeof *sorted), pending = zeroed(live * sizeof *sorted);
    for (at = 0; at < SLOTS; at++)
        if (at % PAGE == 0 && !is_page_used[at / PAGE]) at += PAGE - 1;
        else if (slots[at].inverted > 1) sorted[kept++] = slots + at;
    qsort(sorted, kept, sizeof *sorted, by_address);
    dl_iterate_phdr(scan_globals, 0);
    if (stack_at_exit) scan(stack_at_exit, stack_top);
    while (waiting--) scan((char *)~pending[waiting]->inverted, (char *)~pending[waiting]->inverted + pending[waiting]->size);
    qsort(sorted, kept, sizeof *sorted, by_age);
    for (at = 0; at < kept && told < MOST_TOLD; at++)
        if (!sorted[at]->is_reached) {
            told++;
            fputs("\nfairdice: leaked\n", stderr);
            __asan_describe_address((void *)~sorted[at]->inverted);
        }
}

__attribute__((constructor)) static void watch_for_leaks(int count, char **arguments) {
    if (!getenv("FAIRDICE_LEAKS")) return;
    stack_top = (char *)arguments;
    slots = zeroed(SLOTS * sizeof *slots);
    is_watching = slots != MAP_FAILED && __sanitizer_install_malloc_and_free_hooks(on_malloc, on_free);
}
#endif
