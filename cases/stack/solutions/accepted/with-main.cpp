// Its own `main` is left out.
#include <stdexcept>

#include "stack.h"

Stack::~Stack() {
    while (!empty()) pop();
}

void Stack::push(int value) { top = new Node{value, top}; }

int Stack::pop() {
    if (empty()) throw std::out_of_range("the stack is empty");
    Node *old = top;
    int value = old->value;
    top = old->next;
    delete old;
    return value;
}

bool Stack::empty() const { return top == nullptr; }

int main() { Stack().pop(); }
