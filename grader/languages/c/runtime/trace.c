/* Writes the events of a traced source in C or C++. See languages/trace/events.rs.

   A variable with no value holds the same bytes as in the plain build, so the program does the same. It is watched:
   an item counts as set once its bytes have changed, or the program has assigned to it.

   A student may define a function such as `strlen`, which would take the library's place. So none of those is used. */
#include <stdio.h>
#include <stdlib.h>

enum { MAX_EVENT_BYTES = 8192, MAX_VALUE_BYTES = 400, MAX_ITEMS = 12, MAX_ROWS = 6, MAX_TEXT_BYTES = 80 };
enum { MAX_REGIONS = 4096, MAX_WATCHED_BYTES = 4096, POOL_BYTES = 1 << 20 };
/* This many items of an array of `char` decide whether it is a text. That covers a count for each byte. */
enum { MAX_JUDGED_CHARACTERS = 256 };
/* No text in UTF-8 holds this byte, and no likely number ends in MIN_FILLER_RUN of them. */
enum { FILLER = 0xfe, MIN_FILLER_RUN = 3 };
enum Kind { CHARACTER = 'c', TRUTH = 'b', REAL = 'f', SIGNED = 'i', UNSIGNED = 'u' };
#define SEPARATOR "\003"
#define ELLIPSIS "\xe2\x80\xa6"

typedef unsigned char Byte;

/* The memory of one local variable, for as long as it lives. */
struct Region {
    /* An array that had values from the start has no name, and none of its bytes are watched. */
    const char *name;
    Byte *start;
    size_t size, watched_size;
    /* This is zero for a struct. */
    size_t item_size;
    /* Where its watched bytes start in `first_bytes` and `is_assigned`. */
    size_t pool_start;
};

static struct Region regions[MAX_REGIONS];
static int region_count;
static Byte first_bytes[POOL_BYTES], is_assigned[POOL_BYTES];
static size_t pool_used;
/* Whether the items with no value hold FILLER at the moment. */
static int is_lent;

static char event[MAX_EVENT_BYTES];
static size_t event_length;
/* Where the variable that is being written starts in `event`. */
static size_t value_start;
/* What the last condition gave, or -1 if the step under way is no condition. */
static int outcome = -1;

/* Events */

static void put_byte(char byte) {
    if (event_length + 1 < MAX_EVENT_BYTES && event_length - value_start < MAX_VALUE_BYTES) event[event_length++] = byte;
}

void fairdice_write(const char *text) {
    while (*text) put_byte(*text++);
}

static void start_event(const char *kind) {
    event_length = value_start = 0;
    put_byte('\001');
    fairdice_write(kind);
}

static void add_number_field(int number) {
    char digits[32];
    snprintf(digits, sizeof digits, SEPARATOR "%d", number);
    fairdice_write(digits);
}

/* The event leaves at once, so that a crash does not lose it. */
static void send_event(void) {
    event[event_length++] = '\002';
    fwrite(event, 1, event_length, stdout);
    fflush(stdout);
}

static void stop(void) {
    start_event("cut");
    send_event();
    abort();
}

/* Variables with no value */

static struct Region *region_at(const volatile void *memory) {
    const Byte *byte = (const Byte *)memory;
    for (int index = region_count - 1; index >= 0; index--) {
        struct Region *region = &regions[index];
        if (region->start <= byte && byte < region->start + region->size) return region;
    }
    return NULL;
}

static int is_watched(const struct Region *region, size_t offset, size_t size) {
    return offset + size <= region->watched_size;
}

/* Whether some watched bytes have been assigned to, or have changed. */
static int was_set(const struct Region *region, size_t offset, size_t size) {
    for (size_t at = offset; at < offset + size; at++) {
        size_t in_pool = region->pool_start + at;
        if (is_assigned[in_pool] || region->start[at] != first_bytes[in_pool]) return 1;
    }
    return 0;
}

static void mark_assigned(const struct Region *region, size_t offset, size_t size) {
    for (size_t at = offset; at < offset + size && at < region->watched_size; at++) {
        is_assigned[region->pool_start + at] = 1;
    }
}

