"""Scripts whose words cannot be found by spaces alone, each for use in a character class."""

HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
KANA = "\u3041-\u30fa\u30fc-\u30ff"
HANGUL = "\uac00-\ud7af"
THAI = "\u0e01-\u0e4e"
UNSPACED = f"{HAN}{KANA}{THAI}\u0e81-\u0ece\u1000-\u103f\u1780-\u17d3"
