#include "input/samples.h"

const char *const sample_files[] = { "trace.json", "stacks.folded", "flame.html",
				     "runs.coz",   "runs.json",     "runs.html" };

static const char trace[] =
	"{\"otherData\":{\"format\":\"rocreg-trace\",\"version\":1,\"origin_ns\":\"1798883731762661751\"},\n"
	"\"traceEvents\":[\n"
	"{\"name\":\"rocreg-causal\",\"cat\":\"roctx.range\",\"ph\":\"X\",\"pid\":7,\"tid\":7,\"ts\":1.000,\"dur\":9.500},\n"
	"{\"name\":\"hipMalloc\",\"cat\":\"hip\",\"ph\":\"X\",\"pid\":7,\"tid\":7,\"ts\":2.869,\"dur\":1.452}\n"
	"]}\n";

static const char stacks[] = "app;main;f(int, char*) 1200\napp;main;größe 3\nio;g 7\n";

static const char runs[] =
	"startup\ttime=1700000000123456789\tversion=1\n"
	"experiment\tselected=größe\tspeedup=0.00\tduration=1000\n"
	"latency-point\tname=r\tarrivals=9\tdepartures=9\tdifference=1\tin-flight=0.25\n"
	"experiment\tselected=größe\tspeedup=0.35\tduration=795\n"
	"latency-point\tname=r\tarrivals=9\tdepartures=9\tdifference=1\tin-flight=0.25\n"
	"runtime\ttime=5000\n";

void samples_write(void)
{
	assert_true(g_file_set_contents("trace.json", trace, -1, NULL));
	assert_true(g_file_set_contents("stacks.folded", stacks, -1, NULL));
	assert_true(g_file_set_contents("runs.coz", runs, -1, NULL));
	must_run(REPORT "-o flame.html stacks.folded && " REPORT "-o runs.json runs.coz && " REPORT
			"-o runs.html runs.coz");
}
