# Other prompts.
bill = float(input("Bill"))
people = int(input("People"))
while people < 1:
    print("There must be at least one.")
    people = int(input("People"))
total = bill * 1.15
print(f"Total: {total:.2f}")
print(f"Share: {total / people:.2f}")
