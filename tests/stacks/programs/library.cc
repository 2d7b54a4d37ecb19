static volatile long sink;

__attribute__((noinline)) static void hidden_work(long steps)
{
    for (volatile long i = 0; i < steps; i = i + 1)
        sink = sink + i;
}

extern "C" void library_work(long steps)
{
    hidden_work(steps);
}
