// A push forgets the nodes below it.
#include <stdexcept>

#include "stack.h"

Stack::~Stack() {
    while (!empty()) pop();
}

void Stack::push(int value) { top = new Node{value, nullptr}; }

int Stack::pop() {
    if (empty()) return 0;
    Node *old = top;
    int value = old->value;
    top = old->next;
    delete old;
    return value;
}

bool Stack::empty() const { return top == nullptr; }
