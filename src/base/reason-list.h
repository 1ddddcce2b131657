/*
 * Every decision that the shim can record: X(NAME, log level, sentence).
 * In a sentence, %1 to %3 stand for the record's texts and %n for its number.
 * Other builds read these by position from a live process, so the list only grows at the end.
 */
#pragma once

/* clang-format off */
#define REASON_LIST(X) \
X(SETTING_UNREADABLE, WARNING, "%1=\"%2\" is not understood, so the default applies; use %3") \
X(OUT_OF_MEMORY, ERROR, "out of memory while %1") \
X(DISABLED, INFO, "%1 is not registered, because ROCPROFILER_REGISTER_ENABLED is false") \
X(BAD_ARGUMENT, INFO, "%1 is refused: %2") \
X(UNKNOWN_API, INFO, "%1 is refused: the name is unknown; list it in ROCPROFILER_REGISTER_EXTRA_APIS to accept it") \
X(SECURE_REFUSED, INFO, "%1 is refused in secure mode: it came from %2, which is not that runtime's file") \
X(REGISTERED, INFO, "%1 instance %n is registered by %2") \
X(UNLOADED, INFO, "%1 instance %n is dropped: %2 was unloaded") \
X(NO_TOOL, INFO, "%1 is kept for later: no tool is running") \
X(QUEUED, INFO, "%1 is queued behind a delivery on %2") \
X(FORKED_MID_DELIVERY, INFO, "%1 is stored only: this process was forked in the middle of a delivery") \
X(DELIVERED, INFO, "%1 instance %n is delivered to %2") \
X(TOOL_FOUND, INFO, "tool %1 is found %2") \
X(TOOL_IGNORED, INFO, "tool %1 is ignored: it matches ROCPROFILER_REGISTER_IGNORE") \
X(TOOLS_CANCELLED, INFO, "%1 is not acted on, because ROCPROFILER_REGISTER_FORCE_LOAD is false") \
X(TOOL_UNLOADABLE, WARNING, "tool %1 is skipped: %2") \
X(TOOL_NEEDS_SDK, WARNING, "tool %1 is skipped: it needs %2, %3") \
X(TOOL_LEFT_TO_SDK, INFO, "tool %1 is left to the SDK") \
X(TOOL_AFTER_SDK, INFO, "tool %1 came after the SDK had chosen its tools; load it earlier, or name it in ROCP_TOOL_LIBRARIES") \
X(TOOL_DECLINED, INFO, "tool %1 declined") \
X(TOOL_STARTED, INFO, "tool %1 runs on the built-in host with priority %n") \
X(TOOL_FINALIZED, INFO, "tool %1 is finalised") \
X(CANDIDATE_FAILED, TRACE, "looking for %1: %2: %3") \
X(OVERRIDE_FAILED, WARNING, "%1=%2 is not usable: %3") \
X(LIBRARY_FOUND, INFO, "%1 is %2 (found %3)") \
X(SDK_WANTED, INFO, "the SDK is wanted because of %1, %2") \
X(SDK_STARTED, INFO, "tables go to the SDK in %1") \
X(SDK_MISSING, INFO, "librocprofiler-sdk is not found, so tools run on the built-in host") \
X(SDK_HELD_BACK, INFO, "the SDK is not started: it would abort on \"%1\" in ROCP_TOOL_LIBRARIES, which it reads as one file") \
X(SDK_REFUSED, INFO, "%1 is refused by the SDK with status %n") \
X(NOTHING_TO_LOAD, WARNING, "%1 asks for profiling, but neither librocprofiler-sdk nor a tool is found; set ROCM_PATH or ROCP_TOOL_LIBRARIES") \
X(SECOND_COPY, INFO, "this copy passes its calls to %1, which was loaded first") \
X(LISTENING, INFO, "tools can attach without ptrace, because of ROCP_TOOL_ATTACH") \
X(NOT_LISTENING, WARNING, "ROCP_TOOL_ATTACH has no effect: %1") \
X(ATTACH_LIBRARY_MISSING, INFO, "tools that attach through the SDK will miss earlier GPU queues: %1") \
X(ATTACH_LIBRARY_FAILED, WARNING, "librocprofiler-sdk-attach refused the hsa table with status %n") \
X(ATTACHED, INFO, "tool %1 is attached") \
X(ATTACH_REFUSED, INFO, "an attach to this process is refused: %1") \
X(DETACHED, INFO, "tool %1 is detached") \
X(LOADER_STUCK, WARNING, "no tool is started: this process was forked while another thread was inside the loader")
/* clang-format on */
