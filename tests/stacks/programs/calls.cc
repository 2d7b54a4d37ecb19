// Spends its time in templates, in a library, in the C library's callbacks, and in a signal handler.
#include <csignal>
#include <cstdlib>
#include <sys/wait.h>
#include <unistd.h>

extern "C" void library_work(long steps);

static volatile long sink;

namespace mill
{
template <class Thread> struct Loom {
    __attribute__((noinline)) void weave(Thread steps) const
    {
        for (volatile Thread i = 0; i < steps; i = i + 1)
            sink = sink + i;
    }
};
} // namespace mill

static int compare(const void *left, const void *right)
{
    mill::Loom<int>().weave(2000);
    return *(const int *)left - *(const int *)right;
}

static void on_signal(int)
{
    mill::Loom<long>().weave(2000000);
}

__attribute__((noinline)) static void descend(int depth)
{
    volatile char *room = (char *)alloca(16 + 8 * depth);
    room[0] = 0;
    if (depth)
        descend(depth - 1);
    else
        library_work(2000000);
}

int main(int, char **arguments)
{
    pid_t child = fork();
    signal(SIGUSR1, on_signal);
    for (int round = atoi(arguments[1]); round; round--) {
        int numbers[200];
        for (int &number : numbers)
            number = rand() % 1000;
        qsort(numbers, 200, sizeof *numbers, compare);
        descend(round % 12);
        raise(SIGUSR1);
    }
    if (child)
        wait(nullptr);
}
