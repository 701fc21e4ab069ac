// <random>, words read with >>, and the default number format.
#include <cstdlib>
#include <ctime>
#include <iomanip>
#include <iostream>
#include <random>
using namespace std;

double ask(const char *prompt, double least, double most) {
    while (true) {
        double value;
        cout << prompt;
        if (cin >> value && value >= least && value <= most) return value;
        if (cin.eof()) exit(0);
        cin.clear();
        cin.ignore(1000, '\n');
        cout << "Error: enter a number from " << least << " to " << most << endl;
    }
}

int main() {
    default_random_engine engine(time(nullptr));
    uniform_real_distribution<double> draw;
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
                marker += draw(engine) < initial + t * increment ? 1 : -1;
            wins += marker > 0;
        }
        cout << "TEAM A'S CHANCE OF WINNING : " << 100.0 * wins / tugs << "%\n";
        cout << "Expected length: " << 1.0 * seconds / tugs << " seconds\n";
        cout << "Another scenario? (y/n): ";
    } while (cin >> again && again == "y");
}
