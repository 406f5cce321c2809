"""Units and currencies, by their spellings in lower case."""

import re
from dataclasses import dataclass

from worker.language.numerals import LETTER


@dataclass(frozen=True, slots=True)
class UnitOfMeasure:
    name: str
    dimension: str
    factor: float = 1
    """Its size in the dimension's base unit."""


# dimension: name=factor and its spellings; "_" stands for a space.
_TABLE = {
    "percent": "%=1 percent per_cent per-cent pct prozent por_ciento pour_cent процент процента "
    "процентов;‰=0.1 per_mille",
    "points": "percentage_points=1 percentage_point percentage-point percent_points %_points pp ppt prozentpunkt "
    "prozentpunkte prozentpunkten puntos_porcentuales punto_porcentual points_de_pourcentage point_de_pourcentage "
    "процентных_пункта процентных_пунктов процентный_пункт п.п. 个百分点 百分点;basis_points=0.01 basis_point bps",
    "times": "times=1 fold x × mal fach veces fois раз раза 倍",
    "length": "m=1 metre metres meter meters metern metro metros mètre mètres м метр метра метров 米;"
    "km=1e3 kilometre kilometres kilometer kilometers kilometern kilómetros kilomètres км "
    "километра километров 公里 千米;"
    "cm=0.01 centimetre centimetres centimeter centimeters zentimeter centímetros centimètres см 厘米;"
    "mm=1e-3 millimetre millimetres millimeter millimeters milímetros millimètres мм 毫米;"
    "µm=1e-6 μm micron microns micrometres micrometers;nm=1e-9 nanometre nanometres nanometer nanometers 纳米;"
    "miles=1609.344 mile mi meilen millas миль 英里;ft=0.3048 foot feet fuß pies футов 英尺;"
    "inches=0.0254 inch zoll pulgadas 英寸;yards=0.9144 yard yd yardas ярдов;light-years=9.4607e15 "
    "light_years light-year",
    "area": "m²=1 m2 square_metres square_meters quadratmeter metros_cuadrados 平方米;"
    "km²=1e6 km2 sq_km square_km square_kilometres square_kilometers quadratkilometer "
    "kilómetros_cuadrados км² 平方公里;"
    "ha=1e4 hectare hectares hektar hectáreas га 公顷;acres=4046.856 acre;"
    "square_miles=2589988 square_mile sq_mi;square_feet=0.092903 sq_ft",
    "mass": "g=1 gram grams gramm gramos grammes 克;kg=1e3 kilogram kilograms kilogramm kilo "
    "kilos kilogramos кг 公斤 千克;"
    "mg=1e-3 milligram milligrams milligramm мг 毫克;µg=1e-6 μg mcg ug microgram micrograms;ng=1e-9 nanograms;"
    "tonnes=1e6 t tonne ton tons metric_tons tonnen toneladas тонн тонны 吨;Gt=1e15 gigatonnes gigatons;"
    "lb=453.59237 lbs;oz=28.349523 ounce ounces",
    "pounds": "pounds=1 pound pfund libras",
    "volume": "l=1 litre litres liter liters litros л литров;ml=1e-3 millilitres milliliters мл 毫升;dl=0.1;"
    "m³=1e3 m3 cubic_metres cubic_meters kubikmeter 立方米;gallons=3.785412 gallon;barrels=158.9873 barrel",
    "amount": "mol=1;mmol=1e-3;µmol=1e-6 μmol micromol;nmol=1e-9",
    "time": "seconds=1 second sec secs sekunden segundos secondes секунд 秒;ms=1e-3 millisecond milliseconds;"
    "µs=1e-6 μs microseconds;ns=1e-9 nanoseconds;minutes=60 minute min mins minuten minutos минут минуты 分钟;"
    "hours=3600 hour h hr hrs stunde stunden hora horas heure heures час часа часов 小时 个小时;"
    "days=86400 day tag tage tagen día días jour jours день дня дней 天;"
    "weeks=604800 week wk woche wochen semana semanas semaine semaines недели недель 周",
    "calendar": "months=1 month monat monate monaten mes meses mois месяц месяца месяцев 个月;"
    "years=12 year yr yrs jahr jahre jahren año años ans année années год года лет 年 岁;"
    "decades=120 decade jahrzehnte jahrzehnten décadas décennies;centuries=1200 century jahrhunderte siglos siècles",
    "speed": "km/h=1 kph kmh км/ч kilometres_per_hour kilometers_per_hour;mph=1.609344 miles_per_hour;knots=1.852",
    "power": "W=1 watt watts;kW=1e3 kilowatt kilowatts квт 千瓦;MW=1e6 megawatt megawatts мвт 兆瓦;"
    "GW=1e9 gigawatt gigawatts гвт 吉瓦;TW=1e12 terawatt terawatts",
    "energy": "Wh=1 watt-hours;kWh=1e3 kilowatt-hours kilowatt-hour kilowatt_hours kilowattstunden 千瓦时;"
    "MWh=1e6 megawatt-hours megawatt_hours;GWh=1e9 gigawatt-hours gigawatt_hours;TWh=1e12 terawatt-hours "
    "terawatt_hours;kcal=1.163 kilocalories;kJ=0.277778 kilojoules",
    "data": "bytes=1 byte;kB=1e3 kilobytes;MB=1e6 megabyte megabytes;GB=1e9 gigabyte gigabytes;"
    "TB=1e12 terabyte terabytes;PB=1e15 petabytes",
    "bits": "bits=1 bit;kbit=1e3 kilobit kilobits;Mbit=1e6 megabit megabits;Gbit=1e9 gigabit gigabits",
    "frequency": "Hz=1 hertz;kHz=1e3 kilohertz;MHz=1e6 megahertz;GHz=1e9 gigahertz",
    "voltage": "volts=1 volt;kV=1e3 kilovolts;mV=1e-3 millivolts",
    "pressure": "Pa=1 pascals;kPa=1e3;hPa=100;MPa=1e6;GPa=1e9;mmHg=133.322 mm_hg;psi=6894.757",
    "share": "ppm=1 parts_per_million;ppb=1e-3 parts_per_billion",
    "celsius": "°C=1 °_c ℃ degrees_celsius degree_celsius degrees_c celsius grad_celsius grados_celsius 摄氏度",
    "fahrenheit": "°F=1 °_f ℉ degrees_fahrenheit degrees_f fahrenheit",
    "kelvin": "kelvin=1 kelvins",
    "degrees": "°=1 degree degrees grad grados degrés градусов градуса",
}
_CURRENCIES = {
    "USD": "$ us$ us_$ u.s.$ dollar dollars us_dollars u.s._dollars us-dollar dólar dólares доллара долларов 美元",
    "EUR": "€ euro euros евро 欧元",
    "GBP": "£ pounds_sterling фунтов_стерлингов 英镑",
    "JPY": "¥ yen иен 日元",
    "CNY": "rmb yuan renminbi юаней 元 人民币",
    "INR": "₹ rs rs. rupee rupees",
    "RUB": "₽ rouble roubles ruble rubles rubel руб рубля рублей",
    "CHF": "swiss_francs franken",
    "CAD": "c$ ca$ canadian_dollars",
    "AUD": "a$ au$ australian_dollars",
    "HKD": "hk$ hong_kong_dollars 港元",
    "NZD": "nz$",
    "SGD": "s$",
    "MXN": "mx$",
    "BRL": "r$ reais",
    "KRW": "₩",
}


