#include <stdio.h>

int main(void) {
    double a, b;
    scanf("%lf %lf", &a, &b);
    printf("Sum: %.1f\n", a + b);
    return 0;
}
