hullspeed_part(data hullspeed_base)
target_link_libraries(hullspeed_data PRIVATE date::date-tz LibArchive::LibArchive ZLIB::ZLIB csv::csv Iconv::Iconv)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  target_compile_options(hullspeed_data PRIVATE -Wno-maybe-uninitialized) # Raised inside date::from_stream.
endif()
