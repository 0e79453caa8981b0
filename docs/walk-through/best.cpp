// For each list, the largest sum of a run of one or more neighbouring numbers. It has a bug.
#include <algorithm>
#include <iostream>

int main() {
    int lists;
    std::cin >> lists;
    for (int count; lists-- > 0 && std::cin >> count;) {
        long long best = 0, ending_here = 0;
        for (long long number; count-- > 0 && std::cin >> number;) {
            ending_here = std::max(number, ending_here + number);
            best = std::max(best, ending_here);
        }
        std::cout << best << '\n';
    }
}
