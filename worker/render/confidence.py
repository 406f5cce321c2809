"""A confidence as a reader sees it: a coloured mark and a word."""

LEVELS = ((0.8, "🟢", "high"), (0.6, "🟡", "moderate"), (0.4, "🟠", "low"), (0.0, "⚪", "background"))


def mark(value: float) -> str:
    return next((sign for floor, sign, _ in LEVELS if value >= floor), LEVELS[-1][1])


def level(value: float) -> str:
    return next((words for floor, _, words in LEVELS if value >= floor), LEVELS[-1][2])
