"""ctx_stats: how much output stayed out of the context, and what is on disk."""

import contextlib
import os
from collections import Counter
from typing import Any

from ..hooks.context import data
from . import usage
from .arguments import Arguments
from .budget import counted
from .index import places, sources
from .tool import Call

Figures = dict[str, Any]


def stats(arguments: Arguments, call: Call) -> str:
    return describe(gather(call))


def gather(call: Call) -> Figures:
    threads = data.threads_of(str(call.project))
    figures: Figures = {
        "project": str(call.project),
        "data_root": data.data_root(),
        "index": sources.usage(places.project_index(call))._asdict(),
        "threads": {"count": len(threads), **_activity(threads)},
    }
    if call.thread:
        figures["thread"] = {"id": call.thread, **_activity([call.thread])}
    return figures


def _activity(threads: list[str]) -> Figures:
    calls = [call for thread in threads for call in usage.recorded(thread)]
    return {
        "calls": dict(Counter(tool for tool, _, _ in calls).most_common()),
        "output_bytes": sum(output for _, output, _ in calls),
        "reply_bytes": sum(reply for _, _, reply in calls),
        "disk_bytes": sum(disk_bytes(data.thread_path(thread)) for thread in threads),
    }


def disk_bytes(folder: str) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with contextlib.suppress(FileNotFoundError):
                total += os.lstat(os.path.join(parent, name)).st_size
    return total


def describe(figures: Figures) -> str:
    index, threads = figures["index"], figures["threads"]
    lines = [
        f"Project: {figures['project']}",
        f"Data root: {figures['data_root']}",
        f"Project index: {counted(index['sources'], 'source')}, {index['text_bytes']:,} bytes of text, "
        f"{index['disk_bytes']:,} on disk",
        f"The project's {counted(threads['count'], 'thread')}: {_summary(threads)}",
    ]
    if thread := figures.get("thread"):
        lines.append(f"This thread ({thread['id']}): {_summary(thread)}")
        lines += [f"  {tool}: {count:,}" for tool, count in thread["calls"].items()]
    return "\n".join(lines)


def _summary(activity: Figures) -> str:
    output, replies = activity["output_bytes"], activity["reply_bytes"]
    saved = (
        f" ({(output - replies) * 1000 // output / 10:g}% kept out of context)" if output > replies else ""
    )
    return (
        f"{counted(sum(activity['calls'].values()), 'call')}, {output:,} bytes processed, "
        f"{replies:,} in replies{saved}, {activity['disk_bytes']:,} on disk"
    )
