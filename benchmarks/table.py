"""Prints pytest-benchmark's JSON as a Markdown table: python benchmarks/table.py FILE"""

import json
import sys
from collections import defaultdict
from pathlib import Path

FORMS = ("kernel", "twin", "plain")

runs = json.loads(Path(sys.argv[1]).read_text())["benchmarks"]
medians: dict[str, dict[str, float]] = defaultdict(dict)
for run in runs:
    medians[run["group"]][run["params"]["form"]] = 1000 * run["stats"]["median"]

print(f"| Work on {runs[0]['extra_info']['device']} | Kernel, ms | Twin, ms | Best plain torch, ms | Times faster |")
print("|---|--:|--:|--:|--:|")
for work, times in medians.items():
    peers = [time for form, time in times.items() if form != "kernel"]
    cells = [f"{times[form]:,.2f}" if form in times else "" for form in FORMS]
    print(f"| {work} | {' | '.join(cells)} | {f'{min(peers) / times[FORMS[0]]:.1f}' if peers else ''} |")
