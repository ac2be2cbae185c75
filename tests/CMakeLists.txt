find_package(GTest REQUIRED)
add_custom_target(cpp_tests)

# The test program test_NAME, from the .cpp files of the current folder and the libraries named. CTest runs a
# slow one as several SHARDS side by side.
function(hullspeed_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" SHARDS "")
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(test_${name} ${sources})
  target_include_directories(test_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(test_${name} PRIVATE HULLSPEED_ROOT="${PROJECT_SOURCE_DIR}")
  target_compile_options(test_${name} PRIVATE -O0) # Tests spend their time in the product.
  target_link_libraries(test_${name} PRIVATE ${arg_UNPARSED_ARGUMENTS} GTest::gmock_main)
  set_target_properties(test_${name} PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
  add_dependencies(cpp_tests test_${name})
  if(NOT arg_SHARDS)
    add_test(NAME ${name} COMMAND test_${name})
    return()
  endif()
  math(EXPR last "${arg_SHARDS} - 1")
  foreach(shard RANGE ${last})
    add_test(NAME ${name}_${shard} COMMAND test_${name})
    set_tests_properties(${name}_${shard} PROPERTIES
                         ENVIRONMENT "GTEST_TOTAL_SHARDS=${arg_SHARDS};GTEST_SHARD_INDEX=${shard}")
  endforeach()
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder ${folders})
  cmake_path(GET folder PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
