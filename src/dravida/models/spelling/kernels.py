"""The loops over words' features. They are plain Python that Numba compiles: see `ngram.compiling`."""

import zlib

import numpy as np

# What a kind of feature cuts from a word's cell in a column.
WHOLE, BEGINNING, ENDING, GRAMS = range(4)
SHAPE_LENGTH = 12

_ONES = 0xFFFFFFFF
_CRC = np.array([zlib.crc32(bytes([byte]), _ONES) ^ _ONES for byte in range(256)], np.int64)
_MARKS = 4096


def _crc32(codes: np.ndarray, start: int, end: int, so_far: int) -> int:
    """`zlib.crc32` of their UTF-8, with `?` for half a surrogate pair."""
    state = so_far ^ _ONES
    for position in range(start, end):
        code = int(codes[np.uint64(position)])
        if code < 0x80 or 0xD800 <= code < 0xE000:
            state = int(_CRC[(state ^ (code if code < 0x80 else 63)) & 0xFF]) ^ (state >> 8)
            continue
        more = 1 + (code >= 0x800) + (code >= 0x10000)
        state = int(_CRC[(state ^ (0xFF80 >> more | code >> 6 * more)) & 0xFF]) ^ (state >> 8)
        for following in range(more - 1, -1, -1):
            state = int(_CRC[(state ^ (0x80 | code >> 6 * following & 0x3F)) & 0xFF]) ^ (state >> 8)
    return state ^ _ONES


def _same(codes: np.ndarray, start: int, end: int, others: np.ndarray, other_start: int, other_end: int) -> bool:
    if end - start != other_end - other_start:
        return False
    at = 0
    while start + at < end and codes[np.uint64(start + at)] == others[np.uint64(other_start + at)]:
        at += 1
    return start + at == end


def cut(
    codes: np.ndarray, starts: np.ndarray, ends: np.ndarray, kinds: np.ndarray, once: bool, most: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each feature's hash; its kind, start and end; and where each word's features begin.

    `starts` and `ends` are (column, word). A row of `kinds` is a column, a way to cut, a size and a prefix's hash.
    """
    hashes, pieces = np.empty(most, np.uint32), np.empty((most, 3), np.int32)
    bounds, last_word = np.zeros(starts.shape[1] + 1, np.int64), np.full(_MARKS, -1, np.int32)
    count = 0
    for word in range(starts.shape[1]):
        for kind in range(len(kinds)):
            column, way, size = kinds[kind, 0], kinds[kind, 1], int(kinds[kind, 2])
            first, stop = int(starts[column, word]), int(ends[column, word])
            if stop < first:
                continue
            if way != GRAMS:
                size = stop - first if way == WHOLE else min(size, stop - first)
                first = stop - size if way == ENDING else first
                stop = first + size
            for start in range(first, stop - size + 1):
                value, is_new = _crc32(codes, start, start + size, int(kinds[kind, 3])), True
                if once and last_word[value % _MARKS] == word:
                    for other in range(bounds[word], count):
                        if hashes[other] == value and _same(
                            codes, start, start + size, codes, pieces[other, 1], pieces[other, 2]
                        ):
                            is_new = False
                            break
                if is_new:
                    last_word[value % _MARKS], hashes[count] = word, value
                    pieces[count, 0], pieces[count, 1], pieces[count, 2] = kind, start, start + size
                    count += 1
        bounds[word + 1] = count
    return hashes[:count], pieces[:count], bounds


def find(hashes: np.ndarray, known: np.ndarray, firsts: np.ndarray, shift: int) -> np.ndarray:
    """Each hash's first place among the sorted `known`, or the place after them. `firsts` is by a hash's top bits."""
    places = np.empty(len(hashes), np.int64)
    for at in range(len(hashes)):
        place = np.uint64(firsts[hashes[at] >> shift])
        while place < len(known) and known[place] < hashes[at]:
            place += np.uint64(1)
        places[at] = np.int64(place) if place < len(known) and known[place] == hashes[at] else len(known)
    return places


def confirm(
    places: np.ndarray,
    known: np.ndarray,
    letters: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    codes: np.ndarray,
    pieces: np.ndarray,
    prefix_lengths: np.ndarray,
) -> None:
    """Move each of `places` to the name that is really the feature's, among those of its hash, or past them all.

    The known names lie in `letters`. With the hash, the length and the piece alike, the prefix is too.
    """
    for at in range(len(places)):
        place = places[at]
        while place < len(known) and not _same(
            codes, pieces[at, 1], pieces[at, 2], letters, starts[place] + prefix_lengths[pieces[at, 0]], ends[place]
        ):
            place = place + 1 if place + 1 < len(known) and known[place + 1] == known[place] else len(known)
        places[at] = place


def row_sums(table: np.ndarray, rows: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """The sum of the table's rows for each run of `rows`. A row past its end counts nothing."""
    sums = np.zeros((len(bounds) - 1, table.shape[1]), np.float32)
    for run in range(len(sums)):
        total = sums[run]
        for at in range(bounds[run], bounds[run + 1]):
            if rows[at] < len(table):
                np.add(total, table[rows[at]], total)
    return sums


def shapes(categories: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The letters of each word's categories, two to a character, with repeats of a pair left out; and their count."""
    letters, counts = np.zeros((len(starts), SHAPE_LENGTH + 1), np.int32), np.empty(len(starts), np.int64)
    for word in range(len(starts)):
        at, end, count = 2 * starts[word], 2 * ends[word], 0
        while at < end and count < SHAPE_LENGTH:
            after = at + 2
            while (
                after + 1 < end and categories[after] == categories[at] and categories[after + 1] == categories[at + 1]
            ):
                after += 2
            letters[word, count] = categories[at]
            if after > at + 2:
                letters[word, count + 1] = categories[at + 1]
                count, at = count + 2, after
            else:
                count, at = count + 1, at + 1
        counts[word] = min(count, SHAPE_LENGTH)
    return letters, counts


HELPERS = (_crc32, _same)
