// Counts the pairs of equal numbers in quadratic time.
#include <algorithm>
#include <iostream>
#include <vector>

int main() {
    int n;
    std::cin >> n;
    std::vector<int> values(n);
    for (int &value : values) std::cin >> value;
    long long pairs = 0;
    for (auto at = values.begin(); at != values.end(); ++at)
        pairs += std::count(values.begin(), at, *at);
    std::cout << pairs << '\n';
}
