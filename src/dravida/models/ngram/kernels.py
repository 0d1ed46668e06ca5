"""The loops that define n-gram features, for training and prediction alike.

They are plain Python that Numba compiles (see `compiling`). All of them stand in this file, because Numba's disk cache
notices changes only to the file of the function that it compiles.

Features belong to tokens, not to positions, so each distinct token of a batch is hashed and scored only once.
Changing any constant here changes what stored models mean.
"""

import numpy as np

# The kinds of character, kept above the code point in a character table's entry.
SPACE, DROPPED, JOINER, LETTER, PUNCTUATION, EMOJI = range(6)
KIND_SHIFT = 24
CODE_MASK = (1 << KIND_SHIFT) - 1

# Each block of features has its own range of buckets, and is scaled to unit length by itself.
CHARACTERS, SOUNDS, WORDS = range(3)
BLOCKS = 3
BUCKET_BITS = 20
BUCKETS = BLOCKS << BUCKET_BITS
LONGEST_GRAM = 5

MAX_SYMBOLS = 3  # in one character's spelling, or one pair's replacement
LANES = 6  # a table's width is a multiple of this
_EDGE = 32
_TEXT_START = 1
_TOKENS_IN_CACHE = 256

# What a token does to those around it, and how many tokens a negation reaches.
NO_ROLE, LEADING, TRAILING, ENDING, STOP = range(5)
ROLE_BITS = 3
CUE_SLOTS = 2048
_LONGEST_CUE = 10
_LEADING_REACH, _TRAILING_REACH = 3, 2

# The flags of a text's scripts. The first four are in the order of their Unicode blocks.
TAMIL, TELUGU, KANNADA, MALAYALAM, LATIN, DEVANAGARI, OTHER_SCRIPT = (1 << bit for bit in range(7))

Tables = tuple[np.ndarray, np.ndarray, np.ndarray]
Heads = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]


def _mix(state: int, value: int) -> int:
    # Stays under 2**63, so that Python's integers and the machine's agree.
    state = ((state ^ value) * 0x5BD1E995) & 0xFFFFFFFF
    return state ^ (state >> 15)


def _bucket(block: int, state: int) -> int:
    return (block << BUCKET_BITS) | (_mix(state, 0x9E37) >> (32 - BUCKET_BITS))


def _hash(codes: np.ndarray, start: int, end: int) -> int:
    state = 0x1B873593
    for position in range(start, end):
        state = _mix(state, int(codes[np.uint64(position)]))
    return state


def _intern(letters: np.ndarray, starts: np.ndarray, count: int, end: int, slots: np.ndarray) -> int:
    """The number of the token that ends `letters`; `count` if it is new."""
    start = starts[count]
    mask = len(slots) - 1
    slot = _hash(letters, start, end) & mask
    while slots[slot]:
        known = slots[slot] - 1
        other = starts[known]
        if starts[known + 1] - other == end - start:
            offset = 0
            while start + offset < end and letters[np.uint64(other + offset)] == letters[np.uint64(start + offset)]:
                offset += 1
            if start + offset == end:
                return known
        slot = (slot + 1) & mask
    slots[slot] = count + 1
    return count


def _compose(letters: np.ndarray, start: int, end: int, last: int, compositions: np.ndarray) -> int:
    """Join `last` to the letters before it if a composition says so. Gives the token's new end, or -1."""
    for rule in range(len(compositions)):
        if compositions[rule, 2] == last and end > start and compositions[rule, 1] == letters[end - 1]:
            if compositions[rule, 0] == 0:
                letters[end - 1] = compositions[rule, 3]
                return end
            if end - 1 > start and compositions[rule, 0] == letters[end - 2]:
                letters[end - 2] = compositions[rule, 3]
                return end - 1
    return -1


