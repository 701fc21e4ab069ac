/* Gives unset memory a chosen value, to see whether a result depends on it.
   FAIRDICE_FILL is "BYTE FIRST END": the spots from FIRST to before END get bytes near BYTE, and all others zero. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *fairdice_fill(int spot, const volatile void *memory, size_t size) {
    static int byte = -1, first, end;
    size_t at;
    if (byte < 0) {
        const char *wanted = getenv("FAIRDICE_FILL");
        byte = 0;
        if (wanted) sscanf(wanted, "%d %d %d", &byte, &first, &end);
    }
    if (!memory) return 0;
    memset((void *)memory, 0, size);
    /* Bytes that are all alike would pass for a palindrome, or for a sorted list. */
    if (byte && first <= spot && spot < end)
        for (at = 0; at < size; at++) ((char *)memory)[at] = (char)(byte - at % 3);
    return (void *)memory;
}

void *fairdice_malloc(int spot, size_t size) { return fairdice_fill(spot, malloc(size), size); }
