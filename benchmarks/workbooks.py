"""Whether ten times the rows of a workbook cost about ten times the time to read.

    python benchmarks/workbooks.py [--rows 5000]

It gives the CPU time from the file's bytes to a snapshot. The larger workbook is read three times and the smaller
thirty, in turns, so that a busy machine slows both alike. Exits with 1 if the larger takes over 15 times as long.
"""

import argparse
import io
import random
import sys
import time
from datetime import date, timedelta
from statistics import mean

from openpyxl import Workbook

from worker.pipeline.read import read

MOST_GROWTH = 15
HEADERS = ["Order", "Customer", "Day", "Items", "Amount", "Discount", "Port", "Paid"]


def workbook(rows: int) -> bytes:
    rng, book = random.Random(1), Workbook()
    sheet = book.active
    sheet.append(HEADERS)
    for number in range(2, rows + 2):
        day, customer = date(2020, 1, 1) + timedelta(rng.randrange(1500)), f"Customer {rng.randrange(rows)}"
        figures = [rng.randrange(99), rng.random() * 1e4, rng.random()]
        sheet.append([f"A-{number}", customer, day, *figures, rng.choice(["Brenn", "Tovey"]), rng.random() < 0.5])
        sheet.cell(number, 5).number_format = "#,##0.00 [$€-407]"
        sheet.cell(number, 6).number_format = "0.0%"
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def seconds_to_read(content: bytes, rows: int) -> float:
    start = time.process_time()
    found = len(read(content).tables[0].rows)
    if found != rows:
        sys.exit(f"{found:,} of {rows:,} rows were read")
    return time.process_time() - start


def main() -> None:
    flags = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    flags.add_argument("--rows", type=int, default=5000, help="of the smaller workbook")
    rows = flags.parse_args().rows
    contents = {count: workbook(count) for count in (rows, 10 * rows)}
    times: dict[int, list[float]] = {count: [] for count in contents}
    for count in ([rows] * 10 + [10 * rows]) * 3:
        times[count].append(seconds_to_read(contents[count], count))
    small, large = map(mean, times.values())
    for count, seconds in zip(contents, (small, large), strict=True):
        print(f"{count:>9,} rows of {len(HEADERS)} cells: {seconds:.2f} s")
    print(f"ten times the rows: {large / small:.1f} times the time")
    sys.exit(large / small > MOST_GROWTH)


if __name__ == "__main__":
    main()
