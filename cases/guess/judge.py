"""Answers the guesses. Its arguments are the case's input, its answer, and a folder for the hint."""

import sys
from pathlib import Path


def play(secret: int) -> str:
    """Returns what is wrong, if anything is."""
    for _ in range(7):
        guess = sys.stdin.readline().strip()
        if not guess.isdecimal() or len(guess) > 3:
            return "Print each guess as a whole number on a line of its own."
        print("right" if int(guess) == secret else "higher" if int(guess) < secret else "lower", flush=True)
        if int(guess) == secret:
            return ""
    return "Seven guesses are enough if each halves the numbers that are left."


hint = play(int(Path(sys.argv[1]).read_text()))
Path(sys.argv[3], "teammessage.txt").write_text(hint)
sys.exit(43 if hint else 42)
