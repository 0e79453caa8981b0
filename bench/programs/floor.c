// floor PROGRAM FOLDER COUNT: the least that any judge must do. Two processes each start PROGRAM
// on half of FOLDER/0.in, FOLDER/1.in, ... and wait for it. Nothing is limited or compared.
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int count, char** arguments) {
    if (count != 4) return 2;
    int twin = fork(), failures = 0, status;
    for (int index = twin ? 0 : 1; index < atoi(arguments[3]); index += 2) {
        char path[4096];
        snprintf(path, sizeof path, "%s/%d.in", arguments[2], index);
        int input = open(path, O_RDONLY), output = memfd_create("output", 0), child = vfork();
        if (child == 0) {
            dup2(input, 0);
            dup2(output, 1);
            execl(arguments[1], arguments[1], NULL);
            _exit(127);
        }
        failures += waitpid(child, &status, 0) < 0 || status != 0;
        close(input);
        close(output);
    }
    if (twin) failures += waitpid(twin, &status, 0) < 0 || status != 0;
    return failures != 0;
}
