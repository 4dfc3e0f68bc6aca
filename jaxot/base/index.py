"""Tables on the host that number distinct keys."""

import numpy as np

from jaxot.base.arrays import Growing, bounds_of, entries, spans

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_EMPTY = -1
_SMALL = 1 << 14


class KeyIndex:
    """A vectorised hash table of rows of `width` items. Whole keys are compared."""

    def __init__(self, dtype: type[np.generic], width: int) -> None:
        self._dtype, self._width = np.dtype(dtype), width
        words = max(1, -(-width * self._dtype.itemsize // 8))
        self._words = Growing(np.uint64, words)
        self._multipliers = _scramble(np.arange(1, words + 1, dtype=np.uint64) * _GOLDEN) | 1
        self._slots = np.full(1 << 12, _EMPTY, np.int32)
        self._slot_of_number = Growing(np.int32)

    @classmethod
    def of(cls, keys: np.ndarray) -> "KeyIndex":
        """An index that numbers these distinct keys in their order."""
        index = cls(keys.dtype.type, keys.shape[1])
        index._words.append(index._as_words(keys))
        index._rebuild(max(4 * len(keys), len(index._slots) - 1))
        return index

    def __len__(self) -> int:
        return len(self._words)

    @property
    def nbytes(self) -> int:
        return self._words.nbytes + self._slots.nbytes + self._slot_of_number.nbytes

    @property
    def keys(self) -> np.ndarray:
        """The keys, in the order of their numbers."""
        return self._words.array.view(self._dtype)[:, : self._width]

    def add(self, keys: np.ndarray) -> np.ndarray:
        """The number of each key. New keys get the numbers from `len(self)` on, in no set order."""
        words = self._as_words(keys)
        # Each round of probes has a fixed cost. Small tables can afford the room to need few.
        room = 8 if len(self) + len(words) < _SMALL else 1
        if room * (2 * len(self) + len(words) * 4 // 3) > len(self._slots):
            self._rebuild(room * (4 * len(self) + 2 * len(words)))
        slots = self._first_slots(words)
        numbers = self._occupants(slots, words)
        pending = self._mismatches(numbers, words)
        while len(pending):
            slots[pending] = moved = (slots.take(pending) + 1) & (len(self._slots) - 1)
            rest = words.take(pending, axis=0)
            numbers[pending] = found = self._occupants(moved, rest)
            pending = pending.take(self._mismatches(found, rest))
        return numbers

    def add_in_order(self, keys: np.ndarray) -> np.ndarray:
        """Like `add`, but new keys are numbered as they appear, whatever their hashes are."""
        known, numbers = len(self), self.add(keys)
        (new,) = (numbers >= known).nonzero()
        order = np.argsort(np.unique(numbers.take(new), return_index=True)[1])
        renumbered = (known + np.argsort(order)).astype(np.int32)
        self._slots[self._slot_of_number.array[known:]] = renumbered
        for each in (self._words.array, self._slot_of_number.array):
            each[known:] = each[known:].take(order, axis=0)
        numbers[new] = renumbered.take(numbers.take(new) - known)
        return numbers

    def _as_words(self, keys: np.ndarray) -> np.ndarray:
        full = self._words.array.shape[1] * 8 // self._dtype.itemsize
        if self._width == full:
            return np.ascontiguousarray(keys, self._dtype).view(np.uint64)
        padded = np.zeros((len(keys), full), self._dtype)
        padded[:, : self._width] = keys
        return padded.view(np.uint64)

    def _first_slots(self, words: np.ndarray) -> np.ndarray:
        hashes = _scramble(words @ self._multipliers if words.shape[1] > 1 else words[:, 0])
        hashes >>= np.uint64(65 - len(self._slots).bit_length())
        return hashes.view(np.int64)

    def _occupants(self, slots: np.ndarray, words: np.ndarray) -> np.ndarray:
        """The number in each slot, after one of the keys that want an empty slot has taken it."""
        found = self._slots.take(slots)
        (claimants,) = (found == _EMPTY).nonzero()
        if len(claimants):
            wanted = slots.take(claimants)
            self._slots[wanted] = claimants
            winners = claimants[self._slots.take(wanted) == claimants]
            taken = slots.take(winners)
            self._slots[taken] = np.arange(len(self), len(self) + len(winners))
            self._slot_of_number.append(taken)
            self._words.append(words.take(winners, axis=0))
            found[claimants] = self._slots.take(wanted)
        return found

    def _mismatches(self, numbers: np.ndarray, words: np.ndarray) -> np.ndarray:
        differs = self._words.array.take(numbers, axis=0) != words
        if words.shape[1] in (1, 2, 4, 8):
            # Reading a row of flags as one integer is far faster than `any` on a short axis.
            return (differs.view(f"u{words.shape[1]}")[:, 0] != 0).nonzero()[0]
        return differs.any(axis=1).nonzero()[0]

    def _rebuild(self, capacity: int) -> None:
        self._slots = np.full(1 << capacity.bit_length(), _EMPTY, np.int32)
        numbers = np.arange(len(self))
        slots = self._first_slots(self._words.array)
        self._slot_of_number.pad(len(self), 0)
        while len(numbers):
            self._slot_of_number.array[numbers] = slots
            free = self._slots.take(slots) == _EMPTY
            self._slots[slots[free]] = numbers[free]
            lost = self._slots.take(slots) != numbers
            numbers = numbers[lost]
            slots = (slots[lost] + 1) & (len(self._slots) - 1)


class RaggedIndex:
    """Numbers distinct rows of any length above 0. An entry is `width` 64-bit words.

    Rows are looked up by a hash, and then compared whole. The numbers below `singles` are kept for
    the rows [0], [1] and so on, which the caller can then number without asking.
    """

    def __init__(self, width: int = 1, singles: int = 0) -> None:
        self._hashes, self._singles = KeyIndex(np.uint64, 1), singles
        self._bounds = Growing(np.int64)
        self._entries = Growing(np.uint64, width)
        self._bounds.append(np.arange(singles + 1))
        self._entries.append(np.arange(singles)[:, None])

    def __len__(self) -> int:
        return self._singles + len(self._hashes)

    @property
    def nbytes(self) -> int:
        return self._hashes.nbytes + self._bounds.nbytes + self._entries.nbytes

    def add(self, joined: np.ndarray, counts: np.ndarray, salt: int = 0) -> np.ndarray:
        """The number of each row. `joined` is [entry, word], with the rows one after another."""
        known, bounds = len(self), bounds_of(counts)
        numbers = self._hashes.add(row_hashes(joined, bounds, salt)[:, None]) + self._singles
        new = examples(numbers, known)
        self._bounds.append(counts.take(new).cumsum() + len(self._entries))
        self._entries.append(joined.take(entries(bounds, new)[0], axis=0))
        clashing = self._differing(numbers, joined, bounds, new)
        if len(clashing):
            own = joined.take(entries(bounds, clashing)[0], axis=0)
            numbers[clashing] = self.add(own, counts.take(clashing), salt + 1)
        return numbers

    def rows(self, numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The entries of these rows, joined, and how many each has."""
        positions, counts = entries(self._bounds.array, numbers)
        return self._entries.array.take(positions, axis=0), counts

    def size(self, numbers: np.ndarray) -> int:
        """How many entries these rows have in all."""
        bounds = self._bounds.array
        return int((bounds[1:].take(numbers) - bounds.take(numbers)).sum())

    def _differing(
        self, numbers: np.ndarray, joined: np.ndarray, bounds: np.ndarray, stored: np.ndarray
    ) -> np.ndarray:
        """The rows that only share a hash with the one of their number."""
        unchecked = np.ones(len(numbers), bool)
        unchecked[stored] = False
        (rows,) = unchecked.nonzero()
        given, counts = entries(bounds, rows)
        starts = self._bounds.array.take(numbers.take(rows))
        differs = self._bounds.array[1:].take(numbers.take(rows)) - starts != counts
        kept = self._entries.array.take(spans(starts, counts), axis=0, mode="clip")
        unequal = np.flatnonzero(kept != joined.take(given, axis=0)) // joined.shape[1]
        differs[np.searchsorted(counts.cumsum(), unequal, side="right")] = True
        return rows[differs]


def row_hashes(joined: np.ndarray, bounds: np.ndarray, salt: int) -> np.ndarray:
    mixed = np.full(len(joined), salt + 1, np.uint64) * _GOLDEN
    for word in joined.T:
        mixed = _scramble(_scramble(mixed + word))
    return np.add.reduceat(mixed, bounds[:-1]) if len(joined) else mixed


def examples(numbers: np.ndarray, known: int) -> np.ndarray:
    """For each number from `known` on, one position at which it stands."""
    (new,) = (numbers >= known).nonzero()
    found = np.empty(numbers.max(initial=known - 1) + 1 - known, np.intp)
    found[numbers.take(new) - known] = new
    return found


def _scramble(words: np.ndarray) -> np.ndarray:
    mixed = words >> np.uint64(29)
    mixed ^= words
    mixed *= _GOLDEN
    return mixed
