"""Counts the routes of a grid of numbers with a dynamic programme over the cells reached."""

import sys

lines = sys.stdin.read().splitlines()
rows, cols = map(int, lines[0].split())
grid = [line.split() for line in lines[1 : rows + 1]]
phrase = lines[rows + 1].split()
ways = {(0, 0): 1} if grid[0][0] == phrase[0] else {}
for symbol in phrase[1:]:
    reached: dict[tuple[int, int], int] = {}
    for (row, col), count in ways.items():
        for r, c in ((row, col + 1), (row + 1, col), (row, col - 1), (row - 1, col)):
            if 0 <= r < rows and 0 <= c < cols and grid[r][c] == symbol:
                reached[r, c] = reached.get((r, c), 0) + count
    ways = reached
print(sum(ways.values()))
