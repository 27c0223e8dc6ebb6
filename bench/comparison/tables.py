"""A comparison as a table and notes, for the terminal and for the manual."""

import re
import statistics
from collections.abc import Iterator
from typing import NamedTuple

from .figures import (
    CPU_MEAN_TARGET,
    OPENCL_TARGETS,
    OTHER_FIELDS,
    OTHER_FIELDS_MEAN_TARGETS,
    PROBES,
    Record,
    duration,
    fastest,
    faults,
    forms_of,
    main_records,
)

Row = dict[str, str]
RATE_NAMES = {"bytes": "GB/s", "f32 operations": "f32 GFLOP/s", "f64 operations": "f64 GFLOP/s"}


def time_of(records: list[Record]) -> str:
    best = fastest(records)
    return "failed" if records and not best else duration(best.get("seconds"))


def first_run(records: list[Record]) -> str:
    """Only the first form is cold."""
    if not records or "first_seconds" not in records[0]:
        return "-"
    return ("" if records[0]["first_run_alone"] else "~") + duration(records[0]["first_seconds"])


def first_run_verdict(record: Record, jax: list[Record]) -> str:
    """The target is JAX's first form, which is the plainest."""
    if not jax or "first_seconds" not in jax[0] or "first_seconds" not in record:
        return "-"
    ratio = jax[0]["first_seconds"] / record["first_seconds"]
    mark = "" if record["first_run_alone"] and jax[0]["first_run_alone"] else "~"
    return f"{mark}{ratio:.2f}{outcome(ratio, 1)}"


def outcome(figure: float | None, least: float) -> str:
    return "" if figure is None else " met" if figure >= least else " missed"


def of_ceiling(record: Record, ceilings: dict[str, float]) -> float | None:
    unit = record["work_unit"]
    if unit not in ceilings or "seconds" not in record:
        return None
    return float(record["work"] / record["seconds"] / ceilings[unit])


def verdict(record: Record, ceilings: dict[str, float]) -> str:
    if least := record["copy_target"]:
        return f"{least:.0%} of copy{outcome(of_ceiling(record, ceilings), least)}"
    if least := record["target"]:
        return f"{least:g}{outcome(record.get('ratio'), least)}"
    return "-"


def share(record: Record, ceilings: dict[str, float]) -> str:
    found, unit = of_ceiling(record, ceilings), record["work_unit"]
    if found is None:
        return "-"
    return f"{found:.0%} {'memory' if unit == 'bytes' else unit.split()[0]}"


def beside(records: list[Record], seconds: float | None, least: float | None = None) -> str:
    """Their time, and `seconds` over it."""
    best = fastest(records)
    if not best or not seconds:
        return time_of(records)
    ratio = seconds / best["seconds"]
    target = f", {least:g}{outcome(ratio, least)}" if least else ""
    return f"{time_of(records)} ({ratio:.2f}{target})"


def speed_row(record: Record, results: Record) -> Row:
    name, rival = record["workload"], record.get("fastest_peer", {})
    row = {
        "workload": name + ("/step" if record["per_step"] else ""),
        "Beck": time_of([record]),
        "fastest peer": duration(rival.get("seconds")),
        "ratio": f"{record['ratio']:.2f}" if "ratio" in record else "-",
        "target": verdict(record, results["ceilings"]),
        "of ceiling": share(record, results["ceilings"]),
    }
    if results["fast_math"]:
        fast = [r for r in results["fast_math"] if r["workload"] == name]
        row["fast math (ratio)"] = beside(fast, rival.get("seconds"))
    first, *others = (device["id"] for device in results["devices"])
    for device in others:
        same = [r for r in results["beck"] if (r["workload"], r["device"]) == (name, device)]
        has_target = first.startswith("cuda") and device.startswith("opencl")
        least = OPENCL_TARGETS.get(name) if has_target else None
        row[f"{device} (speed over {first})"] = beside(same, record.get("seconds"), least)
    return row


def detail_row(record: Record, results: Record) -> Row:
    name, rival = record["workload"], record.get("fastest_peer", {})
    forms = {peer["name"]: forms_of(peer, name) for peer in results["peers"]}
    return {
        "workload": name,
        **{peer: time_of(found) for peer, found in forms.items()},
        "fastest form": f"{rival['peer']}: {rival['form']}" if rival else "-",
        "first run": first_run([record]),
        "JAX's first": first_run(forms.get("jax", [])),
        "first ratio": first_run_verdict(record, forms.get("jax", [])),
        "peak MiB": f"{record['peak_bytes'] / 2**20:.0f}" if "peak_bytes" in record else "-",
        "hash": record.get("hash", "-"),
    }


