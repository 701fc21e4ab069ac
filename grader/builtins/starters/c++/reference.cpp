#include <iostream>

int main() {
    int count;
    long long sum = 0, largest = 0, number;
    std::cin >> count;
    for (int i = 0; i < count; i++) {
        std::cin >> number;
        sum += number;
        if (i == 0 || number > largest) largest = number;
    }
    std::cout << "Sum: " << sum << "\nLargest: " << largest << "\n";
}