/* Whether these bytes are known to hold a value. Of the end of a large array, nothing is known. */
static int has_value(const volatile void *memory, size_t size) {
    const struct Region *region = region_at(memory);
    if (!region || !region->name) return 1;
    size_t offset = (size_t)((const Byte *)memory - region->start);
    return is_watched(region, offset, size) && was_set(region, offset, size);
}

/* A library may store the very bytes that an item had, as `scanf` does when it reads a 0. So before such a call, each
   item with no value is filled with other bytes. */
void fairdice_lend(void) {
    if (is_lent) return;
    is_lent = 1;
    for (struct Region *region = regions; region < regions + region_count; region++) {
        size_t size = region->item_size;
        for (size_t offset = 0; size && is_watched(region, offset, size); offset += size) {
            if (was_set(region, offset, size)) {
                mark_assigned(region, offset, size);
                continue;
            }
            for (size_t at = offset; at < offset + size; at++) region->start[at] = FILLER;
        }
    }
}

/* Gives a lent item its own bytes back, as far as nothing has been stored in it. */
static void take_back_item(const struct Region *region, size_t offset) {
    size_t size = region->item_size, stored = size;
    if (is_assigned[region->pool_start + offset]) return;
    while (stored > 0 && region->start[offset + stored - 1] == FILLER) stored--;
    if (stored == 0 || size - stored >= MIN_FILLER_RUN) {
        for (size_t at = offset + stored; at < offset + size; at++) {
            region->start[at] = first_bytes[region->pool_start + at];
        }
    }
    if (stored > 0) mark_assigned(region, offset, size);
}

static void take_back_all(void) {
    if (!is_lent) return;
    is_lent = 0;
    for (const struct Region *region = regions; region < regions + region_count; region++) {
        size_t size = region->item_size;
        for (size_t offset = 0; size && is_watched(region, offset, size); offset += size) take_back_item(region, offset);
    }
}

int fairdice_watch(const char *name, const volatile void *memory, size_t size, size_t item_size) {
    size_t watched_size = size < MAX_WATCHED_BYTES ? size : MAX_WATCHED_BYTES;
    take_back_all();
    if (!name) watched_size = 0;
    if (region_count == MAX_REGIONS || pool_used + watched_size > POOL_BYTES) stop();
    struct Region region = {name, (Byte *)memory, size, watched_size, item_size, pool_used};
    for (size_t at = 0; at < watched_size; at++) {
        first_bytes[pool_used] = region.start[at];
        is_assigned[pool_used++] = 0;
    }
    regions[region_count] = region;
    return region_count++;
}

/* The compiler calls this at the end of a watched variable's block, with what `fairdice_watch` returned. */
void fairdice_forget(int *index) {
    take_back_all();
    if (*index < 0 || *index >= region_count) return;
    region_count = *index;
    pool_used = regions[region_count].pool_start;
}

void fairdice_wrote(const volatile void *memory, size_t size) {
    const struct Region *region = region_at(memory);
    if (region) mark_assigned(region, (size_t)((const Byte *)memory - region->start), size);
}

void *fairdice_read(const volatile void *memory, size_t size) {
    const struct Region *region = region_at(memory);
    if (!region || size != region->item_size) return (void *)memory;
    size_t offset = (size_t)((const Byte *)memory - region->start);
    if (!is_watched(region, offset, size)) return (void *)memory;
    if (is_lent) take_back_item(region, offset);
    if (!was_set(region, offset, size)) {
        start_event("unset" SEPARATOR);
        fairdice_write(region->name);
        send_event();
    }
    return (void *)memory;
}

/* Values */

static void write_character(Byte byte, char quote) {
    char escape[8];
    if (byte == '\n' || byte == '\t' || byte == '\0') {
        fairdice_write(byte == '\n' ? "\\n" : byte == '\t' ? "\\t" : "\\0");
    } else if (byte < ' ') {
        snprintf(escape, sizeof escape, "\\x%02x", byte);
        fairdice_write(escape);
    } else {
        if (byte == quote || byte == '\\') put_byte('\\');
        put_byte((char)byte);
    }
}

void fairdice_write_text(const char *text, size_t length) {
    put_byte('"');
    for (size_t at = 0; at < length && at < MAX_TEXT_BYTES; at++) write_character((Byte)text[at], '"');
    fairdice_write(length > MAX_TEXT_BYTES ? "\"" ELLIPSIS : "\"");
}

