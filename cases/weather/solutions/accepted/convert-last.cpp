// Converts only the mean, and prints more digits.
#include <iostream>

int main() {
    char scale;
    int count, frosts = 0;
    float sum = 0, reading;
    std::cin >> scale >> count;
    while (std::cin >> reading) {
        sum += reading;
        if (reading < (scale == 'F' ? 32 : 0)) frosts++;
    }
    float mean = scale == 'F' ? (sum / count - 32) / 1.8f : sum / count;
    std::cout << "Mean: " << mean << " C\nFrosts: " << frosts << "\n";
}
