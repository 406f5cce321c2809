"""A list's numbers, as digits, letters or Roman numerals."""

_ROMAN = dict(
    zip((1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1), "m cm d cd c xc l xl x ix v iv i".split(), strict=True)
)


def numeral(number: int, style: str) -> str:
    """`style` is how the first is written: 1, 01, a, A, i or I. Any other gives digits."""
    if style == "01":
        return f"{number:02}"
    if style.lower() not in ("a", "i") or not 0 < number < 4000:
        return str(number)
    if style.lower() == "a":  # z is followed by aa and bb
        text = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    else:
        text = ""
        for value, letters in _ROMAN.items():
            count, number = divmod(number, value)
            text += letters * count
    return text.upper() if style.isupper() else text
