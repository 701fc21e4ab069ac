// Adds in an int, which overflows.
#include <stdio.h>

int main(void) {
    long long count, number, largest;
    scanf("%lld %lld", &count, &largest);
    int sum = largest;
    while (--count > 0 && scanf("%lld", &number) == 1) {
        sum += number;
        if (number > largest) largest = number;
    }
    printf("Sum: %d\nLargest: %lld\n", sum, largest);
    return 0;
}
