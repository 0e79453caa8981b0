// Linked into a static C or C++ solution. Asked to, it holds the program just before its
// constructors, and lets a fork go on from there for each case. Otherwise it does nothing.
//
// A solution may define `read` or `fork` for itself, so this calls only `syscall` and `_Fork`.
// If it defines `syscall`, the launcher never hears that we are ready, and starts it cold.
#define _GNU_SOURCE
#include <errno.h>
#include <signal.h>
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
    const int usual_errno = errno;
    // A signal that a solution sends to its whole group must not reach us.
    unsigned long long every_signal = ~0ULL, usual_mask = 0;
    syscall(SYS_rt_sigprocmask, (long)SIG_SETMASK, &every_signal, &usual_mask, sizeof usual_mask);
    syscall(SYS_write, (long)LAUNCHER, "!", 1L);
    while (receive_stdio()) {
        long child = _Fork();
        if (child == 0) {
            syscall(SYS_close, (long)LAUNCHER);
            syscall(SYS_rt_sigprocmask, (long)SIG_SETMASK, &usual_mask, 0L, sizeof usual_mask);
            errno = usual_errno;
            return;
        }
        int status = -1;
        struct rusage usage = {0};
        if (child > 0) syscall(SYS_wait4, child, &status, 0L, &usage);
        int left_a_process = syscall(SYS_wait4, -1L, 0L, (long)(WNOHANG | __WALL), 0L) >= 0;
        long cpu = microseconds(usage.ru_utime) + microseconds(usage.ru_stime);
        long long reply[] = {status, cpu, usage.ru_maxrss, left_a_process};
        syscall(SYS_write, (long)LAUNCHER, reply, sizeof reply);
    }
    syscall(SYS_exit_group, 1L);
}

__attribute__((section(".preinit_array"), used)) static void (*const hook)(int, char**, char**) = serve;
