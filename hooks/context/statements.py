"""Keep a thread's requests, and the user's sentences that are most likely to still matter.

Wording says how much a sentence sounds like a rule. Repetition says how routine it is: one whose
word pairs keep coming back in other sentences is this user's way of asking for the next step.
"""

from binascii import crc32
from itertools import pairwise

from .abridging import abridged
from .digest import Event
from .excerpts import CUT, byte_size, clip, one_line
from .prose import MAX_SENTENCE_BYTES, Sentence, join_sentences, own_sentences
from .wording import RULE, is_small_talk, is_substantial, points_back, weigh, words_of

KEPT_STATEMENTS = 64
MAX_SENTENCES = 1500
# A request is kept in two sizes: for a brief with room to spare, and for a crowded one.
REQUEST_BYTES = (1100, 520)
# A long prompt may bring this many statements at full weight. Each further one counts for less.
FULL_WEIGHT_STATEMENTS = 5
# Word pairs are counted in a table of fixed size, one digit a cell.
CELLS = 16384
ZERO = ord("0")
HALVED = bytes.maketrans(b"0123456789", b"0001122334")
# What a sentence loses when its typical word pair has been seen this many times.
ROUTINE_PENALTY = (0, 0, 0, 0.5, 1, 1.5, 2, 2.5, 3, 4)
# Rules can resemble each other too, so the latest few that are worded firmly never sink below this.
FIRM_WEIGHT, FIRM_FLOOR, FIRM_PLACES = 4, 1.4, 10
NO_DIGITS = str.maketrans("", "", "0123456789")


def fold_prompt(state: Event, prompt: str) -> None:
    sentences = own_sentences(abridged(prompt))
    state["count"] = state.get("count", 0) + 1
    request = [_excerpt(prompt, sentences, size) for size in REQUEST_BYTES]
    state["latest"] = request
    # "hi" is no opening task, and "go on" says little without the request before it.
    words = words_of(request[-1])
    if not is_small_talk(words):
        state.setdefault("opening", request)
    if is_substantial(words) and not is_small_talk(words):
        state["substantial"] = request
    if len(sentences) > MAX_SENTENCES:
        sentences = sentences[: MAX_SENTENCES // 2] + sentences[-MAX_SENTENCES // 2 :]
    _fold_statements(state, sentences)


def ranked_statements(state: Event) -> list[Event]:
    """Each with `text`, `order` and `rank`; the likeliest to matter first, and the later of equals."""
    counts = state.get("pairs", "").encode()
    ranked = [
        {**statement, "rank": statement["weight"] - _routine_penalty(counts, statement)}
        for statement in state.get("statements", {}).values()
    ]
    sunk = [entry for entry in ranked if entry["weight"] >= FIRM_WEIGHT and entry["rank"] < FIRM_FLOOR]
    for entry in sorted(sunk, key=lambda entry: (entry["weight"], entry["order"]))[-FIRM_PLACES:]:
        entry["rank"] = FIRM_FLOOR
    return sorted(ranked, key=lambda statement: (statement["rank"], statement["order"]), reverse=True)


def _fold_statements(state: Event, sentences: list[Sentence]) -> None:
    kept = state.setdefault("statements", {})
    counts = bytearray(state.get("pairs", "0" * CELLS).encode())
    fresh: dict[str, Event] = {}
    for index, sentence in enumerate(sentences):
        text, words, weight = _statement(sentence, sentences[index - 1])
        key, cells = f"{crc32(''.join(words).encode(errors='replace')):x}", _cells(words)
        # Saying a rule again does not make it routine.
        if weight <= RULE or not (key in kept or key in fresh):
            for cell in cells:
                counts[cell] = min(counts[cell] + 1, ZERO + 9)
        if weight >= 1:
            fresh[key] = {"key": key, "text": text, "weight": weight, "cells": cells[:: 1 + len(cells) // 16]}
            fresh[key]["order"] = [state["count"], index]
            if sentence.heading:
                fresh[key]["item"] = sentence.text
    best = sorted(fresh.values(), key=lambda new: _routine_penalty(counts, new) - new["weight"])
    for place, new in enumerate(best[: KEPT_STATEMENTS // 2]):
        new["weight"] -= min(2.5, 0.25 * max(0, place + 1 - FULL_WEIGHT_STATEMENTS))
        kept[new["key"]] = new
    # A crowded table would make everything look familiar.
    state["pairs"] = (counts.translate(HALVED) if counts.count(ZERO) < CELLS // 2 else counts).decode()
    if len(kept) > KEPT_STATEMENTS + 16:
        state["statements"] = {
            best["key"]: kept[best["key"]] for best in ranked_statements(state)[:KEPT_STATEMENTS]
        }


def _statement(sentence: Sentence, before: Sentence) -> tuple[str, list[str], float]:
    """The sentence with whatever it needs to keep its meaning alone, its words and its weight."""
    text = sentence.text
    words = words_of(text)
    if text.endswith((":", "：", ":**")) or (text.startswith("#") and len(words) < 6):
        return text, words, weigh(text, words) - 1 if len(words) > 8 else 0
    weight = weigh(text, words) - sentence.amid_output
    heading_weight = weigh(sentence.heading, words_of(f"{sentence.heading}:")) if sentence.heading else 0
    if heading_weight >= RULE:
        # Under "Never:", an item on its own would say the opposite.
        text = f"{clip(sentence.heading.strip('#*:： '), 80)}: {text}"
        return text, words_of(text), max(weight + 1, heading_weight + 1)
    fits = byte_size(before.text + text) <= MAX_SENTENCE_BYTES
    if weight > 2 and sentence.follows and fits and points_back(words):
        text = join_sentences(before.text, text)
        words = words_of(text)
    return text, words, weight


def _cells(words: list[str]) -> list[int]:
    plain = " ".join(words).translate(NO_DIGITS).encode(errors="replace").split()
    return list(dict.fromkeys(crc32(second, crc32(first)) % CELLS for first, second in pairwise(plain)))


def _routine_penalty(counts: bytes | bytearray, statement: Event) -> float:
    seen = sorted([counts[cell] for cell in statement["cells"]]) or [ZERO]
    # Rules share their openings ("do not use the"), so more of one has to be familiar.
    return ROUTINE_PENALTY[seen[len(seen) // (3 if statement["weight"] >= RULE else 2)] - ZERO]


def _excerpt(prompt: str, sentences: list[Sentence], limit: int) -> str:
    """All of a short prompt. Of a long one, the user's first and last sentences: the request is there."""
    if byte_size(prompt) <= limit or not sentences:
        return clip(one_line(prompt[: 4 * limit]), limit)
    chosen: set[int] = set()
    room = limit
    forwards = range(len(sentences))
    for indexes, reserve in ((forwards, limit // 3), (forwards[::-1], 0), (forwards, 0)):
        for index in indexes:
            if index not in chosen:
                if (size := byte_size(sentences[index].text) + 5) > room - reserve:
                    break
                chosen.add(index)
                room -= size
    excerpt = "" if sentences[0].text[:8] in prompt[:16] else CUT
    for index in sorted(chosen):
        is_joined = index == 0 or (index - 1 in chosen and sentences[index].follows)
        excerpt = join_sentences(excerpt if is_joined else f"{excerpt} {CUT}", sentences[index].text)
    return excerpt if prompt.endswith(excerpt[-8:]) else f"{excerpt} {CUT}"
