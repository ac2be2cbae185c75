# The target hullspeed_python leaves an importable package in this build folder.
# scikit-build-core sets SKBUILD_SABI_COMPONENT for a wheel that uses the stable ABI. Without it, STABLE_ABI does nothing.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind CONFIG QUIET)
if(NOT nanobind_FOUND)
  message(FATAL_ERROR "The Python package needs nanobind: ${Python_EXECUTABLE} -m pip install nanobind")
endif()

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
nanobind_add_module(hullspeed_python STABLE_ABI NB_SUPPRESS_WARNINGS ${sources})
foreach(library nanobind-static nanobind-static-abi3)
  if(TARGET ${library})
    target_compile_options(${library} PRIVATE -w)
    set_target_properties(${library} PROPERTIES UNITY_BUILD OFF)
  endif()
endforeach()
if(TARGET nanobind-static-abi3) # nanobind uses stderr, which with libc++ and the stable ABI nothing may declare.
  target_compile_options(nanobind-static-abi3 PUBLIC "SHELL:-include cstdio")
endif()
target_compile_definitions(hullspeed_python PRIVATE HULLSPEED_VERSION="${PROJECT_VERSION}")
target_link_libraries(hullspeed_python PRIVATE hullspeed_cli)
# Most of the time to compile any of these files goes to nanobind's headers, so they are always one unit.
set_target_properties(hullspeed_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY hullspeed
                                                  UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
install(TARGETS hullspeed_python LIBRARY DESTINATION hullspeed COMPONENT python EXCLUDE_FROM_ALL)

# A released wheel carries the licences of the libraries that are compiled into it.
set(HULLSPEED_LICENSES "" CACHE PATH "For a release, the folder of licences that scripts/wheel_libraries.sh leaves")
function(hullspeed_install_licenses library)
  file(GLOB files LIST_DIRECTORIES false ${ARGN})
  if(NOT files)
    message(FATAL_ERROR "The wheel needs the licence of ${library}, but no file matches ${ARGN}")
  endif()
  install(FILES ${files} DESTINATION ${SKBUILD_METADATA_DIR}/licenses/${library} COMPONENT python)
endfunction()
if(HULLSPEED_LICENSES)
  install(DIRECTORY ${HULLSPEED_LICENSES}/ DESTINATION ${SKBUILD_METADATA_DIR}/licenses COMPONENT python)
  hullspeed_install_licenses(nanobind ${NB_DIR}-*.dist-info/licenses/*)
  # nanobind includes this library, and has its licence only at the top of each header.
  hullspeed_install_licenses(robin_map ${NB_DIR}/ext/robin_map/include/tsl/robin_map.h)
  foreach(library ${HULLSPEED_FETCHED})
    FetchContent_GetProperties(${library} SOURCE_DIR source)
    hullspeed_install_licenses(${library} ${source}/LICENSE* ${source}/COPY*)
    if(library STREQUAL "libcsv") # The LGPL asks for the source too.
      hullspeed_install_licenses(${library} ${source}/libcsv.c ${source}/csv.h)
    endif()
  endforeach()
endif()

# Links, so that an edit to a Python file needs no build.
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/hullspeed)
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} hullspeed/*.py hullspeed/*.pyi hullspeed/py.typed)
foreach(module ${modules})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${module} ${CMAKE_CURRENT_BINARY_DIR}/${module} SYMBOLIC)
endforeach()
