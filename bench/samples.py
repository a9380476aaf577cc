"""Taking samples by turns, and writing them as a row of the table."""

import statistics
import time
from collections.abc import Callable, Sequence

from kiln_client import Kernel, Outcome

Sampler = Callable[[], float]


def by_turns(samplers: Sequence[Sampler], rounds: int, warm_up: int = 0) -> list[list[float]]:
    """Each round starts with another sampler, so that drift in the machine's speed touches all alike."""
    samples: list[list[float]] = [[] for _ in samplers]
    for turn in range(warm_up + rounds):
        for step in range(len(samplers)):
            index = (turn + step) % len(samplers)
            samples[index].append(samplers[index]())
    return [each[warm_up:] for each in samples]


def check(outcome: Outcome, expected: str) -> None:
    """The answer must be a whole line of the output, apart from a table's padding."""
    texts = [outcome.stream("stdout"), outcome.result or "", *(shown["text/plain"] for shown in outcome.displays)]
    lines = [" ".join(line.replace("|", " ").split()) for text in texts for line in text.splitlines()]
    assert expected in lines, f"Expected {expected!r}, and got {lines[:20]} {outcome.error}"


def timed(kernel: Kernel, code: str, expected: str) -> Sampler:
    def sample() -> float:
        start = time.perf_counter()
        outcome = kernel.run(code)
        seconds = time.perf_counter() - start
        check(outcome, expected)
        return seconds

    return sample


def row(
    work: str, measured: list[float], baseline: list[float], against: str, target: float | None, unit: str = "s"
) -> str:
    def spread(values: list[float]) -> str:
        scale, shown = (1000, "ms") if unit == "s" and statistics.median(values) < 1 else (1, unit)
        middle, least, most = (
            f"{value * scale:.{2 if shown == 's' else 0}f}"
            for value in (statistics.median(values), min(values), max(values))
        )
        return f"{middle} {shown}" + (f" ({least} to {most})" if len(values) > 1 else "")

    ratio = statistics.median(measured) / statistics.median(baseline)
    verdict = "" if target is None else f"{target:g}" + ("" if round(ratio, 2) <= target else ", missed")
    return f"| {work} | {spread(measured)} | {against}: {spread(baseline)} | {ratio:.2f} | {verdict} |"
