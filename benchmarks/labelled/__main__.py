"""Print the rates and the misses of the labelled sets. Exits with 1 if a rate is below its floor."""

import argparse

from benchmarks.labelled.judges import JUDGES
from benchmarks.labelled.runner import NAMES, LabelledSet


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.labelled", description=__doc__)
    parser.add_argument("sets", nargs="*", metavar="SET", help=f"any of {', '.join(NAMES)}; all if none is named")
    names = parser.parse_args().sets or NAMES
    if unknown := [name for name in names if name not in NAMES]:
        parser.error(f"there is no set {unknown[0]!r}. Choose from {', '.join(NAMES)}.")
    passed = True
    for name in names:
        scores = LabelledSet.load(name).score(JUDGES[name])
        print(name, *scores, sep="\n")
        passed &= all(score.passed for score in scores)
    return 0 if passed else 1


if __name__ == "__main__":
    raise SystemExit(main())