def decode(data: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The code points of Arrow's UTF-8 strings, and each one's start and end among them."""
    codes, spans = np.empty(offsets[-1] - offsets[0], np.uint32), np.empty((len(offsets) - 1, 2), np.int64)
    count = 0
    for text in range(len(spans)):
        spans[text, 0], position, stop = count, offsets[text], offsets[text + 1]
        while position < stop:
            code, size = int(data[np.uint64(position)]), 1
            if code >= 0xC0:
                size = min(2 + (code >= 0xE0) + (code >= 0xF0), stop - position)
                code &= 0x7F >> size
                for following in range(position + 1, position + size):
                    code = code << 6 | int(data[np.uint64(following)]) & 0x3F
            codes[np.uint64(count)] = min(code, 0x10FFFF)
            count, position = count + 1, position + size
        spans[text, 1] = count
    return codes[:count], spans


def flagged(codes: np.ndarray, flags: np.ndarray) -> np.ndarray:
    """The positions of the code points whose flag is set."""
    positions, count = np.empty(len(codes), np.int64), 0
    for position in range(len(codes)):
        if flags[codes[position]]:
            positions[count] = position
            count += 1
    return positions[:count]


def tokenize(
    codes: np.ndarray, spans: np.ndarray, characters: np.ndarray, composes: np.ndarray, compositions: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Normalise, lower-case and split texts into runs of letters, runs of punctuation and single emoji.

    Gives every token's number, where each text's tokens start, and the distinct tokens' letters and starts.
    """
    tokens = np.empty(len(codes), np.int32)
    text_starts = np.zeros(len(spans) + 1, np.int64)
    letters = np.empty(len(codes), np.int32)
    starts = np.empty(len(codes) + 2, np.int64)
    starts[0] = 0
    slots = np.zeros(256, np.int32)
    token_count = distinct = end = 0
    for text in range(len(spans)):
        position, stop = spans[text, 0], spans[text, 1]
        while 2 * (distinct + stop - position) >= len(slots):
            slots = np.zeros(4 * len(slots), np.int32)
            for known in range(distinct):
                _intern(letters, starts, known, starts[known + 1], slots)
        open_kind = SPACE
        for at in range(position, stop + 1):
            entry = characters[codes[np.uint64(at)]] if at < stop else 0
            kind, code = entry >> KIND_SHIFT, entry & CODE_MASK
            if composes[np.uint32(code)]:
                composed_end = _compose(letters, starts[distinct], end, code, compositions)
                if composed_end >= 0:
                    end = composed_end
                    continue
            if kind in (DROPPED, JOINER):
                continue
            if open_kind != SPACE and (kind != open_kind or kind == EMOJI):
                token = _intern(letters, starts, distinct, end, slots)
                tokens[token_count] = token
                token_count += 1
                if token == distinct:
                    distinct += 1
                    starts[distinct] = end
                end = starts[distinct]
            open_kind = kind
            if kind != SPACE:
                letters[np.uint64(end)] = code
                end += 1
        text_starts[text + 1] = token_count
    return tokens[:token_count], text_starts, letters[:end], starts[: distinct + 1]


def _push(key: np.ndarray, end: int, symbol: int, pairs: np.ndarray) -> int:
    replacement = pairs[key[end - 1], symbol]
    if replacement < 0:
        key[end] = symbol
        return end + 1
    end -= 1
    while replacement:
        key[end] = replacement & 0xFF
        replacement >>= 8
        end += 1
    return end


def sound_key(word: np.ndarray, key: np.ndarray, spellings: np.ndarray, pairs: np.ndarray, folds: np.ndarray) -> int:
    """Write the cross-script key of `word` into `key`, from index 1, and give its end."""
    key[0] = _EDGE
    end = 1
    for code in word:
        symbols = spellings[code]
        while symbols:
            end = _push(key, end, symbols & 0xFF, pairs)
            symbols >>= 8
    end = _push(key, end, 36, pairs)  # "$"
    kept = 1
    for position in range(1, end):
        symbol = folds[key[position]]
        if symbol and symbol != key[kept - 1]:
            key[kept] = symbol
            kept += 1
    return kept


def sound_keys(
    codes: np.ndarray, starts: np.ndarray, ends: np.ndarray, sounding: Tables
) -> tuple[np.ndarray, np.ndarray]:
    """The words' keys end to end, each with a spare place on both sides, and where each begins."""
    keys = np.empty(MAX_SYMBOLS * (MAX_SYMBOLS * len(codes) + 2 * len(starts)), np.int32)
    bounds = np.zeros(len(starts) + 1, np.int64)
    for word in range(len(starts)):
        end = sound_key(codes[starts[word] : ends[word]], keys[bounds[word] :], sounding[0], sounding[1], sounding[2])
        bounds[word + 1] = bounds[word] + end + 1
    return keys[: bounds[-1]], bounds


def _add_grams(edged: np.ndarray, length: int, shortest: int, block: int, buckets: np.ndarray, count: int) -> int:
    for start in range(length):
        state = 0x2C1B3C6D
        for size in range(1, min(LONGEST_GRAM, length - start) + 1):
            state = _mix(state, int(edged[np.uint64(start + size - 1)]))
            # Only the first of a run counts, so that "sooooo" does not drown the rest of its text.
            repeated = start > 0 and edged[start - 1] == edged[start] == edged[np.uint64(start + size - 1)]
            if size >= shortest and not repeated and (size > 1 or edged[start] != _EDGE):
                buckets[np.uint64(count)] = _bucket(block, state)
                count += 1
    return count


def token_features(
    letters: np.ndarray, starts: np.ndarray, spellings: np.ndarray, pairs: np.ndarray, folds: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each distinct token's buckets, where they start, and the hash that stands for it in a pair of tokens."""
    distinct = len(starts) - 1
    longest = 0
    for token in range(distinct):
        longest = max(longest, starts[token + 1] - starts[token])
    edged = np.empty(longest + 2, np.int32)
    key = np.empty(MAX_SYMBOLS * (MAX_SYMBOLS * longest + 1) + 2, np.int32)
    buckets = np.empty(2 * LONGEST_GRAM * (starts[-1] - starts[0] + 2 * distinct), np.int32)
    bucket_starts = np.zeros(distinct + 1, np.int64)
    identities = np.empty(distinct, np.int64)
    count = 0
    for token in range(distinct):
        word = letters[starts[token] : starts[token + 1]]
        key_end = sound_key(word, key, spellings, pairs, folds)
        needed = count + LONGEST_GRAM * (len(word) + key_end + 4)
        if needed > len(buckets):
            buckets = np.concatenate((buckets, np.empty(needed, np.int32)))
        edged[0] = edged[len(word) + 1] = key[key_end] = _EDGE
        for position in range(len(word)):
            edged[position + 1] = word[position]
        count = _add_grams(edged, len(word) + 2, 1, CHARACTERS, buckets, count)
        identities[token] = _hash(word, 0, len(word))
        buckets[count] = _bucket(WORDS, int(identities[token]))
        count += 1
        if key_end > 1:
            count = _add_grams(key, key_end + 1, 3, SOUNDS, buckets, count)
            identities[token] = _hash(key, 0, key_end)
            buckets[count] = _bucket(WORDS, int(identities[token]))
            count += 1
        bucket_starts[token + 1] = count
    return buckets[:count], bucket_starts, identities


def pair_features(tokens: np.ndarray, text_starts: np.ndarray, identities: np.ndarray) -> np.ndarray:
    """For every token, the bucket of it and the token before it."""
    buckets = np.empty(len(tokens), np.int32)
    for text in range(len(text_starts) - 1):
        previous = _TEXT_START
        for position in range(text_starts[text], text_starts[text + 1]):
            identity = int(identities[tokens[position]])
            buckets[position] = _bucket(WORDS, _mix(_mix(previous, 0x85EB), identity))
            previous = identity
    return buckets


def cue_hash(cue: str, is_whole_word: bool) -> int:
    """From the last letter backwards, so that `_role` meets every ending on its way to the whole word."""
    state = 0x2C1B3C6D
    for code in [*map(ord, reversed(cue)), *[_EDGE] * is_whole_word]:
        state = _mix(state, code)
    return state


def _cue(cues: np.ndarray, state: int) -> int:
    """`cues` is an open-addressed table, whose entries are a hash and then a role."""
    slot = state % CUE_SLOTS
    while cues[slot] and cues[slot] >> ROLE_BITS != state:
        slot = (slot + 1) % CUE_SLOTS
    return int(cues[slot]) & ((1 << ROLE_BITS) - 1)


def _role(word: np.ndarray, cues: np.ndarray) -> int:
    end = len(word)
    while end > 1 and word[end - 1] == word[end - 2]:
        end -= 1
    state, role = 0x2C1B3C6D, NO_ROLE
    for size in range(1, min(end, _LONGEST_CUE) + 1):
        state = _mix(state, int(word[end - size]))
        if size == end:
            return _cue(cues, _mix(state, _EDGE)) or role
        role = role or _cue(cues, state)
    return role


def negated(
    tokens: np.ndarray,
    text_starts: np.ndarray,
    letters: np.ndarray,
    starts: np.ndarray,
    characters: np.ndarray,
    cues: np.ndarray,
) -> np.ndarray:
    """For every token, whether a word near it, or its own ending, negates it."""
    roles = np.empty(len(starts) - 1, np.uint8)
    for token in range(len(roles)):
        word = letters[starts[token] : starts[token + 1]]
        roles[token] = _role(word, cues) if characters[word[0]] >> KIND_SHIFT == LETTER else STOP
    found = np.zeros(len(tokens), np.bool_)
    for text in range(len(text_starts) - 1):
        start, end = text_starts[text], text_starts[text + 1]
        for position in range(start, end):
            role = roles[tokens[position]]
            if role in (NO_ROLE, STOP):
                continue
            found[position] = role == ENDING
            step, reach = (1, _LEADING_REACH) if role == LEADING else (-1, _TRAILING_REACH - (role == ENDING))
            for near in range(position + step, position + step * (reach + 1), step):
                if near < start or near >= end or roles[tokens[near]] != NO_ROLE:
                    break
                found[near] = True
    return found


def _scripts(letters: np.ndarray, starts: np.ndarray, characters: np.ndarray) -> np.ndarray:
    """Each distinct token's flags. A letter by itself, as in ಠ_ಠ, says no more than a Latin one does."""
    found = np.zeros(len(starts) - 1, np.uint8)
    for token in range(len(found)):
        for position in range(starts[token], starts[token + 1]):
            code = letters[position]
            if characters[code] >> KIND_SHIFT != LETTER or code < 65:
                continue
            if code < 0x250 or starts[token + 1] - starts[token] == 1:
                found[token] |= LATIN
            elif 0x0B80 <= code < 0x0D80:
                found[token] |= 1 << ((code - 0x0B80) >> 7)
            else:
                found[token] |= DEVANAGARI if 0x0900 <= code < 0x0980 else OTHER_SCRIPT
    return found


def _row(index: np.ndarray, bucket: int) -> int:
    """A bucket's row of weights, or 0. An entry of `index` is the count of used buckets before it, then 32 flags."""
    entry, place = int(index[np.uint32(bucket >> 5)]), bucket & 31
    flags, ones = entry & ((2 << place) - 1), 0
    while flags:  # the compiler knows this loop, and makes it one instruction
        flags &= flags - 1
        ones += 1
    return ((entry >> 32) + ones) * ((entry >> place) & 1)


def _add_rows(
    table: np.ndarray, rows: np.ndarray, start: int, end: int, column: np.uint32, sums: np.ndarray, at: int
) -> None:
    """Add up `LANES` columns of some rows. Each total has a name of its own, so that it stays in a register."""
    first = second = third = fourth = fifth = sixth = np.float32(0)
    for position in range(np.uint64(start), np.uint64(end)):
        row = np.uint32(rows[position])
        first += table[row, column]
        second += table[row, column + 1]
        third += table[row, column + 2]
        fourth += table[row, column + 3]
        fifth += table[row, column + 4]
        sixth += table[row, column + 5]
    for lane, total in enumerate((first, second, third, fourth, fifth, sixth)):
        sums[np.uint64(at + lane)] += total


def _add_token_sums(
    buckets: np.ndarray, bucket_starts: np.ndarray, index: np.ndarray, table: np.ndarray, sums: np.ndarray
) -> None:
    """For each token and block, the sum of its features' rows. `buckets` is overwritten."""
    width = table.shape[1]
    blocks = (buckets >> BUCKET_BITS).astype(np.uint8)
    # Looking all rows up first lets the processor overlap the cache misses.
    for position in range(len(buckets)):
        buckets[position] = _row(index, int(buckets[position]))
    for token in range(len(bucket_starts) - 1):
        start, stop = bucket_starts[token], bucket_starts[token + 1]
        while start < stop:
            block, end = int(blocks[start]), start + 1
            while end < stop and blocks[np.uint64(end)] == block:
                end += 1
            for column in range(0, width, LANES):
                _add_rows(table, buckets, start, end, np.uint32(column), sums[token], block * width + column)
            start = end


def score(
    codes: np.ndarray, spans: np.ndarray, reading: Tables, sounding: Tables, cues: np.ndarray, heads: Heads
) -> tuple[np.ndarray, np.ndarray]:
    """Each text's logits, in the columns of `table`, and the scripts of its words.

    A row of `table` has, for each model in turn, a feature's weights and then its squared idf, whose column `ends`
    gives. Row 0 is all zero. `denials` has what a negated token adds to each column, as a multiple of its own weight.
    """
    index, table, ends, denials = heads
    tokens, text_starts, letters, starts = tokenize(codes, spans, *reading)
    width, distinct = table.shape[1], len(starts) - 1
    sums, identities = np.zeros((distinct, BLOCKS * width), np.float32), np.empty(distinct, np.int64)
    for first in range(0, distinct, _TOKENS_IN_CACHE):
        last = first + _TOKENS_IN_CACHE
        buckets, bucket_starts, found = token_features(letters, starts[first : last + 1], *sounding)
        identities[first:last] = found
        _add_token_sums(buckets, bucket_starts, index, table, sums[first:last])
    pair_rows = pair_features(tokens, text_starts, identities)
    for position in range(len(pair_rows)):
        pair_rows[position] = _row(index, int(pair_rows[position]))
    is_negated = np.zeros(len(tokens), np.bool_)
    if denials.any():
        is_negated = negated(tokens, text_starts, letters, starts, reading[0], cues)
    token_scripts = _scripts(letters, starts, reading[0])

    logits, scripts = np.zeros((len(spans), width), np.float32), np.zeros(len(spans), np.uint8)
    last_text, last_negated = np.full(distinct, -1, np.int32), np.full(distinct, -1, np.int32)
    total, block_denials = np.empty(BLOCKS * width, np.float32), denials.repeat(BLOCKS).reshape(-1, BLOCKS).T.ravel()
    for text in range(len(spans)):
        total[:] = 0
        start, end = text_starts[text], text_starts[text + 1]
        for position in range(start, end):
            token = np.uint32(tokens[position])
            if last_text[token] != text:
                last_text[token] = text
                scripts[text] |= token_scripts[token]
                for column in range(BLOCKS * width):
                    total[column] += sums[token, column]
            if is_negated[position] and last_negated[token] != text:
                last_negated[token] = text
                for column in range(BLOCKS * width):
                    total[column] += sums[token, column] * block_denials[column]
        for column in range(0, width, LANES):
            _add_rows(table, pair_rows, start, end, np.uint32(column), total, WORDS * width + column)
        for block in range(BLOCKS):
            first = 0
            for last in ends:
                squared_length = total[block * width + last]
                if squared_length > 0:
                    scale = 1 / np.sqrt(squared_length)
                    for column in range(np.uint64(first), np.uint64(last)):
                        logits[text, column] += total[np.uint64(block * width) + column] * scale
                first = last + 1
    return logits, scripts


HELPERS = (_mix, _bucket, _hash, _intern, _compose, _push, sound_key, _add_grams, _row, _add_rows, _cue, _role)
STAGES = (tokenize, token_features, pair_features, _add_token_sums, negated, _scripts)
