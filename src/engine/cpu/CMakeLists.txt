hullspeed_part(cpu hullspeed_reference hwy::hwy)
file(GLOB sources CONFIGURE_DEPENDS series/*.cpp trading/*.cpp)
target_sources(hullspeed_cpu PRIVATE ${sources} simd/kernels.cpp)
# Highway includes this file once for each instruction set.
set_source_files_properties(simd/kernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_options(hullspeed_cpu PRIVATE $<$<CONFIG:Release>:-O3>)
