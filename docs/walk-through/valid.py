"""Accepts a count from 1 to 100, then a line of that many numbers from -1000 to 1000."""

import sys

first, second = sys.stdin.read().splitlines()
numbers = list(map(int, second.split()))
assert 1 <= int(first) == len(numbers) <= 100
assert all(abs(number) <= 1000 for number in numbers)
