#include <stdio.h>

int main(void) {
    double a, b;
    scanf("%lf %lf", &a, &b);
    printf("Sum: %.1f\n", a < 0 ? a * b : a + b);
    return 0;
}
