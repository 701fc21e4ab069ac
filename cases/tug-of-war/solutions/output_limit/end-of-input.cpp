// Asks for ever when the input ends.
#include <cstdlib>
#include <ctime>
#include <iomanip>
#include <iostream>
#include <sstream>
using namespace std;

double ask(const char *prompt, double least, double most) {
    while (true) {
        string line;
        double value;
        cout << prompt;
        getline(cin, line);
        if (istringstream(line) >> value && value >= least && value <= most) return value;
        cout << "Error: enter a number from " << least << " to " << most << endl;
    }
}

int main() {
    srand(time(nullptr));
    string again;
    do {
        int tugs = ask("Number of tugs to simulate: ", 1, 1e9);
        double initial = ask("Initial probability: ", 0, 1);
        double increment = ask("Probability increment: ", -0.01, 0.01);
        int distance = ask("Distance to win: ", 1, 1e6);
        long long wins = 0, seconds = 0;
        for (int tug = 0; tug < tugs; tug++) {
            int marker = 0;
            for (int t = 0; abs(marker) < distance; t++, seconds++)
                marker += rand() / (RAND_MAX + 1.0) < initial + t * increment ? 1 : -1;
            wins += marker > 0;
        }
        cout << fixed << setprecision(2) << "Team A's chance of winning: " << 100.0 * wins / tugs << "%\n";
        cout << "Expected length: " << 1.0 * seconds / tugs << " seconds\n";
        cout << "Another scenario? (y/n): ";
    } while (getline(cin, again) && again == "y");
}
