/* SPDX-License-Identifier: MIT */
/* Attributes, under the names that AMD's header of this name offers. */
#pragma once

#define ROCATTACH_ATTRIBUTE(...) __attribute__((__VA_ARGS__))
#define ROCATTACH_NONNULL(...) ROCATTACH_ATTRIBUTE(nonnull(__VA_ARGS__))

#define ROCATTACH_PUBLIC_API ROCATTACH_ATTRIBUTE(visibility("default"))
#define ROCATTACH_HIDDEN_API ROCATTACH_ATTRIBUTE(visibility("hidden"))
#define ROCATTACH_API ROCATTACH_PUBLIC_API
#define ROCATTACH_EXPORT ROCATTACH_PUBLIC_API
#define ROCATTACH_EXPORT_DECORATOR ROCATTACH_PUBLIC_API
#define ROCATTACH_IMPORT
#define ROCATTACH_IMPORT_DECORATOR

/* Marks the symbol version ROCPROFILER_SDK_ROCATTACH_0.0, which every function has. */
#define ROCPROFILER_SDK_ROCATTACH_VERSION_0_0

#ifdef __cplusplus
#define ROCATTACH_EXTERN_C_INIT extern "C" {
#define ROCATTACH_EXTERN_C_FINI }
#else
#define ROCATTACH_EXTERN_C_INIT
#define ROCATTACH_EXTERN_C_FINI
#endif
