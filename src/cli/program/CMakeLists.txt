add_executable(hullspeed main.cpp)
target_link_libraries(hullspeed PRIVATE hullspeed_cli)
set_target_properties(hullspeed PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
