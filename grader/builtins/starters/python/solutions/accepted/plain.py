# A right solution.
input()
numbers = [int(word) for word in input().split()]
print("Sum:", sum(numbers))
print("Largest:", max(numbers))
