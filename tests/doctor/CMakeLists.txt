enable_language(CXX)

# The other stand-ins are those of the shim's tests.
function(add_patient name source)
  add_fixture_library(shim-${name} fixtures/${source})
  set_target_properties(shim-${name} PROPERTIES NO_SONAME ON SKIP_BUILD_RPATH ON)
  target_link_libraries(shim-${name} PRIVATE ${ARGN})
endfunction()

add_patient(actor actor.c)
add_patient(like-amd shim-like-amd.c)
add_patient(runtime-like-amd runtime.c rocprofiler-register)
add_patient(hidden-tool flawed-tool.c)
target_compile_definitions(shim-hidden-tool PRIVATE HIDDEN)
add_patient(mangled-tool mangled-tool.cpp)
add_patient(loud-tool flawed-tool.c)

add_fixture_library(doctor-needed fixtures/actor.c)
add_patient(needy-tool flawed-tool.c -Wl,--no-as-needed doctor-needed)

add_fixture_program(shim-player-unexported ../shim/fixtures/player.c fixtures/flawed-tool.c)
add_fixture_program(doctor-needy fixtures/deny.c)
set_target_properties(doctor-needy PROPERTIES SKIP_BUILD_RPATH ON)
target_link_libraries(doctor-needy PRIVATE -Wl,--no-as-needed doctor-needed)
add_fixture_program(doctor-deny fixtures/deny.c)
add_fixture_program(doctor-attacher fixtures/attacher.c)
target_link_libraries(doctor-attacher PRIVATE rocprofiler-sdk-rocattach)

foreach(topic command files live settings tools)
  add_cmocka_test(doctor-${topic} ${topic}.c clinic.c ../shim/scene.c)
endforeach()
