/* Prints the CPU, in milliseconds, of one run of the loop that burn.patch adds to each vacuum. */
#include <stdint.h>
#include <stdio.h>
#include <time.h>

enum {
    LOOPS = 4000,
    RUNS = 200000,
};

int main(void)
{
    static volatile uint64_t state = 1;
    clock_t start = clock();
    for (int run = 0; run < RUNS; run++) {
        uint64_t x = state;
        for (int i = 0; i < LOOPS; i++)
            x = (x ^ (x >> 29)) * 1000003 + 1;
        state = x;
    }
    printf("%.6f\n", 1000.0 * (double)(clock() - start) / CLOCKS_PER_SEC / RUNS);
    return 0;
}
