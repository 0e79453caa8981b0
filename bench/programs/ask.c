// An interactor for echo.c. Its input file holds the number of exchanges.
#include <stdio.h>

int main(int count, char** arguments) {
    int left, reply;
    FILE* input = count > 1 ? fopen(arguments[1], "r") : NULL;
    if (!input || fscanf(input, "%d", &left) != 1) return 3;
    for (; left > 0; left--) {
        printf("%d\n", left);
        fflush(stdout);
        if (scanf("%d", &reply) != 1 || reply != left) return 1;
    }
    puts("0");
}