def means(records: list[Record]) -> Iterator[str]:
    rated = [r for r in records if "ratio" in r and r["workload"] not in PROBES]
    aimed = [r["ratio"] for r in rated if r["target"]]
    if aimed:
        goal = "" if rated[0]["on_gpu"] else f" (target {CPU_MEAN_TARGET:g})"
        mean = statistics.geometric_mean(aimed)
        yield f"Geometric mean of the {len(aimed)} ratios with a target: {mean:.2f}{goal}"
    if others := [r["ratio"] for r in rated if r["workload"] in OTHER_FIELDS]:
        least = OTHER_FIELDS_MEAN_TARGETS["gpu" if rated[0]["on_gpu"] else "cpu"]
        mean = statistics.geometric_mean(others)
        yield f"Geometric mean of {len(others)} from other fields: {mean:.2f} (target {least:g})"
    if len(rated) > len(aimed):
        mean = statistics.geometric_mean(r["ratio"] for r in rated)
        yield f"Geometric mean of all {len(rated)} ratios but the ceilings': {mean:.2f}"


def notes(results: Record) -> Iterator[str]:
    yield from means(main_records(results))
    rates = [f"{rate / 1e9:,.0f} {RATE_NAMES[unit]}" for unit, rate in results["ceilings"].items()]
    if rates:
        yield f"Ceilings: {', '.join(rates)}"
    for device in results["devices"]:
        yield f"{device['id']}: {device['name']}"
    yield f"Host: {results['cores']} cores"
    for peer in results["peers"]:
        state = (
            f"missing: {peer['missing']}"
            if "missing" in peer
            else peer.get("version", "did not start")
        )
        failed = [f"{r['workload']} ({r['form']})" for r in peer["results"] if "error" in r]
        yield f"{peer['name']}: {state}" + (f"; failed {', '.join(failed)}" if failed else "")
    found = list(faults([results]))
    yield from found
    if len(results["devices"]) > 1 and not found:
        yield "The devices' hashes are equal"
    yield f"Command: {results['command']}"


def tables(results: Record) -> list[list[Row]]:
    records = main_records(results)
    return [[row(r, results) for r in records] for row in (speed_row, detail_row) if records]


def as_text(results: Record) -> str:
    lines = [""]
    for rows in tables(results):
        widths = {key: max(len(key), *(len(row[key]) for row in rows)) for key in rows[0]}
        for row in [{key: key for key in widths}, *rows]:
            lines.append("  ".join(row[key].ljust(width) for key, width in widths.items()).rstrip())
        lines.append("")
    return "\n".join([*lines, *notes(results)])


def escaped(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|&~]", r"\\\g<0>", " ".join(text.split()))


def as_markdown(results: Record) -> str:
    lines = []
    for rows in tables(results):
        for cells in [rows[0].keys(), ["---"] * len(rows[0]), *(row.values() for row in rows)]:
            lines.append(f"| {' | '.join(map(escaped, cells))} |")
        lines.append("")
    return "\n".join([*lines, *(f"- {escaped(note)}" for note in notes(results))])


def around_results(page: str, kind: str) -> tuple[str, str, str]:
    """The page up to the results for a kind of device, those, and the rest."""
    begin, end = f"<!-- {kind} results -->", f"<!-- end of {kind} results -->"
    before, _, rest = page.partition(begin)
    inside, found, after = rest.partition(end)
    if not found:
        raise ValueError(f"the page lacks the marks {begin} and {end}")
    return before + begin, inside, end + after


def filled(page: str, results: Record) -> str:
    before, _, after = around_results(page, "gpu" if results["beck"][0]["on_gpu"] else "cpu")
    return f"{before}\n{as_markdown(results)}\n{after}"


class Published(NamedTuple):
    device: str
    ratios: dict[str, float | None]  # None where Beck failed


def published(page: str) -> Iterator[Published]:
    """Read back from the page, so that a run on one machine keeps another machine's chart."""
    for kind in ("gpu", "cpu"):
        inside = around_results(page, kind)[1] if f"<!-- {kind} results -->" in page else ""
        device = re.search(r"^- ((?:cpu|ref|\w+:\d+): .*)", inside, re.MULTILINE)
        if not device:
            continue
        head, _, *lines = inside.strip().partition("\n\n")[0].splitlines()
        ratios: dict[str, float | None] = {}
        for line in lines:
            row = dict(zip(head[2:-2].split(" | "), line[2:-2].split(" | "), strict=True))
            name = row["workload"].removesuffix("/step")
            if row["fastest peer"] != "-" and name not in PROBES:
                ratios[name] = None if row["ratio"] == "-" else float(row["ratio"])
        yield Published(re.sub(r"\\(.)", r"\1", device[1]), ratios)
