/* One symbol of each kind. */
#include <unistd.h>

int specimen_exported(void);
__attribute__((visibility("hidden"), noinline)) int specimen_hidden(void);

int specimen_hidden(void)
{
	return getppid();
}

int specimen_exported(void)
{
	return specimen_hidden() + 1;
}
