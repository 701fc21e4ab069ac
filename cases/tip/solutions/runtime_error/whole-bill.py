# It reads the bill as a whole number.
bill = int(input("What was the bill? "))
people = int(input("How many people? "))
while people < 1:
    print("There must be at least one.")
    people = int(input("How many people? "))
total = bill * 1.15
print(f"Total: {total:.2f}")
print(f"Each pays {total / people:.2f}")
