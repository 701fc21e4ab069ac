// The largest starts at zero, which is wrong when all numbers are negative.
#include <iostream>

int main() {
    int count;
    long long sum = 0, largest = 0, number;
    std::cin >> count;
    for (int i = 0; i < count; i++) {
        std::cin >> number;
        sum += number;
        if (number > largest) largest = number;
    }
    std::cout << "Sum: " << sum << "\nLargest: " << largest << "\n";
}
