// Walks through every combination, which part 1 allows.
#include <stdio.h>

int count, faces[12], ways[145];

void roll(int die, int total) {
    if (die == count) {
        ways[total]++;
        return;
    }
    for (int face = 1; face <= faces[die]; face++) roll(die + 1, total + face);
}

int main() {
    const char *suffixes[] = {"st", "nd", "rd", "th"};
    int most = 0, all = 1;
    printf("Input the number of dice(s): ");
    scanf("%d", &count);
    for (int die = 0; die < count; die++) {
        printf("Input the number of faces for the %d%s dice: ", die + 1, suffixes[die < 3 ? die : 3]);
        scanf("%d", &faces[die]);
        most += faces[die];
        all *= faces[die];
    }
    roll(0, 0);
    for (int total = count; total <= most; total++)
        printf("Probability of %*d = %d/%d\n", snprintf(NULL, 0, "%d", most), total, ways[total], all);
}
