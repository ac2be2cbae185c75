# Installs the command, and the package that `find_package(hullspeed)` finds, with hullspeed::hullspeed.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS hullspeed)
if(HULLSPEED_FETCHED) # Downloaded libraries exist only in this build folder, so a package could not name them.
  message(STATUS "The C++ package will not be installed, as the system lacks: ${HULLSPEED_FETCHED}")
  return()
endif()

add_library(hullspeed_library INTERFACE)
set_target_properties(hullspeed_library PROPERTIES EXPORT_NAME hullspeed::hullspeed)
target_link_libraries(hullspeed_library INTERFACE hullspeed_run)
target_compile_features(hullspeed_library INTERFACE cxx_std_20)

get_property(parts GLOBAL PROPERTY HULLSPEED_PARTS)
list(REMOVE_ITEM parts hullspeed_cli)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/hullspeed)
install(TARGETS hullspeed_library ${parts} EXPORT hullspeed-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/hullspeed TYPE INCLUDE)
install(EXPORT hullspeed-targets DESTINATION ${package_folder})
write_basic_package_version_file(hullspeed-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/hullspeed-config.cmake cmake/Findcsv.cmake ${PROJECT_BINARY_DIR}/hullspeed-config-version.cmake
        DESTINATION ${package_folder})
