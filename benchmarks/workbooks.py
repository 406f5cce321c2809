"""Whether ten times the rows of a workbook cost about ten times the time to read.

    python benchmarks/workbooks.py [--rows 5000]

It gives the least CPU time of three readings, from the file's bytes to a snapshot. Exits with 1 if the larger
workbook takes more than 15 times as long as the smaller.
"""

import argparse
import io
import random
import sys
import time
from datetime import date, timedelta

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


def seconds_to_read(rows: int) -> float:
    content, times = workbook(rows), []
    for _ in range(3):
        start = time.process_time()
        found = len(read(content).tables[0].rows)
        times.append(time.process_time() - start)
        if found != rows:
            sys.exit(f"{found:,} of {rows:,} rows were read")
    print(f"{rows:>9,} rows of {len(HEADERS)} cells: {min(times):.2f} s")
    return min(times)


def main() -> None:
    flags = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    flags.add_argument("--rows", type=int, default=5000, help="of the smaller workbook")
    rows = flags.parse_args().rows
    small, large = seconds_to_read(rows), seconds_to_read(10 * rows)
    print(f"ten times the rows: {large / small:.1f} times the time")
    sys.exit(large / small > MOST_GROWTH)


if __name__ == "__main__":
    main()
