hullspeed_part(gpu hullspeed_engine hullspeed_cpu ${CMAKE_DL_LIBS})

# The kernels are compiled at run time, so their text goes into the library: windows.cl becomes `windows`.
file(GLOB kernels CONFIGURE_DEPENDS kernels/* ${PROJECT_SOURCE_DIR}/src/*/*_formulas.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kernels})
set(texts "")
foreach(kernel ${kernels})
  cmake_path(GET kernel STEM stem)
  cmake_path(GET kernel FILENAME file)
  file(READ ${kernel} text)
  string(APPEND texts "inline constexpr const char* ${stem} = R\"kernel(\n#line 1 \"${file}\"\n${text})kernel\";\n")
endforeach()
file(CONFIGURE OUTPUT kernel_texts.inc CONTENT "@texts@" @ONLY)
target_include_directories(hullspeed_gpu PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
