// An example, not a real student's work.
#include "stdafx.h"
#include <conio.h>
#include <stdlib.h>

void main() {
    __int64 ways[145] = {1}, all = 1;
    int count, most = 0;
    system("cls");
    printf("Input the number of dice(s): ");
    scanf_s("%d", &count);
    for (int die = 1; die <= count; die++) {
        char name[8];
        int faces;
        sprintf_s(name, "%d%s", die, die == 1 ? "st" : die == 2 ? "nd" : die == 3 ? "rd" : "th");
        printf("Input the number of faces for the %s dice: ", name);
        scanf_s("%d", &faces);
        most += faces;
        all *= faces;
        for (int total = most; total >= 0; total--) {
            ways[total] = 0;
            for (int face = 1; face <= faces && face <= total; face++) ways[total] += ways[total - face];
        }
    }
    for (int total = count; total <= most; total++)
        printf("Probability of %*d = %I64d/%I64d\n", 1 + (most > 9) + (most > 99), total, ways[total], all);
    system("pause");
    _getch();
}
