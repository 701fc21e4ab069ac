// The program for part 1.
#include <iostream>
#include <iomanip>
using namespace std;

int main() {
    int count, faces, most = 0;
    int ways[145] = {1}, all = 1;
    cout << "Input the number of dice(s): ";
    if (!(cin >> count) || count < 0) return 0;
    for (int die = 1; die <= count; die++) {
        const char *suffix = die == 1 ? "st" : die == 2 ? "nd" : die == 3 ? "rd" : "th";
        cout << "Input the number of faces for the " << die << suffix << " dice: ";
        if (!(cin >> faces) || faces < 0 || most + faces > 144) return 0;
        int next[145] = {0};
        for (int total = 0; total <= most; total++)
            for (int face = 1; face <= faces; face++) next[total + face] += ways[total];
        most += faces;
        all *= faces;
        for (int total = 0; total <= most; total++) ways[total] = next[total];
    }
    int width = most >= 100 ? 3 : most >= 10 ? 2 : 1;
    for (int total = count; total <= most; total++)
        cout << "Probability of " << setw(width) << total << " = " << ways[total] << "/" << all << endl;
    return 0;
}
