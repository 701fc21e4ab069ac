low, high, answer = 1, 100, ""
while answer != "right":
    guess = (low + high) // 2
    print(guess)
    answer = input()
    if answer == "higher":
        low = guess
    else:
        high = guess - 1
