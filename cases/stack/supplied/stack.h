#pragma once

class Stack {
public:
    Stack() = default;
    Stack(const Stack &) = delete;
    ~Stack();
    void push(int value);
    int pop();
    bool empty() const;

private:
    struct Node {
        int value;
        Node *next;
    };
    Node *top = nullptr;
};
