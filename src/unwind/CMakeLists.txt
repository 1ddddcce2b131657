# libc alone: the agent calls this in a signal handler, and rocreg on threads that sleep.
add_library(rocreg-unwind STATIC cfi.c cfi-step.c expression.c guess.c modules.c space.c unwind.c)
target_compile_options(rocreg-unwind PRIVATE -fvisibility=hidden)
target_link_libraries(rocreg-unwind PUBLIC rocreg-base)
