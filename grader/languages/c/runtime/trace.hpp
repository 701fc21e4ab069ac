// What a traced source in C++ calls. See trace.c. It includes no header, so that it changes nothing that compiles.
#ifndef FAIRDICE_TRACE
#define FAIRDICE_TRACE
extern "C" {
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
void fairdice_start_value(const char *);
void fairdice_keep_value(int);
void fairdice_write(const char *);
int fairdice_write_item(int, const volatile void *, __SIZE_TYPE__);
int fairdice_write_row(int, const volatile void *, __SIZE_TYPE__, __SIZE_TYPE__);
void fairdice_write_text(const char *, __SIZE_TYPE__);
}

namespace fairdice_trace {

// A container shows this many of its items, as an array does in trace.c.
enum { MAX_ITEMS = 12 };

// These letters are the kinds of trace.c.
template <class T> struct Kind { enum { letter = 0 }; };
template <class T> struct Kind<const T> : Kind<T> {};
#define FAIRDICE_KIND(type, its_letter) template <> struct Kind<type> { enum { letter = its_letter }; };
FAIRDICE_KIND(char, 'c') FAIRDICE_KIND(bool, 'b') FAIRDICE_KIND(float, 'f') FAIRDICE_KIND(double, 'f')
FAIRDICE_KIND(long double, 'f') FAIRDICE_KIND(signed char, 'i') FAIRDICE_KIND(short, 'i') FAIRDICE_KIND(int, 'i')
FAIRDICE_KIND(long, 'i') FAIRDICE_KIND(long long, 'i') FAIRDICE_KIND(unsigned char, 'u')
FAIRDICE_KIND(unsigned short, 'u') FAIRDICE_KIND(unsigned, 'u') FAIRDICE_KIND(unsigned long, 'u')
FAIRDICE_KIND(unsigned long long, 'u')

// Of two overloads that fit, the one with the higher rank is chosen. Each says whether it had anything to show.
template <int N> struct Rank : Rank<N - 1> {};
template <> struct Rank<0> {};
typedef Rank<4> Best;

template <class T> bool write(const T &value, Rank<0>) {
    return fairdice_write_item(Kind<T>::letter, (const volatile void *)__builtin_addressof(value), sizeof value);
}

template <class T> auto write(const T &pair, Rank<1>) -> decltype(sizeof(typename T::second_type), true) {
    fairdice_write("(");
    bool is_shown = write(pair.first, Best());
    fairdice_write(", ");
    is_shown = write(pair.second, Best()) && is_shown;
    fairdice_write(")");
    return is_shown;
}

template <class T> bool write_items(const T &items) {
    int count = 0, shown = 0;
    fairdice_write("[");
    for (const auto &item : items) {
        if (count > 0) fairdice_write(", ");
        if (count == MAX_ITEMS) {
            fairdice_write("\xe2\x80\xa6");
            break;
        }
        shown += write(item, Best());
        count++;
    }
    fairdice_write("]");
    return shown > 0 || count == 0;
}

// Only the library's containers have this type, so no code of the student's is run.
template <class T>
auto write(const T &items, Rank<2>) -> decltype(sizeof(typename T::const_pointer), items.begin(), true) {
    return write_items(items);
}

template <class T> auto write(const T &text, Rank<3>) -> decltype(text.find_first_of(""), true) {
    fairdice_write_text(text.data(), text.size());
    return true;
}

template <class T, __SIZE_TYPE__ N> bool write(const T (&items)[N], Rank<3>) {
    if (Kind<T>::letter == 0) return write_items(items);
    return fairdice_write_row(Kind<T>::letter, items, sizeof items[0], sizeof items);
}

template <class T> void show(const char *name, const T &value) {
    fairdice_start_value(name);
    fairdice_keep_value(write(value, Best()));
}

template <class T> void show(const char *name, T *const &pointer) {
    fairdice_show_pointer(name, Kind<T>::letter, &pointer);
}

// An array's length may be known only as the program runs, and no template can take such an array.
template <class T> void show_array(const char *name, const T *items, __SIZE_TYPE__ size) {
    struct Items {
        const T *first, *last;
        const T *begin() const { return first; }
        const T *end() const { return last; }
    } all = {items, items + size / sizeof(T)};
    fairdice_start_value(name);
    fairdice_keep_value(Kind<T>::letter ? fairdice_write_row(Kind<T>::letter, items, sizeof(T), size) : write_items(all));
}

template <class T> T read(T &&value) {
    fairdice_read(__builtin_addressof(value), sizeof value);
    return static_cast<T &&>(value);
}

template <class T> T wrote(T &&value) {
    fairdice_wrote(__builtin_addressof(value), sizeof value);
    return static_cast<T &&>(value);
}

// A stream that is not tied to C's keeps its text, which would then seem to come from a later line.
__attribute__((unused)) static inline void flush() {
#if defined(_GLIBCXX_IOSTREAM) || defined(_LIBCPP_IOSTREAM)
    std::cout.flush();
#endif
}

}  // namespace fairdice_trace

#define FAIRDICE_TRACED_VALUE(name) fairdice_trace::show(#name, name)
#define FAIRDICE_TRACED_POINTER(name) fairdice_trace::show(#name, name)
#define FAIRDICE_TRACED_ARRAY(name) fairdice_trace::show_array(#name, &name[0], sizeof name)
#define FAIRDICE_TRACED_TABLE(name) \
    fairdice_show(#name, fairdice_trace::Kind<__typeof__(name[0][0])>::letter, name, sizeof name[0][0], \
        sizeof name[0], sizeof name)

// An object with a constructor is not unset, so none of its bytes are watched.
#define FAIRDICE_GUARD(name) int fairdice_guard_##name __attribute__((cleanup(fairdice_forget)))
#define FAIRDICE_UNSET(name, item) \
    FAIRDICE_GUARD(name) = fairdice_watch(#name, __builtin_addressof(item), \
        __is_trivial(__typeof__(item)) ? sizeof name : 0, __is_class(__typeof__(item)) ? 0 : sizeof item)
#define FAIRDICE_FILLED(name) FAIRDICE_GUARD(name) = fairdice_watch(0, name, sizeof name, sizeof name[0])
#define FAIRDICE_READ(...) fairdice_trace::read(__VA_ARGS__)
#define FAIRDICE_TO
#define FAIRDICE_SET(...) fairdice_trace::wrote(__VA_ARGS__)
#endif
