/* A program on the runtime. It knows nothing of tools. */
#include <stdio.h>

#include "runtime.h"

static int count_primes(int from, int to)
{
	int primes = 0;

	for (int n = from < 2 ? 2 : from; n < to; n++) {
		int divisor = 2;

		while (divisor * divisor <= n && n % divisor)
			divisor++;
		primes += divisor * divisor > n;
	}
	return primes;
}

int main(void)
{
	int primes = 0;

	for (int block = 0; block < 1000; block++) {
		roctxRangePushA("count primes");
		primes += count_primes(100 * block, 100 * (block + 1));
		roctxRangePop();
	}
	roctxMarkA("done");
	printf("%d primes below 100000\n", primes);
	return 0;
}
