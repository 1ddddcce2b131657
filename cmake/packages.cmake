# cpack -G TGZ makes one tarball; cpack -G DEB, a package for each component.

set(CPACK_PACKAGE_NAME rocreg)
set(CPACK_PACKAGE_CONTACT "The rocreg authors")
set(CPACK_PACKAGE_FILE_NAME rocreg-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_GENERATOR TGZ DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_STRIP_FILES ON)

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})

set(CPACK_DEBIAN_SHIM_PACKAGE_NAME rocreg-shim)
set(CPACK_DEBIAN_SHIM_DESCRIPTION "librocprofiler-register, its headers and its CMake package.")
set(CPACK_DEBIAN_ROCREG_PACKAGE_NAME rocreg)
set(CPACK_DEBIAN_ROCREG_DESCRIPTION "The rocreg command: doctor, tracer, sampler, causal profiler.")
set(CPACK_DEBIAN_ROCREG_PACKAGE_DEPENDS "rocreg-shim (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_ROCATTACH_PACKAGE_NAME rocreg-rocattach)
set(CPACK_DEBIAN_ROCATTACH_DESCRIPTION "librocprofiler-sdk-rocattach and rocprof-attach.")

include(CPack)
