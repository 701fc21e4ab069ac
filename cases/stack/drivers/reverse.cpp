#include <iostream>

#include "stack.h"

int main() {
    Stack stack;
    int count, value;
    for (std::cin >> count; count > 0 && std::cin >> value; count--) stack.push(value);
    while (!stack.empty()) std::cout << stack.pop() << '\n';
}
