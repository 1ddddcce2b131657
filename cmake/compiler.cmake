# Language, warnings, sanitizers and output folders for every target of the project.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(
  -Wall -Wextra -Wconversion -Wno-sign-conversion -Wformat=2 -Wimplicit-fallthrough
  -Wpointer-arith -Wshadow -Wundef -Wvla -Wwrite-strings
  "$<$<COMPILE_LANGUAGE:C>:-Wmissing-prototypes;-Wold-style-definition;-Wstrict-prototypes>")
if(ROCREG_WERROR)
  add_compile_options(-Werror)
endif()

if(ROCREG_SANITIZE STREQUAL "address")
  set(sanitizer_flags -fsanitize=address,undefined -fno-sanitize-recover=all)
elseif(ROCREG_SANITIZE STREQUAL "thread")
  set(sanitizer_flags -fsanitize=thread)
elseif(ROCREG_SANITIZE)
  message(FATAL_ERROR "ROCREG_SANITIZE is '${ROCREG_SANITIZE}': use address or thread")
endif()
if(ROCREG_SANITIZE)
  add_compile_definitions(ROCREG_SANITIZED)
  add_compile_options(${sanitizer_flags})
  add_link_options(${sanitizer_flags})
endif()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$" AND CMAKE_SIZEOF_VOID_P EQUAL 8)
  set(ROCREG_X86_64 ON)
endif()

set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)
