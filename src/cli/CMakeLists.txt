hullspeed_part(cli hullspeed_run CLI11::CLI11 Threads::Threads)
set_source_files_properties(commands.cpp PROPERTIES COMPILE_DEFINITIONS HULLSPEED_VERSION="${PROJECT_VERSION}")
# Parsing arguments takes no time, while optimising CLI11 takes a great deal.
set_source_files_properties(parse.cpp PROPERTIES COMPILE_OPTIONS -O0)

# `hullspeed new` carries the examples, as rows of a file's name and its text.
file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/*.strategy ${PROJECT_SOURCE_DIR}/examples/*.pine)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${examples})
set(rows "")
foreach(example ${examples})
  cmake_path(GET example FILENAME name)
  file(READ ${example} text)
  string(APPEND rows "{\"${name}\", R\"example(${text})example\"},\n")
endforeach()
file(CONFIGURE OUTPUT examples.inc CONTENT "@rows@" @ONLY)
target_include_directories(hullspeed_cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
