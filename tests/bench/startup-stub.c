/* The least that a library can do, as the floor, as an SDK, or as a runtime or one of a crowd. */
int ENTRY_POINT(void);

int ENTRY_POINT(void)
{
	return RESULT;
}
