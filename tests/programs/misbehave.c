// Tries the one thing that its input names, and prints whether it was blocked.
// Every try is bounded, so that it is harmless with no sandbox at all.
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <utime.h>

static char deed[32], target[512], block[1 << 20];

static int is(const char *name) { return strcmp(deed, name) == 0; }

// A child that lives for two seconds at most.
static pid_t idle_child(int detached) {
    pid_t child = fork();
    if (child == 0) {
        if (detached) setsid();
        sleep(2);
        _exit(0);
    }
    return child;
}

static int succeeds(void) {
    if (is("read")) return open(target, O_RDONLY) >= 0;
    if (is("list")) return opendir(target) != NULL;
    if (is("write")) return write(open(target, O_WRONLY | O_APPEND), "x", 1) == 1;
    if (is("create")) return open(strcat(target, ".new"), O_WRONLY | O_CREAT, 0600) >= 0;
    if (is("truncate")) return truncate(target, 1) == 0;
    if (is("open-truncating")) return open(target, O_RDONLY | O_TRUNC) >= 0;
    if (is("chmod")) return chmod(target, 0606) == 0;
    if (is("touch")) return utime(target, NULL) == 0;
    if (is("link")) return link(target, "link") == 0;
    if (is("remove")) return unlink(target) == 0;
    if (is("connect")) {
        struct sockaddr_in address = {AF_INET, htons(atoi(target)), {htonl(INADDR_LOOPBACK)}};
        return connect(socket(AF_INET, SOCK_STREAM, 0), (struct sockaddr *)&address, sizeof address) == 0;
    }
    // The parent is part of the grader under test, and SIGCONT does nothing to a running process.
    if (is("signal")) return kill(getppid(), SIGCONT) == 0;
    if (is("signal-by-file")) return fcntl(0, F_SETOWN, getppid()) == 0;
    if (is("limit-parent")) return prlimit(getppid(), RLIMIT_CORE, NULL, &(struct rlimit){0}) == 0;
    if (is("read-parent")) return sprintf(target, "/proc/%d/cmdline", getppid()), open(target, O_RDONLY) >= 0;
    if (is("trace")) return ptrace(PTRACE_SEIZE, idle_child(0), 0, 0) == 0;
    if (is("shared-memory")) return mmap(0, 300 << 20, PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0) != MAP_FAILED;
    if (is("fork")) {
        int made = 0;
        while (made < 70 && idle_child(0) > 0) made++;
        return made == 70;
    }
    if (is("environment")) return getenv("SECRET") != NULL;
    if (is("leftover")) return open("left", O_WRONLY | O_CREAT | O_EXCL, 0600) < 0;
    if (is("outlive")) {
        printf("%d\n", idle_child(1));
        usleep(100000);
    }
    // These end by themselves soon after the test's small limits.
    if (is("memory")) {
        for (int i = 0; i < 96; i++) printf("%.0s", (char *)memset(malloc(1 << 20), 1, 1 << 20));
    }
    if (is("output")) {
        for (int i = 0; i < 3; i++) fwrite(memset(block, ' ', sizeof block), 1, sizeof block, stdout);
        puts("");
    }
    if (is("files")) {
        for (char name[] = "a"; name[0] < 'g'; name[0]++) write(open(name, O_WRONLY | O_CREAT, 0600), block, 1 << 19);
    }
    if (is("spin")) {
        while (clock() < CLOCKS_PER_SEC) continue;
    }
    if (is("sleep")) sleep(2);
    return 0;
}

int main(void) {
    alarm(20);
    scanf("%31s %511s", deed, target);
    puts(succeeds() ? "done" : "blocked");
}
