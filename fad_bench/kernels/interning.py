"""A hash table that numbers byte strings in the order in which they first appear."""

import secrets

import numpy as np

from fad_bench.core.arrays import Array
from fad_bench.kernels.jit import serial

_MIXER = np.uint64(0x9E3779B97F4A7C15)
_EXACT = 7  # a string of up to this many bytes is its own key
_BLOCK = 128


class Interner:
    """Strings come and go in Arrow's layout: string i is `data[offsets[i] : offsets[i + 1]]`."""

    def __init__(self) -> None:
        self.count = 0
        self._salt = np.uint64(secrets.randbits(64))  # fakes choose their own names
        self._allocate(1024, 1024)

    def add(self, offsets: Array, data: Array) -> Array:
        """Each string's number. Room is made for all to be new, so add them in batches."""
        most_strings = self.count + len(offsets) - 1
        most_bytes = int(self._offsets[self.count] + offsets[-1] - offsets[0])
        if most_strings >= len(self._offsets) or most_bytes > len(self._data):
            held = self.strings()
            self._allocate(most_strings, 2 * most_bytes)
            self.count = 0
            self._insert(*held)
        return self._insert(offsets, data)

    def strings(self) -> tuple[Array, Array]:
        return self._offsets[: self.count + 1], self._data[: self._offsets[self.count]]

    def _allocate(self, n_strings: int, n_bytes: int) -> None:
        size = 1 << (n_strings * 3 // 2).bit_length()
        self._slots = np.zeros((size, 2), dtype=np.uint64)
        self._offsets = np.zeros(size * 2 // 3 + 2, dtype=np.int64)
        self._data = np.empty(max(n_bytes, 8 * size), dtype=np.uint8)

    def _insert(self, offsets: Array, data: Array) -> Array:
        numbers, data = np.empty(len(offsets) - 1, dtype=np.int32), data.view()
        data.flags.writeable = False  # one array type, so that the kernel compiles once
        table = self._slots, self._offsets, self._data, self.count, self._salt
        self.count = _insert(offsets.astype(np.uint64), data, numbers, *table)
        return numbers


@serial
def _insert(
    offsets: Array,
    data: Array,
    numbers: Array,
    slots: Array,
    held_offsets: Array,
    held: Array,
    count: int,
    salt: np.uint64,
) -> int:
    """A slot holds a key, which is never 0, and the number of its string."""
    mask, one = np.uint64(len(slots) - 1), np.uint64(1)
    keys, homes = np.empty(_BLOCK, np.uint64), np.empty(_BLOCK, np.uint64)
    for first in range(0, len(numbers), _BLOCK):
        size = min(_BLOCK, len(numbers) - first)
        for i in range(size):
            keys[i] = _key(data, offsets[first + i], offsets[first + i + 1], salt)
            homes[i] = (_mixed(keys[i] ^ salt) * _MIXER >> np.uint64(32)) & mask
        for i in range(size):  # no branch depends on these loads, so their cache misses overlap
            numbers[first + i] = slots[homes[i], 1]
        for i in range(size):
            start, end, slot = offsets[first + i], offsets[first + i + 1], homes[i]
            while slots[slot, 0] != 0:
                if slots[slot, 0] == keys[i] and (
                    end - start <= _EXACT
                    or _same(data, start, end, held, held_offsets, slots[slot, 1])
                ):
                    break
                slot = (slot + one) & mask
            if slots[slot, 0] == 0:
                slots[slot, 0], slots[slot, 1] = keys[i], count
                place = held_offsets[count]
                for position in range(start, end):
                    held[place] = data[position]
                    place += 1
                count += 1
                held_offsets[count] = place
            numbers[first + i] = slots[slot, 1]
    return count


@serial
def _mixed(value: np.uint64) -> np.uint64:
    value *= _MIXER
    return value ^ (value >> np.uint64(32))


@serial
def _key(data: Array, start: np.uint64, end: np.uint64, salt: np.uint64) -> np.uint64:
    """A 1 followed by a short string's bytes, or a long string's hash with the top bit set."""
    key = np.uint64(1)
    if end - start <= _EXACT:
        for position in range(start, end):
            key = key << np.uint64(8) | data[position]
        return key
    for position in range(start, end):
        key = (key ^ salt ^ data[position]) * _MIXER
    return key | np.uint64(1 << 63)


@serial
def _same(
    data: Array, start: np.uint64, end: np.uint64, held: Array, offsets: Array, number: np.uint64
) -> bool:
    place = np.uint64(offsets[number])
    if np.uint64(offsets[number + np.uint64(1)]) - place != end - start:
        return False
    difference = 0
    for step in range(end - start):
        difference |= data[start + step] ^ held[place + step]
    return difference == 0
