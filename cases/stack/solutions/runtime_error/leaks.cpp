// The destructor releases nothing.
#include <stdexcept>

#include "stack.h"

Stack::~Stack() {}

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
