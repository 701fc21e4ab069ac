# Its top-level code is not in the way.
def median(numbers):
    ordered = sorted(numbers)
    middle = len(ordered) // 2
    if len(ordered) % 2 == 1:
        return ordered[middle]
    return (ordered[middle - 1] + ordered[middle]) / 2


def digit_sum(number):
    if number < 10:
        return number
    return number % 10 + digit_sum(number // 10)


def tally(words):
    return {word: words.count(word) for word in words}


print(digit_sum(int(input("Number: "))))
