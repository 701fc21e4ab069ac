# It asks again only once.
bill = float(input("What was the bill? "))
people = int(input("How many people? "))
if people < 1:
    print("There must be at least one.")
    people = int(input("How many people? "))
total = bill * 1.15
print(f"Total: {total:.2f}")
print(f"Each pays {total / people:.2f}")
