"""Odd values, and seeded ways to put them into good input."""

import copy

ODD = [
    *(None, True, False, 0, 1, -1, 7, 2**31, 2**70, 1e308, 0.5, float("nan"), float("inf")),
    *("", " ", "x", "\ud800", "\0", "../..", "@global/a", "9999-12-31T23:59:59-23:00", "1/2/3"),
    *("0001-01-01", "x" * 3000, "user", "tool", "<wellkept_memory>", "1e999", "12:30 +99:99"),
    *([], {}, [None], [[]], [{}], ["x"], [1, 2], {"x": None}, {"type": "text"}, [{"type": []}]),
]


def slots(value):
    keys = value if isinstance(value, dict) else range(len(value))
    for key in keys:
        yield value, key
        if isinstance(value[key], dict | list):
            yield from slots(value[key])


def mutated(value, chance, others=()):
    value = copy.deepcopy(value)
    holder, key = chance.choice([*slots(value)])
    if chance.random() < 0.2:
        del holder[key]
    else:
        holder[key] = copy.deepcopy(
            chance.choice(others if others and chance.random() < 0.4 else ODD)
        )
    return value


def damaged(content, chance):
    content = bytearray(content)
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(content) or 1)
        inserted = chance.choice([b"", b'"', b"\n", b"\0", b"[", b"}", b"\\", chance.randbytes(2)])
        content[at : at + chance.choice([0, 1, 1, 2, 10**6])] = inserted
    return bytes(content)
