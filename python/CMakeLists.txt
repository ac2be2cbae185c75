# The target hullspeed_python leaves an importable package in this build folder.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind CONFIG QUIET)
if(NOT nanobind_FOUND)
  message(FATAL_ERROR "The Python package needs nanobind: ${Python_EXECUTABLE} -m pip install nanobind")
endif()

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
nanobind_add_module(hullspeed_python NB_SUPPRESS_WARNINGS ${sources})
target_compile_options(nanobind-static PRIVATE -w)
target_compile_definitions(hullspeed_python PRIVATE HULLSPEED_VERSION="${PROJECT_VERSION}")
target_link_libraries(hullspeed_python PRIVATE hullspeed_cli)
# Most of the time to compile any of these files goes to nanobind's headers, so they are always one unit.
set_target_properties(hullspeed_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY hullspeed
                                                  UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_target_properties(nanobind-static PROPERTIES UNITY_BUILD OFF)
install(TARGETS hullspeed_python LIBRARY DESTINATION hullspeed COMPONENT python EXCLUDE_FROM_ALL)

# Links, so that an edit to a Python file needs no build.
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/hullspeed)
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} hullspeed/*.py hullspeed/*.pyi hullspeed/py.typed)
foreach(module ${modules})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${module} ${CMAKE_CURRENT_BINARY_DIR}/${module} SYMBOLIC)
endforeach()
