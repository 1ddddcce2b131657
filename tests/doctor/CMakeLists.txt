enable_language(CXX)

# The other stand-ins are those of the shim's tests.
add_stand_in(shim-actor fixtures/actor.c)
add_stand_in(shim-like-amd fixtures/shim-like-amd.c)
add_stand_in(shim-runtime-like-amd fixtures/runtime.c rocprofiler-register)
add_stand_in(shim-hidden-tool fixtures/flawed-tool.c)
target_compile_definitions(shim-hidden-tool PRIVATE HIDDEN)
add_stand_in(shim-mangled-tool fixtures/mangled-tool.cpp)
add_stand_in(shim-loud-tool fixtures/flawed-tool.c)

add_fixture_library(doctor-needed fixtures/actor.c)
add_stand_in(shim-needy-tool fixtures/flawed-tool.c -Wl,--no-as-needed doctor-needed)

add_fixture_program(shim-player-unexported ../shim/fixtures/player.c fixtures/flawed-tool.c)
add_fixture_program(doctor-needy ../support/deny.c)
set_target_properties(doctor-needy PROPERTIES SKIP_BUILD_RPATH ON)
target_link_libraries(doctor-needy PRIVATE -Wl,--no-as-needed doctor-needed)
add_fixture_library(doctor-auditor fixtures/auditor.c)
add_fixture_program(doctor-daemon fixtures/daemon.c)
add_fixture_program(doctor-attacher fixtures/attacher.c)
target_link_libraries(doctor-attacher PRIVATE rocprofiler-sdk-rocattach)

foreach(topic command files live settings tools)
  add_cmocka_test(doctor-${topic} ${topic}.c clinic.c ../shim/scene.c)
endforeach()
