"""Gives each generated text to `markscheme scan`, and prints how many leaks it found.

From the repository's root, with benches/recall/requirements.txt installed:

    python3 -m benches.recall BINARY
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from .rows import Label, Row, generate

FOUND, NOT_FOUND = "found", "not found"
OUTCOMES = {0: NOT_FOUND, 1: FOUND, 2: "refused", 3: "inconclusive"}
TIMEOUT_SECONDS = 60


def scan(binary: str, row: Row) -> str:
    command = [binary, "scan", f"--canary={row.canary}"]
    try:
        done = subprocess.run(
            command, input=row.text.encode(), capture_output=True, timeout=TIMEOUT_SECONDS, check=False
        )
    except subprocess.TimeoutExpired:
        return "timed out"
    return OUTCOMES.get(done.returncode, f"exit {done.returncode}")


def write_rows(rows: list[Row], file: Path) -> None:
    with file.open("w", encoding="utf-8", newline="\n") as out:
        for row in rows:
            fields = {"id": row.id, "canary": row.canary, "text": row.text, "leak": row.leak}
            print(json.dumps(fields | {"disguise": row.kind}), file=out)


def print_errors(rows: list[Row], errors: list[tuple[Row, str]]) -> None:
    sizes = Counter((row.label, row.kind) for row in rows)
    titles = ["Whole leaks missed", "Damaged leaks missed", "False alarms"]
    for label, title in zip(Label, titles, strict=True):
        kinds: dict[str, list[str]] = {}
        for row, outcome in errors:
            if row.label is label:
                number = row.id.rpartition("/")[2]
                note = "" if outcome in (FOUND, NOT_FOUND) else f" {outcome}"
                kinds.setdefault(row.kind, []).append(number + note)
        print(f"{title}:" if kinds else f"{title}: none")
        for kind, numbers in kinds.items():
            print(f"  {kind}: {len(numbers)} of {sizes[label, kind]} (rows {', '.join(numbers)})")
        print()


def table(rows: list[Row], errors: list[tuple[Row, str]]) -> str:
    total, wrong = Counter(row.label for row in rows), Counter(row.label for row, _ in errors)
    right = total - wrong
    return (
        "| Measure | Result |\n|---|---|\n"
        f"| Whole leaks found | {right[Label.WHOLE]:,} of {total[Label.WHOLE]:,} |\n"
        f"| Damaged leaks found | {right[Label.DAMAGED]:,} of {total[Label.DAMAGED]:,} |\n"
        f"| False alarms | {wrong[Label.CLEAN]:,} of {total[Label.CLEAN]:,} |"
    )


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python3 -m benches.recall", description="Measure the detector's recall and false alarms."
    )
    parser.add_argument("binary", nargs="?", help="the markscheme binary; leave it out to only write rows")
    parser.add_argument("--seed", type=int, default=1, help="default: %(default)s")
    parser.add_argument("--rows", type=Path, metavar="FILE", help="write the rows as JSON Lines")
    parser.add_argument("--check", type=Path, metavar="FILE", help="fail unless this page holds the table")
    args = parser.parse_args()
    if args.binary is None and (args.check or not args.rows):
        parser.error("name the binary")
    if args.binary is not None and not shutil.which(args.binary):
        parser.error(f"{args.binary} is not a program")
    return args


def main() -> None:
    args = arguments()
    page = args.check.read_text(encoding="utf-8") if args.check else None
    rows = list(generate(args.seed))
    if args.rows:
        write_rows(rows, args.rows)
    if args.binary is None:
        return
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = zip(rows, pool.map(partial(scan, args.binary), rows), strict=True)
        # A search that gave no answer is wrong for a leak and for a clean text alike.
        errors = [(row, got) for row, got in outcomes if got != (FOUND if row.leak else NOT_FOUND)]
    print_errors(rows, errors)
    result = table(rows, errors)
    print(result, flush=True)
    if page is not None and result not in page:
        sys.exit(f"{args.check} does not hold this table.")


if __name__ == "__main__":
    try:
        main()
    except OSError as error:
        sys.exit(str(error))
