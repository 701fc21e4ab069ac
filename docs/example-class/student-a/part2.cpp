// An example, not a real student's work.
#include <algorithm>
#include <iostream>
#include <map>
#include <string>
#include <vector>

using Ways = std::map<int, long long>;

static int ask(const std::string &prompt) {
    for (std::string line; std::cout << prompt, std::getline(std::cin, line);) {
        for (int valid = 1; valid <= 12; ++valid)
            if (std::stod(line) == valid) return valid;
        std::cout << "Error: input value should be integer in range 1..12\n";
    }
    return 1;
}

int main() {
    const std::vector<std::string> first = {"1st", "2nd", "3rd"};
    Ways ways = {{0, 1}};
    long long all = 1;
    for (int die = 0, count = ask("Input the number of dice(s): "); die < count; ++die) {
        int faces = ask("Input the number of faces for the " + (die < 3 ? first[die] : std::to_string(die + 1) + "th") + " dice: ");
        Ways next;
        for (auto way : ways)
            for (int face = 1; face <= faces; ++face) next[way.first + face] += way.second;
        ways.swap(next);
        all *= faces;
    }
    std::vector<std::pair<int, long long>> rows(ways.begin(), ways.end());
    const auto width = std::to_string(rows.back().first).size();
    std::stable_sort(rows.begin(), rows.end(), [](auto a, auto b) { return a.second > b.second; });
    for (auto row : rows) {
        long long common = all;
        for (long long rest = row.second; rest != 0; std::swap(common, rest)) common %= rest;
        std::string total = std::to_string(row.first);
        std::cout << "Probability of " << std::string(width - total.size(), ' ') << total << " = "
                  << row.second / common << '/' << all / common << '\n';
    }
}
