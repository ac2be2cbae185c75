cmake_minimum_required(VERSION 3.24)
project(best_rows LANGUAGES CXX)

find_package(hullspeed 0.1 REQUIRED)
add_executable(best_rows best_rows.cpp)
target_link_libraries(best_rows PRIVATE hullspeed::hullspeed)
