/* An .eh_frame_hdr with its entries, which also serve as code and stack, between unreadable pages.
 */
#include <sys/mman.h>

#include "fuzz/fuzz.h"
#include "unwind/guess.h"

#define ROOM ((size_t)SPACE_PAGE)
#define CODE 0x100 /* where the seed's function begins */

void fuzz_seeds(void)
{
	seed_add_literal(
		/* The table, with one function. */
		"\x01\x1b\x03\x3b\x10\0\0\0\x01\0\0\0\0\x01\0\0\x2c\0\0\0"
		/* Its common entry: the CFA is %rsp + 8, and the return address lies below. */
		"\x14\0\0\0\0\0\0\0\x01zR\0\x01\x78\x10\x01\x1b\x0c\x07\x08\x90\x01\0\0"
		/* Its own: a push, a remembered state, a frame pointer and two expressions. */
		"\x2c\0\0\0\x1c\0\0\0\xcc\0\0\0\x20\0\0\0\0"
		"\x41\x0e\x10\x86\x02\x43\x0a\x0d\x06\x48\x0b\x10\x03\x02\x77\x08"
		"\x44\x0f\x0b\x77\x08\x80\0\x3f\x1a\x3b\x2a\x33\x24\x22\0");
}

static char *room_get(void)
{
	static char *room;

	if (!room) {
		room = mmap(NULL, ROOM + 2 * SPACE_PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
			    0);
		check(room != MAP_FAILED);
		room += SPACE_PAGE;
		check(mprotect(room, ROOM, PROT_READ | PROT_WRITE) == 0);
	}
	return room;
}

static bool step_from(uintptr_t table, uintptr_t pc)
{
	struct registers registers = { 0 };
	struct space space = { 0 };
	struct cfi_row row;

	registers_set(&registers, REGISTER_PC, pc);
	registers_set(&registers, REGISTER_SP, table + 64);
	registers_set(&registers, REGISTER_RBP, table + 96);

	struct registers guessed = registers;
	if (guess_caller(&space, pc % 2, &guessed))
		check(guessed.value[REGISTER_SP] > registers.value[REGISTER_SP]);
	if (!cfi_find(&space, table, pc, &row))
		return false;
	check(row.count <= REGISTER_COUNT);
	for (size_t i = 0; i < row.count; i++)
		check(row.rules[i].number < REGISTER_COUNT && row.rules[i].kind != RULE_SAME);
	/* It scans to the end of the stack, with a system call for each word. */
	guessed = registers;
	guessed.value[REGISTER_SP] = table + ROOM - 128;
	guess_frame_pointer(&space, &row, &guessed);
	if (!cfi_step(&space, table, &row, &registers))
		return false;
	check(registers.known >> REGISTER_COUNT == 0);
	return true;
}

bool fuzz_one(const char *bytes, size_t size)
{
	char *room = memset(room_get(), 0, ROOM);
	bool all = true;

	memcpy(room + ROOM - MIN(size, ROOM), bytes, MIN(size, ROOM));
	memcpy(room, bytes, MIN(size, ROOM));
	for (uintptr_t offset = CODE; offset < CODE + 0x20; offset += 7)
		all &= step_from((uintptr_t)room, (uintptr_t)room + offset);
	return all;
}
