from math import gcd

ways = {0: 1}
outcomes = 1
for die in range(1, int(input("Input the number of dice(s): ")) + 1):
    suffix = {1: "st", 2: "nd", 3: "rd"}.get(die, "th")
    faces = int(input(f"Input the number of faces for the {die}{suffix} dice: "))
    after = {}
    for total, count in ways.items():
        for face in range(1, faces + 1):
            after[total + face] = after.get(total + face, 0) + count
    ways = after
    outcomes *= faces
width = len(str(max(ways)))
for total in sorted(ways, key=lambda total: (-ways[total], total)):
    common = gcd(ways[total], outcomes)
    print(f"Probability of {total:>{width}} = {ways[total] // common}/{outcomes // common}")
