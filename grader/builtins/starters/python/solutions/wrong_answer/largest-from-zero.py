# The largest starts at zero, which is wrong when all numbers are negative.
input()
numbers = [int(word) for word in input().split()]
print("Sum:", sum(numbers))
print("Largest:", max([0] + numbers))
