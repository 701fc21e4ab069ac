/* The fork server of sandbox/linux/fork_server.rs. It runs before any of the program's own code, constructors included.
   A program may have its own `read` or `fork`, so only names that are reserved are called. */
#define _GNU_SOURCE
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

extern char **__environ;
int __fork(void);

static long call(long number, long a, long b, long c, long d) {
#if defined(__x86_64__)
    register long fourth __asm__("r10") = d, fifth __asm__("r8") = 0;
    __asm__ volatile("syscall" : "+a"(number) : "D"(a), "S"(b), "d"(c), "r"(fourth), "r"(fifth) : "rcx", "r11", "memory");
    return number;
#elif defined(__aarch64__)
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b, x2 __asm__("x2") = c;
    register long x3 __asm__("x3") = d, x4 __asm__("x4") = 0;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4) : "memory");
    return x0;
#endif
}

static char request[1024], *variables[64];

/* Each is sent whole, so one read gets it. The last variable, which asked for a server, gives way to the case's own. */
static void take_case(int count) {
    char *word = request + 4;
    int at;
    call(SYS_read, 0, (long)request, sizeof request - 1, 0);
    for (at = 0; at < count - 1; at++) variables[at] = __environ[at];
    while (*word && at < 63) {
        variables[at++] = word;
        while (*word++) {}
    }
    __environ[count - 1] = 0;
    __environ = variables;
    call(SYS_setpgid, 0, 0, 0, 0);
}

static void serve(void) {
    static struct rusage used;
    static siginfo_t ended;
    const char *wanted = "FAIRDICE_SERVE=1", *last;
    int count = 0, status = 0;
    while (__environ[count]) count++;
    if (count == 0 || count > 32) return;
    for (last = __environ[count - 1]; *wanted; wanted++)
        if (*last++ != *wanted) return;
    while (call(SYS_read, 0, (long)request, 1, 0) == 1) {
        long child = __fork(), fields[3];
        if (child == 0) return take_case(count);
        call(SYS_waitid, P_PID, child, (long)&ended, WEXITED | WNOWAIT);
        call(SYS_read, 0, (long)request, 1, 0);
        if (child < 0 || call(SYS_wait4, child, (long)&status, 0, (long)&used) != child) break;
        fields[0] = status;
        fields[1] = (used.ru_utime.tv_sec + used.ru_stime.tv_sec) * 1000000 + used.ru_utime.tv_usec + used.ru_stime.tv_usec;
        fields[2] = used.ru_maxrss;
        call(SYS_write, 0, (long)fields, sizeof fields, 0);
    }
    call(SYS_exit_group, 0, 0, 0, 0);
}

__attribute__((used, section(".preinit_array"))) static void (*start)(void) = serve;
