/* A trace, merged with one that has its PID and began at another time. */
#include <unistd.h>

#include "fuzz/traces.h"

#define DESCRIPTION(origin) \
	"\"otherData\":{\"format\":\"rocreg-trace\",\"version\":1,\"origin_ns\":\"" origin "\"}"
#define EVENTS                                                                                    \
	"\"traceEvents\":[\n"                                                                     \
	"{\"name\":\"hipMalloc\",\"cat\":\"hip\",\"ph\":\"X\",\"pid\":7,\"tid\":8,\"ts\":2.869,"  \
	"\"dur\":1.452},\n"                                                                       \
	"{\"name\":\"\\u00e9\",\"cat\":\"roctx.range\",\"ph\":\"b\",\"pid\":7,\"ts\":3,"          \
	"\"id2\":{\"local\":\"0x1\"}},\n"                                                         \
	"{\"cat\":\"roctx.range\",\"id2\":{\"local\":\"0x1\"},\"name\":\"\\u00e9\",\"ph\":\"e\"," \
	"\"pid\":7,\"ts\":1e3},\n"                                                                \
	"{\"name\":\"hipFree\",\"cat\":\"hip\",\"ph\":\"B\",\"pid\":7,\"tid\":8,\"ts\":9}\n]"

static const char other[] = "{" DESCRIPTION("1798883731762661751") ",\n" EVENTS "}\n";

void fuzz_seeds(void)
{
	seed_add_literal(other);
	seed_add_literal("\xef\xbb\xbf{ " EVENTS " ,\r\n" DESCRIPTION("1798883730000000000") "}");
	/* From a machine whose clock was never set. */
	seed_add_literal("{" DESCRIPTION("5000000000") "," EVENTS "}");
}

bool fuzz_one(const char *bytes, size_t size)
{
	unlink("input.json");
	file_write_at("input.json", 0, bytes, size);
	file_write_at("other.json", 0, other, strlen(other));
	return traces_merge_soundly((const char *[]){ "input.json", "other.json", NULL });
}
