# hullspeed's libraries are static, so a program that uses them links what they use. fast_float and OpenCL's
# headers are needed only to compile hullspeed itself.
include(CMakeFindDependencyMacro)
foreach(_hullspeed_package fmt hwy TBB date nlohmann_json Boost)
  find_dependency(${_hullspeed_package} CONFIG)
endforeach()
list(PREPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})
foreach(_hullspeed_package Threads ZLIB SQLite3 LibArchive csv Iconv)
  find_dependency(${_hullspeed_package})
endforeach()
list(POP_FRONT CMAKE_MODULE_PATH)
include(${CMAKE_CURRENT_LIST_DIR}/hullspeed-targets.cmake)
