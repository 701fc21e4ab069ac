/* Reports what a call gives, as a trailer (see model/trailer.rs). It follows the student's code, so it
   includes only what cannot clash with that code's own names. */
#include <stdio.h>
#undef main

static void fairdice_open(void) { putchar(0); printf("fairdice\036value\037"); }
static void fairdice_signed(long long value) { fairdice_open(); printf("%lld\035", value); }
static void fairdice_unsigned(unsigned long long value) { fairdice_open(); printf("%llu\035", value); }
static void fairdice_truth(int value) { fairdice_open(); printf("%s\035", value ? "true" : "false"); }
static void fairdice_float(float value) { fairdice_open(); printf("%.7g\035", value); }
static void fairdice_double(double value) { fairdice_open(); printf("%.15g\035", value); }
static void fairdice_pointer(const void *value) { fairdice_open(); printf("%s\035", value ? "<a pointer>" : "NULL"); }
struct fairdice_void;
static void fairdice_nothing(struct fairdice_void *none) { fairdice_open(); printf("\035"); }

static void fairdice_quoted(const char *text, unsigned long most, char quote) {
    unsigned long length = 0, at;
    /* A bad pointer must crash before the trailer begins. */
    while (length < most && ((const volatile char *)text)[length]) length++;
    fairdice_open();
    putchar(quote);
    for (at = 0; at < length; at++) {
        unsigned char byte = text[at];
        printf(byte == '\n' ? "\\n" : byte < 32 ? "\\x%02x" : byte == quote || byte == '\\' ? "\\%c" : "%c", byte);
    }
    printf("%s%c\035", most == 1 && !length ? "\\0" : "", quote);
}
static void fairdice_char(char value) { fairdice_quoted(&value, 1, '\''); }
static void fairdice_text(const char *text) { text ? fairdice_quoted(text, -1, '"') : fairdice_pointer(0); }

static int fairdice_number(const char *digits) {
    int number = 0;
    while (*digits) number = number * 10 + *digits++ - '0';
    return number;
}

#define FAIRDICE_IS(number) (fairdice_number(fairdice_words[1]) == number)
#define FAIRDICE_TRY
#define FAIRDICE_CATCH
#define FAIRDICE_VALUE(call) \
    __builtin_choose_expr(__builtin_types_compatible_p(__typeof__(call), void), (call, (struct fairdice_void *)0), call)
#define FAIRDICE_CALL(call) _Generic(FAIRDICE_VALUE(call), \
    _Bool: fairdice_truth, char: fairdice_char, signed char: fairdice_signed, short: fairdice_signed, \
    int: fairdice_signed, long: fairdice_signed, long long: fairdice_signed, unsigned char: fairdice_unsigned, \
    unsigned short: fairdice_unsigned, unsigned: fairdice_unsigned, unsigned long: fairdice_unsigned, \
    unsigned long long: fairdice_unsigned, float: fairdice_float, double: fairdice_double, long double: fairdice_double, \
    char *: fairdice_text, const char *: fairdice_text, struct fairdice_void *: fairdice_nothing, \
    default: fairdice_pointer)(FAIRDICE_VALUE(call))
