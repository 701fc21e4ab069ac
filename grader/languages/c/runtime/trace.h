/* What a traced source in C calls. See trace.c. A course may ask for the oldest C, so this is written in it. */
#ifndef FAIRDICE_TRACE
#define FAIRDICE_TRACE
int fairdice_number_call(void);
void fairdice_begin(int, int);
void fairdice_test(int);
void fairdice_open(int, int);
int fairdice_close(void);
void fairdice_show(const char *, int, const volatile void *, __SIZE_TYPE__, __SIZE_TYPE__, __SIZE_TYPE__);
void fairdice_show_pointer(const char *, int, const volatile void *);
int fairdice_watch(const char *, const volatile void *, __SIZE_TYPE__, __SIZE_TYPE__);
void fairdice_forget(int *);
void fairdice_wrote(const volatile void *, __SIZE_TYPE__);
void *fairdice_read(const volatile void *, __SIZE_TYPE__);
void fairdice_lend(void);

/* These letters are the kinds of trace.c. */
#define FAIRDICE_KIND(value) \
    _Generic((value), char: 'c', _Bool: 'b', float: 'f', double: 'f', long double: 'f', \
        signed char: 'i', short: 'i', int: 'i', long: 'i', long long: 'i', unsigned char: 'u', \
        unsigned short: 'u', unsigned: 'u', unsigned long: 'u', unsigned long long: 'u', default: 0)
#define FAIRDICE_TRACED_VALUE(name) fairdice_show(#name, FAIRDICE_KIND(name), &name, sizeof name, 0, 0)
#define FAIRDICE_TRACED_ARRAY(name) \
    fairdice_show(#name, FAIRDICE_KIND(name[0]), name, sizeof name[0], sizeof name, 0)
#define FAIRDICE_TRACED_TABLE(name) \
    fairdice_show(#name, FAIRDICE_KIND(name[0][0]), name, sizeof name[0][0], sizeof name[0], sizeof name)
#define FAIRDICE_TRACED_POINTER(name) \
    fairdice_show_pointer(#name, _Generic((name), char *: 'c', const char *: 'c', int *: 'i', const int *: 'i', \
        long *: 'i', float *: 'f', double *: 'f', default: 0), &name)

/* The items of a struct are of several sizes, which the runtime is told as a size of zero. */
#define FAIRDICE_IS_STRUCT(item) (__builtin_classify_type(item) >= 12)
#define FAIRDICE_GUARD(name) int fairdice_guard_##name __attribute__((cleanup(fairdice_forget)))
#define FAIRDICE_UNSET(name, item) \
    FAIRDICE_GUARD(name) = fairdice_watch(#name, &name, sizeof name, FAIRDICE_IS_STRUCT(item) ? 0 : sizeof item)
#define FAIRDICE_FILLED(name) FAIRDICE_GUARD(name) = fairdice_watch(0, name, sizeof name, sizeof name[0])
#define FAIRDICE_READ(...) (*(__typeof__(__VA_ARGS__) *)fairdice_read(&(__VA_ARGS__), sizeof(__VA_ARGS__)))

/* `x = 1` is written as `FAIRDICE_SET(x FAIRDICE_TO = 1)`, which the first macro splits in two. */
#define FAIRDICE_TO ,
#define FAIRDICE_SET(...) FAIRDICE_ASSIGN(__VA_ARGS__)
#define FAIRDICE_ASSIGN(place, ...) \
    ({ \
        __auto_type fairdice_place = &(place); \
        *fairdice_place __VA_ARGS__; \
        fairdice_wrote(fairdice_place, sizeof *fairdice_place); \
        *fairdice_place; \
    })
#endif
