"""Prints a random input for the seed that it is given."""

import random
import sys

random.seed(int(sys.argv[1]))
count = random.randint(5, 30)
highest = random.randint(-50, 1000)
print(count)
print(*(random.randint(-1000, highest) for _ in range(count)))
