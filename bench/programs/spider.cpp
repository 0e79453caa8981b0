// The spider problem as a contestant would solve it: scanf and sort.
#include <algorithm>
#include <cstdio>
#include <vector>

int main() {
    int n, m, k;
    if (scanf("%d %d %d", &n, &m, &k) != 3) return 1;
    std::vector<std::pair<int, int>> rungs(m);
    for (auto& [height, left] : rungs)
        if (scanf("%d %*d %d", &left, &height) != 2) return 1;
    std::sort(rungs.rbegin(), rungs.rend());
    for (auto [height, left] : rungs) k += (k == left) - (k == left + 1);
    printf("%d\n", k);
}
