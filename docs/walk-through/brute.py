"""Tries every run. Slow, and plainly right."""

for _ in range(int(input())):
    count = int(input())
    numbers = list(map(int, input().split()))
    print(max(sum(numbers[start:end]) for end in range(1, count + 1) for start in range(end)))
