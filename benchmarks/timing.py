"""Timing and printing."""

import time

is_quick = False


def sized(full, quick):
    return quick if is_quick else full


def shape(rows, columns):
    return f"{rows // 10**6}M x {columns:,}" if rows >= 10**6 else f"{rows:,} x {columns:,}"


def best_time(work, repeats=5):
    """The least of several timings, after one run to warm up, and the result."""
    result, times = work(), []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times), result


def once(work):
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def span(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{1000 * seconds:.0f} ms"


def table(title, header, rows):
    """Prints Markdown, a row at a time."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n{'|---' * len(header)}|", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
