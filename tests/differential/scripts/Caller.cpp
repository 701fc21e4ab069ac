// Makes one call, and prints its value on standard error. The test fills in the words in capitals.

#define main students_main
#include "main.cpp"
#undef main

#include <iomanip>
#include <iostream>
#include <string>
#include <vector>

template <class T> void show(const T &value) { std::cerr << std::boolalpha << std::setprecision(17) << value; }

void show(const std::string &value) { std::cerr << std::quoted(value); }

template <class T> void show(const std::vector<T> &values) {
    const char *separator = "";
    std::cerr << "{";
    for (const T &value : values) {
        std::cerr << separator;
        show(value);
        separator = ", ";
    }
    std::cerr << "}";
}

int main() {
    SETUP
    show(CALL);
}
