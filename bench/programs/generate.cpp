#include <cstdlib>
#include <iostream>
#include <random>

int main(int count, char** arguments) {
    std::mt19937 random(count > 1 ? std::atoi(arguments[1]) : 1);
    std::cout << random() % 1000 << ' ' << random() % 1000 << '\n';
}
