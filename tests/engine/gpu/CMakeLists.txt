hullspeed_test(gpu FOLDERS engine/gpu LIBRARIES test_support hullspeed_gpu hullspeed_study)

# A stand-in for NVIDIA's driver, which tests/cli/test_gpu.py puts in the command's way. It needs only cuda.h.
find_path(CUDA_DRIVER_INCLUDE cuda.h PATHS /usr/local/cuda/include)
if(CUDA_DRIVER_INCLUDE)
  add_library(mock_cuda SHARED mock/driver.cpp)
  target_include_directories(mock_cuda SYSTEM PRIVATE ${CUDA_DRIVER_INCLUDE})
  target_compile_options(mock_cuda PRIVATE -O0)
  target_link_libraries(mock_cuda PRIVATE hullspeed_gpu)
  set_target_properties(mock_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1 CXX_VISIBILITY_PRESET default
                                             LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/mock_cuda)
endif()
