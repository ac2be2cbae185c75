# Each .cpp file here is one benchmark program, bench_NAME.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${source})
  target_compile_definitions(bench_${name} PRIVATE HULLSPEED_ROOT="${PROJECT_SOURCE_DIR}")
  target_compile_options(bench_${name} PRIVATE -O3) # The rival loops get the best that the compiler can do.
  foreach(part study select data)
    target_link_libraries(bench_${name} PRIVATE $<TARGET_NAME_IF_EXISTS:hullspeed_${part}>)
  endforeach()
endforeach()