def _units() -> dict[str, UnitOfMeasure]:
    units: dict[str, UnitOfMeasure] = {}
    for dimension, entries in _TABLE.items():
        for entry in entries.split(";"):
            head, *spellings = (word.replace("_", " ") for word in entry.split())
            name, factor = head.split("=")
            units |= dict.fromkeys([name.lower(), *spellings], UnitOfMeasure(name, dimension, float(factor)))
    for code, words in _CURRENCIES.items():
        units |= dict.fromkeys(
            [code.lower(), *(word.replace("_", " ") for word in words.split())], UnitOfMeasure(code, code)
        )
    return units | dict.fromkeys(["cent", "cents"], UnitOfMeasure("cents", "cents"))


UNITS = _units()
SYMBOLS = {
    symbol: UnitOfMeasure(symbol, dimension, factor)
    for dimension, factors in {
        "power": {"mW": 1e-3},
        "energy": {"mWh": 1e-3},
        "frequency": {"mHz": 1e-3},
        "voltage": {"MV": 1e6},
        "pressure": {"mPa": 1e-3},
        "mass": {"Mg": 1e6},
        "bits": {"kb": 1e3, "Kb": 1e3, "Mb": 1e6, "Gb": 1e9, "Tb": 1e12, "Pb": 1e15},
        "molar": {"mM": 1e-3, "µM": 1e-6, "μM": 1e-6, "nM": 1e-9},
    }.items()
    for symbol, factor in factors.items()
}
"""Those that mean another unit than their lower case does."""

_LONGEST_FIRST = "|".join(map(re.escape, sorted(UNITS, key=len, reverse=True)))
# A unit that ends in a letter must end its word, and must not begin a name such as H1N1.
UNIT_AFTER = re.compile(rf"(?:[ -]?|[多余]| de | d['’])({_LONGEST_FIRST})(?!(?<={LETTER}){LETTER}|(?<=[a-z])-?\d)")
_SIGNS = "[$€£¥₹₽₩]"
_CODES = "|".join(_CURRENCIES).lower()
_COUNTRIES = {code[:2].lower(): code for code in _CURRENCIES}
_CURRENCY_BEFORE = re.compile(
    rf"(?:(?<!{LETTER})(?:(?P<word>u\.s\.\$|rs\.?|rmb|{_CODES})"
    rf"|(?P<country>[a-z]{{1,3}} ?){_SIGNS})|(?P<sign>{_SIGNS})) ?$"
)


def currency_before(text: str, lower: str, offset: int) -> tuple[int, UnitOfMeasure] | None:
    """Where it starts, and which it is. A sign with a country's letters, as in NT$, is never the sign's usual one."""
    if not (found := _CURRENCY_BEFORE.search(lower, max(0, offset - 6), offset)):
        return None
    if not found["country"]:
        return found.start(), UNITS[found["word"] or found["sign"]]
    written, letters, sign = found[0].rstrip(), found["country"].rstrip(), found.end("country")
    if written in UNITS:
        return found.start(), UNITS[written]
    if text[found.start()].isupper():
        code = _COUNTRIES.get(letters, letters.upper())
        # Before a space, two letters may be a word, as in "IN $".
        if code in _CURRENCIES and (letters == found["country"] or code.lower() == letters or code.endswith("D")):
            return found.start(), UNITS[code.lower()]
        if letters == found["country"]:
            return found.start(), UnitOfMeasure(written.upper(), written.upper())
    return sign, UNITS[lower[sign]]


def is_currency(unit: UnitOfMeasure) -> bool:
    return unit.name in (*_CURRENCIES, "cents") or bool(re.search(_SIGNS, unit.name))