/* Writes the fewest digits that still tell the number from every other of its type. */
static void write_real(const void *item, size_t size) {
    enum { MIN_DIGITS = 6, MAX_DIGITS = 17 };
    char digits[64];
    int is_float = size == sizeof(float);
    double number = is_float ? *(const float *)item : size == sizeof(double) ? *(const double *)item
                                                                             : (double)*(const long double *)item;
    for (int count = MIN_DIGITS; count <= MAX_DIGITS; count++) {
        snprintf(digits, sizeof digits, "%.*g", count, number);
        if (is_float ? strtof(digits, NULL) == (float)number : strtod(digits, NULL) == number) break;
    }
    fairdice_write(digits);
    /* A whole number would pass for an `int`. */
    const char *rest = digits;
    while (*rest == '-' || ('0' <= *rest && *rest <= '9')) rest++;
    if (!*rest) fairdice_write(".0");
}

static void write_integer(int kind, const void *item, size_t size) {
    char digits[32];
    long long number = size == 1 ? *(const signed char *)item : size == sizeof(short) ? *(const short *)item
                       : size == sizeof(int) ? *(const int *)item : *(const long long *)item;
    unsigned long long mask = size < sizeof mask ? (1ULL << 8 * size) - 1 : ~0ULL;
    if (kind == UNSIGNED) snprintf(digits, sizeof digits, "%llu", (unsigned long long)number & mask);
    else snprintf(digits, sizeof digits, "%lld", number);
    fairdice_write(digits);
}

/* This and `fairdice_write_row` say whether there was a value to write. */
int fairdice_write_item(int kind, const volatile void *memory, size_t size) {
    const Byte *item = (const Byte *)memory;
    if (!kind || !has_value(item, size)) {
        put_byte('?');
        return 0;
    }
    if (kind == REAL) {
        write_real(item, size);
    } else if (kind == TRUTH) {
        fairdice_write(*item ? "true" : "false");
    } else if (kind == CHARACTER && *item < 0x7f) {
        put_byte('\'');
        write_character(*item, '\'');
        put_byte('\'');
    } else if (kind == CHARACTER) {
        /* Such a byte is no character by itself. It is often EOF. */
        write_integer((char)-1 < 0 ? SIGNED : UNSIGNED, item, size);
    } else {
        write_integer(kind, item, size);
    }
    return 1;
}

static int has_any_value(const Byte *items, size_t item_size, size_t size) {
    for (size_t offset = 0; offset < size && offset < MAX_WATCHED_BYTES; offset += item_size) {
        if (has_value(items + offset, item_size)) return 1;
    }
    return 0;
}

/* Whether a `char` is likelier to be a small number than a part of a text. */
static int is_small_number(Byte byte) {
    return 0 < byte && byte < ' ' && byte != '\t' && byte != '\n' && byte != '\r' && byte != '\033';
}

static int has_small_number(const Byte *items, size_t count) {
    for (size_t at = 0; at < count && at < MAX_JUDGED_CHARACTERS; at++) {
        if (is_small_number(items[at]) && has_value(items + at, 1)) return 1;
    }
    return 0;
}

/* Whether the first `length` of `count` characters are a text that says all that matters of them. */
static int is_text(const Byte *items, size_t length, size_t count) {
    if (has_small_number(items, length)) return 0;
    /* What follows a text is usually left over from a longer one. */
    for (size_t at = 0; at < length; at++) {
        if (items[at] >= ' ') return 1;
    }
    for (size_t at = length; at < count && at < MAX_JUDGED_CHARACTERS; at++) {
        if (items[at] && has_value(items + at, 1)) return 0;
    }
    return 1;
}

