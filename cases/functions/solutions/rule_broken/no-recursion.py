# It is not recursive.
def median(numbers):
    ordered = sorted(numbers)
    middle = len(ordered) // 2
    if len(ordered) % 2 == 1:
        return ordered[middle]
    return (ordered[middle - 1] + ordered[middle]) / 2


def digit_sum(number):
    if number < 10:
        return number
    return sum(map(int, str(number)))


def tally(words):
    return {word: words.count(word) for word in words}
