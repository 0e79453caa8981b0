// Linked into a static C or C++ solution. Asked to, it holds the program just before its
// constructors, and lets a fork go on from there for each case. Otherwise it does nothing.
//
// A solution may define `read` or `write` for itself, so this calls only `syscall` and `fork`.
#define _GNU_SOURCE
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LAUNCHER = 3, STDIO = 3 };

// The request is the last variable. It is removed, so the solution sees what it would have anyway.
static int take_request(char** environment) {
    char** last = environment;
    while (last[0] && last[1]) last++;
    const char* wanted = "GAVEL_WARM=1";
    for (const char* letter = *last; letter && *letter == *wanted; letter++, wanted++)
        if (!*letter) return *last = 0, 1;
    return 0;
}

// The kernel hands out the lowest free numbers, so the next case's arrive as 0, 1 and 2.
static int receive_stdio(void) {
    for (long descriptor = 0; descriptor < STDIO; descriptor++) syscall(SYS_close, descriptor);
    char byte;
    struct iovec data = {&byte, 1};
    long space[CMSG_SPACE(STDIO * sizeof(int)) / sizeof(long)];
    struct msghdr message = {.msg_iov = &data, .msg_iovlen = 1, .msg_control = space, .msg_controllen = sizeof space};
    return syscall(SYS_recvmsg, (long)LAUNCHER, &message, 0L) == 1;
}

static long microseconds(struct timeval time) { return time.tv_sec * 1000000L + time.tv_usec; }

static void serve(int count, char** arguments, char** environment) {
    (void)count, (void)arguments;
    if (!take_request(environment)) return;
    while (receive_stdio()) {
        long child = fork();
        if (child == 0) {
            syscall(SYS_close, (long)LAUNCHER);
            return;
        }
        int status;
        struct rusage usage;
        if (child < 0 || syscall(SYS_wait4, child, &status, 0L, &usage) != child) break;
        // If the solution left a process behind, the launcher ends it, and us with it.
        if (syscall(SYS_wait4, -1L, 0L, (long)(WNOHANG | __WALL), 0L) >= 0) break;
        long long reply[] = {status, microseconds(usage.ru_utime) + microseconds(usage.ru_stime), usage.ru_maxrss};
        syscall(SYS_write, (long)LAUNCHER, reply, sizeof reply);
    }
    syscall(SYS_exit_group, 1L);
}

__attribute__((section(".preinit_array"), used)) static void (*const hook)(int, char**, char**) = serve;
