#include <stdio.h>

int main(int argc, char *argv[]) {
    if (argc != 3) {
        puts("Usage: pack INPUT OUTPUT");
        return 1;
    }
    FILE *in = fopen(argv[1], "rb");
    if (!in) {
        printf("Cannot open %s\n", argv[1]);
        return 2;
    }
    FILE *out = fopen(argv[2], "wb");
    int runs = 0, byte = fgetc(in);
    while (byte != EOF) {
        int length = 1, next;
        while ((next = fgetc(in)) == byte && length < 255) length++;
        fputc(length, out);
        fputc(byte, out);
        runs++;
        byte = next;
    }
    fclose(in);
    fclose(out);
    printf("Runs: %d\n", runs);
    return 0;
}
