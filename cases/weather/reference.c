#include <stdio.h>

int main(void) {
    char scale;
    int count, frosts = 0;
    double sum = 0, reading;
    scanf(" %c %d", &scale, &count);
    for (int i = 0; i < count; i++) {
        scanf("%lf", &reading);
        if (scale == 'F') reading = (reading - 32) * 5 / 9;
        sum += reading;
        frosts += reading < 0;
    }
    printf("Mean: %.2f C\nFrosts: %d\n", sum / count, frosts);
    return 0;
}
