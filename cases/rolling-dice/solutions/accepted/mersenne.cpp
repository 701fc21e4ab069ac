// <random>, seeded from <chrono>, with a column of expected counts.
#include <array>
#include <chrono>
#include <cstdlib>
#include <iomanip>
#include <iostream>
#include <random>

using Counts = std::array<int, 11>;

void report(const Counts &counts, int rolls) {
    for (int total = 2; total <= 12; ++total)
        std::cout << std::setw(2) << total << " expected " << std::setw(5) << rolls * (6 - std::abs(total - 7)) / 36
                  << ", got " << std::setw(5) << counts[total - 2] << '\n';
}

int main() {
    std::mt19937 engine(std::chrono::system_clock::now().time_since_epoch().count());
    std::uniform_int_distribution<int> die(0, 5);
    Counts counts{};
    int rolls;
    std::cout << "Rolls: ";
    std::cin >> rolls;
    for (int roll = 0; roll < rolls; ++roll) ++counts[die(engine) + die(engine)];
    report(counts, rolls);
}
