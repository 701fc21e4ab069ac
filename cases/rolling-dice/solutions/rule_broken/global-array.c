// No function takes the array.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int die(void) { return rand() % 6 + 1; }

int counts[13];

void report(void) {
    printf("\nTotal  Count\n");
    for (int total = 2; total <= 12; total++) printf("%5d %6d\n", total, counts[total]);
}

int main(void) {
    int rolls;
    srand(time(NULL));
    printf("How many rolls (1-30000)? ");
    scanf("%d", &rolls);
    for (int roll = 0; roll < rolls; roll++) counts[die() + die()]++;
    report();
    return 0;
}
