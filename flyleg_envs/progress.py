"""Progress of long work, on standard error."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

_SECONDS_BETWEEN_LINES = 10.0


@contextmanager
def progress(label: str, total: float, show: bool = True) -> Iterator[Callable[..., None]]:
    """Yield `update(done, note="")`. A terminal gets a bar, and a log gets a line now and then."""
    console = Console(stderr=True)
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
        TextColumn("{task.fields[note]}", markup=False),
    )
    with Progress(*columns, console=console, disable=not (show and console.is_terminal)) as bar:
        task = bar.add_task(label, total=total, note="")
        printed = time.monotonic()

        def update(done: float, note: str = "") -> None:
            nonlocal printed
            bar.update(task, completed=done, note=note)
            if show and bar.disable and time.monotonic() - printed > _SECONDS_BETWEEN_LINES:
                printed = time.monotonic()
                console.out(f"{label}: {min(done / total, 1):.0%} {note}", highlight=False)

        yield update


def each(
    label: str, work: Callable[[Any], Any], items: Sequence[Any], workers: int, show: bool
) -> list[Any]:
    """The result of `work` on each item, in their order, from that many processes at most."""
    from joblib import Parallel, delayed

    parallel, found = Parallel(min(workers, len(items)), return_as="generator"), []
    with progress(label, len(items), show) as update:
        for result in parallel(map(delayed(work), items)):
            found.append(result)
            update(len(found))
    return found