int fairdice_write_row(int kind, const volatile void *memory, size_t item_size, size_t size) {
    const Byte *items = (const Byte *)memory;
    size_t count = item_size ? size / item_size : 0, shown = count < MAX_ITEMS ? count : MAX_ITEMS;
    if (!kind || !count || !has_any_value(items, item_size, shown * item_size)) {
        put_byte('?');
        return 0;
    }
    if (kind == CHARACTER && has_value(items, 1)) {
        size_t length = 0;
        while (length < count && length <= MAX_TEXT_BYTES && has_value(items + length, 1) && items[length]) length++;
        if (is_text(items, length, count)) {
            fairdice_write_text((const char *)items, length);
            return 1;
        }
    }
    if (kind == CHARACTER && has_small_number(items, count)) kind = (char)-1 < 0 ? SIGNED : UNSIGNED;
    /* A long array is mostly spare room, which is not worth a row of question marks. */
    while (count > MAX_ITEMS && !has_value(items + (shown - 1) * item_size, item_size)) shown--;
    put_byte('[');
    for (size_t index = 0; index < shown; index++) {
        if (index > 0) fairdice_write(", ");
        fairdice_write_item(kind, items + index * item_size, item_size);
    }
    fairdice_write(shown < count ? ", " ELLIPSIS "]" : "]");
    return 1;
}

static int write_table(int kind, const Byte *rows, size_t item_size, size_t row_size, size_t size) {
    size_t count = size / row_size, shown = count < MAX_ROWS ? count : MAX_ROWS;
    while (shown > 0 && !has_any_value(rows + (shown - 1) * row_size, item_size, row_size)) shown--;
    put_byte('[');
    for (size_t index = 0; index < shown; index++) {
        if (index > 0) fairdice_write(", ");
        fairdice_write_row(kind, rows + index * row_size, item_size, row_size);
    }
    fairdice_write(shown < count ? ", " ELLIPSIS "]" : "]");
    return kind && shown > 0;
}

void fairdice_start_value(const char *name) {
    value_start = event_length;
    fairdice_write(SEPARATOR);
    fairdice_write(name);
    fairdice_write(SEPARATOR);
}

/* Takes the variable out of the event again, unless it has a value. */
void fairdice_keep_value(int is_kept) {
    if (!is_kept) event_length = value_start;
    value_start = event_length;
}

/* A single item has no `row_size`, and only an array of arrays has a `table_size`. */
void fairdice_show(const char *name, int kind, const volatile void *memory, size_t item_size, size_t row_size,
                   size_t table_size) {
    fairdice_start_value(name);
    if (table_size) fairdice_keep_value(write_table(kind, (const Byte *)memory, item_size, row_size, table_size));
    else if (row_size) fairdice_keep_value(fairdice_write_row(kind, memory, item_size, row_size));
    else fairdice_keep_value(fairdice_write_item(kind, memory, item_size));
}

/* An address tells a student nothing, and may not be safe to follow. So a pointer is shown only if it is null, or
   leads into a local array that is still alive. */
void fairdice_show_pointer(const char *name, int kind, const volatile void *place) {
    const Byte *target = *(const Byte *const *)place;
    const struct Region *region = region_at(target);
    if (!has_value(place, sizeof target)) return;
    if (!target) {
        fairdice_start_value(name);
        fairdice_write("NULL");
        fairdice_keep_value(1);
    } else if (region && region->item_size && region->size > region->item_size) {
        size_t item_size = region->item_size;
        int fits_kind = kind == CHARACTER ? item_size == 1 : item_size >= sizeof(int) && item_size <= sizeof(double);
        if (fits_kind) fairdice_show(name, kind, target, item_size, (size_t)(region->start + region->size - target), 0);
    }
}

/* Steps */

int fairdice_number_call(void) {
    static int calls;
    return ++calls;
}

void fairdice_begin(int probe, int call) {
    static long steps;
    const char *most_steps = getenv("FAIRDICE_STEPS");
    take_back_all();
    if (!most_steps || ++steps > strtol(most_steps, NULL, 10)) stop();
    start_event("begin");
    add_number_field(probe);
    add_number_field(call);
    send_event();
}

void fairdice_test(int holds) { outcome = holds; }

/* Starts the event for the end of a step. Its values follow, and then `fairdice_close`. */
void fairdice_open(int probe, int call) {
    take_back_all();
    start_event("end");
    add_number_field(probe);
    add_number_field(call);
    fairdice_write(outcome < 0 ? SEPARATOR : outcome ? SEPARATOR "true" : SEPARATOR "false");
}

/* Returns what the step's condition gave, if it is one. */
int fairdice_close(void) {
    int holds = outcome > 0;
    outcome = -1;
    send_event();
    return holds;
}
