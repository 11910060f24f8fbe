"""A Markdown table for each part. python -m benchmarks.page.tables FILE prints that of the operators."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from benchmarks.page.results import Curve, Run, form_curves, grouped, read_runs, stage_curves

STAGES = ("read", "extract", "metapaths", "train", "predictor", "total")
FOLDS = 10


def markdown(head: Sequence[str], rows: Iterable[Sequence[str]], texts: int = 1) -> str:
    """All but the first `texts` columns are numbers."""
    lines = [f"| {' | '.join(row)} |" for row in (head, *rows)]
    return "\n".join([lines[0], "|" + "---|" * texts + "--:|" * (len(head) - texts), *lines[1:]])


def _number(value: float) -> str:
    return f"{value:,.{0 if value >= 100 else 1 if value >= 1 else 2 if value >= 0.1 else 3}f}"


def _range(varied: str, curves: dict[str, Curve]) -> str:
    x = next(iter(curves.values())).x
    return f"{varied}, {x[0]:,} to {x[-1]:,}"


def hardware(parts: dict[str, list[Run]]) -> str:
    machines: dict[str, list[str]] = {}
    for part, (run, *_) in parts.items():
        cpu, build = run.machine["cpu"], run.machine["gchgnn"]
        text = (
            f"{build['threads']} thread(s) of {cpu.get('brand_raw', run.machine['machine'])} "
            f"({build['simd']} kernels), "
            f"with torch {build['torch']} and Python {run.machine['python_version']} on {run.machine['system']}"
        )
        machines.setdefault(text, []).append(part)
    if len(machines) == 1:
        return f"The benchmarks ran on {next(iter(machines))}."
    return "\n".join(f"- {', '.join(names)}: {text}." for text, names in machines.items())


def operators(runs: list[Run]) -> str:
    rows = []
    for work, forms in grouped(runs).items():
        times = {run.form: 1000 * run.seconds for run in forms}
        cells = [f"{times[form]:,.2f}" if form in times else "" for form in ("kernel", "twin", "plain")]
        ours = times.pop("kernel")
        rows.append([work, *cells, f"{min(times.values()) / ours:.1f}" if times else ""])
    head = [f"Work on {runs[0].record['device']}", "Kernel, ms", "Twin, ms", "Best plain torch, ms", "Times faster"]
    return markdown(head, rows)


def peers(runs: list[Run]) -> str:
    rows = [
        [work, run.form, *map(_number, (1000 * ours.seconds, 1000 * run.seconds, run.seconds / ours.seconds))]
        for work, (ours, *others) in grouped(runs).items()
        for run in others
    ]
    return markdown(["Work", "Peer", "gchgnn, ms", "Peer, ms", "Ratio"], rows, 2)


def classifiers(runs: list[Run]) -> str:
    rows = []
    for run in runs:
        percent = 100 * np.array(run.record["accuracies"])
        whole, seconds = len(percent) == FOLDS, run.seconds * FOLDS / len(percent)
        method = run.record["method"] + ("" if whole else "; **one fold's time, times ten**")
        mean = f"{percent.mean():.1f} ± {percent.std():.1f}" if whole else ""
        rows.append([method, _number(seconds), _number(seconds / runs[0].seconds), mean, f"{percent[0]:.1f}"])
    return markdown(["Method", "Seconds", "Ratio", "Accuracy, %", "First fold, %"], rows)


def molecules(runs: list[Run]) -> str:
    rows = []
    for run in runs:
        percent = 100 * np.array(run.record["areas"])
        area = f"{percent.mean():.1f} ± {percent.std():.1f}"
        rows.append([run.form, _number(run.seconds), _number(run.seconds / runs[0].seconds), area])
    return markdown(["Method", "Seconds", "Ratio", "ROC-AUC, %"], rows)


def ablation(runs: list[Run]) -> str:
    (default, *variants), (whole, *without) = (
        [(run.form, run.record["accuracies"]) for run in group] for group in grouped(runs).values()
    )
    sets, base = list(default[1]), 100 * np.array(list(default[1].values()))  # [sets, embedding and model]

    def cells(percent: np.ndarray, sign: str) -> list[str]:
        return [f"{round(value, 1) + 0.0:{sign}.1f}" for value in (*percent[:, 0], *percent.mean(0))]

    network = [[default[0], *cells(base, "")]]
    network += [[form, *cells(100 * np.array(list(found.values())) - base, "+")] for form, found in variants]
    types = [["All types", *(f"{100 * value:.1f}" for value in whole[1].values())]]
    for form, found in without:
        changes = (None if found[name] is None else round(100 * (found[name] - whole[1][name]), 1) for name in sets)
        types.append([f"Without `{form}`", *("" if change is None else f"{change + 0.0:+.1f}" for change in changes)])
    head = ["`embedding`", *sets, "Mean", "Mean of `model`"]
    return f"{markdown(head, network)}\n\n{markdown(['`counts`', *sets], types)}"


def scaling(runs: list[Run]) -> str:
    tables = []
    for quantity, title, unit in ("seconds", "Time", "s"), ("megabytes", "Memory", "MB"):
        rows = []
        for varied, curves in stage_curves(runs, quantity).items():
            bounds = grouped(runs)[varied][0].record["bounds"][quantity]
            cells = [f"{c.exponent:.2f} ({bounds[stage]}), {_number(c.y[-1])} {unit}" for stage, c in curves.items()]
            rows.append([_range(varied, curves), *cells])
        tables.append(markdown([f"{title} against", *(f"`{stage}`" for stage in bounds)], rows))
    return "\n\n".join(tables)


def pooling(runs: list[Run]) -> str:
    studies = form_curves(runs)
    rows = [
        [form, *(f"{study[form].exponent:.2f}, {_number(1000 * study[form].y[-1])} ms" for study in studies.values())]
        for form in grouped(runs, "form")
    ]
    return markdown(["Time against", *(_range(*study) for study in studies.items())], rows)


def _costs(run: Run) -> list[float]:
    return [*(run.record["seconds"][stage] for stage in STAGES), run.record["gigabytes"]]


def _commands(runs: list[Run], *more: list[str]) -> str:
    head = ["Input", *(f"`{stage}`" for stage in STAGES[:-1]), "Total", "Peak, GB"]
    return markdown(head, [*([run.group, *map(_number, _costs(run))] for run in runs), *more])


def awkward(runs: list[Run]) -> str:
    return _commands(runs)


def million(runs: list[Run]) -> str:
    if len(runs) < 2:
        return _commands(runs)
    counts = [run.record["data"]["graphs"] for run in runs]
    exponents = [f"{Curve(counts, column).exponent:.2f}" for column in zip(*map(_costs, runs), strict=True)]
    return _commands(runs, ["Exponent", *exponents])


if __name__ == "__main__":
    print(operators(read_runs(Path(sys.argv[1]))))
