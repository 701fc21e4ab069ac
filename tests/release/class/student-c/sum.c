#include <stdio.h>

int main(void) {
    double a, b;
    scanf("%lf %lf", &a, &b);
    printf("sum: %.1f\n", a + b);
    return 0;
}
