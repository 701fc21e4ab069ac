// Prints each value that it reads.
#include <iostream>
#include <iomanip>
#include <string>
using namespace std;

int ask(const string &prompt) {
    while (true) {
        double value = 0;
        cout << prompt;
        cin >> value;
        cout << value << endl;
        if (value >= 1 && value <= 12 && value == int(value)) return int(value);
        cout << "Error: input value should be integer in range 1..12" << endl;
    }
}

int gcd(int a, int b) { return b ? gcd(b, a % b) : a; }

int main() {
    int ways[145] = {1}, all = 1, most = 0;
    int count = ask("Input the number of dice(s): ");
    for (int die = 1; die <= count; die++) {
        string suffix = die == 1 ? "st" : die == 2 ? "nd" : die == 3 ? "rd" : "th";
        int faces = ask("Input the number of faces for the " + to_string(die) + suffix + " dice: ");
        int next[145] = {0};
        for (int total = 0; total <= most; total++)
            for (int face = 1; face <= faces; face++) next[total + face] += ways[total];
        most += faces;
        all *= faces;
        for (int total = 0; total <= most; total++) ways[total] = next[total];
    }
    for (int line = count; line <= most; line++) {
        int best = count;
        for (int total = count; total <= most; total++)
            if (ways[total] > ways[best]) best = total;
        int common = gcd(ways[best], all);
        cout << "Probability of " << setw(to_string(most).size()) << best << " = ";
        cout << ways[best] / common << "/" << all / common << endl;
        ways[best] = 0;
    }
    return 0;
}
