from limits import LARGE


class Square:
    def __init__(self, side):
        self.side = side

    def __repr__(self):
        return f"a square of {self.side}"


def area(side):
    if side < 0:
        raise ValueError("a side is never negative")
    return side * side


def half(side):
    return side / 2


def is_large(side):
    return side > LARGE


def corners(side):
    return {"first": (0, 0), "last": (side, side)}


if __name__ == "__main__":
    print(area(int(input("Side: "))))
