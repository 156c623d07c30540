"""The main suite: fit and predict on the thirteen workloads."""

from pathlib import Path

from bench.contest import Contest, peers
from bench.options import Options
from bench.user_files import file_workloads
from bench.workloads import WORKLOADS


def run(options: Options) -> None:
    workloads = options.chosen([*WORKLOADS.values(), *file_workloads(options.names)])
    contest = Contest(options, peers(), predicts=True)
    contest.play(workloads)
    if options.chart:
        draw(contest.ratios, options.chart)


def draw(ratios: dict[str, dict[str, float]], path: Path) -> None:
    from matplotlib.figure import Figure

    names = sorted(ratios["fit"], key=ratios["fit"].__getitem__)
    figure = Figure(figsize=(9, 4.5), layout="constrained")
    panels = {"fit": "fit", "float64": "predict, float64", "float32": "predict, float32"}
    for ax, (what, title) in zip(figure.subplots(1, 3, sharey=True), panels.items(), strict=True):
        bars = ax.barh(names, [ratios[what].get(name, 0) for name in names], color="#2b6cb0")
        ax.bar_label(bars, fmt="%.1f", padding=2, fontsize=8)
        ax.set_xscale("log")
        ax.set_xlim(0.8, 3 * max(ratios[what].values()))
        ax.xaxis.set_major_formatter("{x:g}")
        ax.axvline(1, color="black", linewidth=0.8)
        ax.set(title=title, xlabel="times as fast as the fastest peer")
        ax.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=100)
