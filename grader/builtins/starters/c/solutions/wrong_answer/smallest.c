// It keeps the smallest number.
#include <stdio.h>

int main(void) {
    long long count, number, largest;
    scanf("%lld %lld", &count, &largest);
    long long sum = largest;
    while (--count > 0 && scanf("%lld", &number) == 1) {
        sum += number;
        if (number < largest) largest = number;
    }
    printf("Sum: %lld\nLargest: %lld\n", sum, largest);
    return 0;
}
