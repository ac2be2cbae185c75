# Each library comes from the system if it is there, and is otherwise built from a pinned release.
option(HULLSPEED_FETCH "Download and build the libraries that the system lacks" ON)
option(HULLSPEED_FETCH_ALL "Download the libraries that the system has too, as for a release" OFF)
include(FetchContent)

function(hullspeed_missing name debian homebrew)
  message(FATAL_ERROR "hullspeed needs ${name}. Install it with one of:\n"
                      "  sudo apt-get install ${debian}\n  brew install ${homebrew}")
endfunction()

# Makes TARGET exist, if need be by building the project that FROM names and adopting its library BUILT.
# OPTIONS holds the project's settings as NAME=VALUE, or for a list NAME=A=B.
function(hullspeed_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "TARGET;DEBIAN;HOMEBREW;BUILT;INCLUDE" "FROM;OPTIONS")
  if(TARGET ${arg_TARGET})
    return()
  endif()
  if(NOT HULLSPEED_FETCH OR NOT arg_FROM)
    hullspeed_missing(${name} ${arg_DEBIAN} ${arg_HOMEBREW})
  endif()
  message(STATUS "Downloading ${name}. To use the system's instead: "
                 "sudo apt-get install ${arg_DEBIAN}, or brew install ${arg_HOMEBREW}")
  set(CMAKE_POLICY_DEFAULT_CMP0077 NEW) # These two let the variables below override the project's defaults.
  set(CMAKE_POLICY_DEFAULT_CMP0126 NEW)
  set(CMAKE_POLICY_VERSION_MINIMUM 3.5) # CMake 4 refuses projects that ask for less.
  set(CMAKE_UNITY_BUILD OFF)
  set(BUILD_SHARED_LIBS OFF)
  set(BUILD_TESTING OFF)
  foreach(option ${arg_OPTIONS})
    string(REPLACE "=" ";" option ${option})
    set(${option})
  endforeach()
  FetchContent_Declare(${name} ${arg_FROM})
  FetchContent_MakeAvailable(${name})
  set(HULLSPEED_FETCHED ${HULLSPEED_FETCHED} ${name} PARENT_SCOPE)
  FetchContent_GetProperties(${name} SOURCE_DIR source)
  set_property(DIRECTORY ${source} PROPERTY EXCLUDE_FROM_ALL TRUE) # Its tools and install rules are not ours.
  if(NOT TARGET ${arg_TARGET})
    add_library(${arg_TARGET} INTERFACE IMPORTED)
    target_link_libraries(${arg_TARGET} INTERFACE ${arg_BUILT})
    target_include_directories(${arg_TARGET} INTERFACE ${source}/${arg_INCLUDE})
  endif()
endfunction()

list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})
if(APPLE) # Homebrew keeps libarchive out of the search path, and macOS has the library without its header.
  execute_process(COMMAND brew --prefix libarchive OUTPUT_VARIABLE homebrew_libarchive
                  OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  list(APPEND CMAKE_PREFIX_PATH ${homebrew_libarchive})
endif()
find_package(Threads REQUIRED)
foreach(package ZLIB SQLite3 Iconv)
  find_package(${package} QUIET)
endforeach()
if(NOT HULLSPEED_FETCH_ALL)
  foreach(package fmt hwy TBB date CLI11 nlohmann_json Boost FastFloat OpenCLHeaders xbyak)
    find_package(${package} CONFIG QUIET)
  endforeach()
  find_package(LibArchive QUIET)
  find_package(csv QUIET)
endif()

# SQLite has no CMake build, and libarchive looks for the system's zlib.
hullspeed_library(SQLite TARGET SQLite::SQLite3 DEBIAN libsqlite3-dev HOMEBREW sqlite)
set_property(TARGET SQLite::SQLite3 PROPERTY DEPRECATION) # Older versions of CMake lack its new name.
hullspeed_library(zlib TARGET ZLIB::ZLIB DEBIAN zlib1g-dev HOMEBREW zlib)
# iconv is part of glibc, and a library of its own elsewhere.
hullspeed_library(iconv TARGET Iconv::Iconv DEBIAN libc6-dev HOMEBREW libiconv)

hullspeed_library(fmt TARGET fmt::fmt DEBIAN libfmt-dev HOMEBREW fmt
  FROM GIT_REPOSITORY https://github.com/fmtlib/fmt GIT_TAG 9.1.0 GIT_SHALLOW ON)
hullspeed_library(fast_float TARGET FastFloat::fast_float DEBIAN libfast-float-dev HOMEBREW fast_float
  FROM GIT_REPOSITORY https://github.com/fastfloat/fast_float GIT_TAG v8.1.0 GIT_SHALLOW ON)
hullspeed_library(OpenCLHeaders TARGET OpenCL::Headers DEBIAN opencl-c-headers HOMEBREW opencl-headers
  FROM GIT_REPOSITORY https://github.com/KhronosGroup/OpenCL-Headers GIT_TAG v2023.02.06 GIT_SHALLOW ON)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  hullspeed_library(xbyak TARGET xbyak::xbyak DEBIAN libxbyak-dev HOMEBREW xbyak
    FROM GIT_REPOSITORY https://github.com/herumi/xbyak GIT_TAG v6.68 GIT_SHALLOW ON)
endif()
hullspeed_library(highway TARGET hwy::hwy DEBIAN libhwy-dev HOMEBREW highway BUILT hwy
  FROM GIT_REPOSITORY https://github.com/google/highway GIT_TAG 1.0.3 GIT_SHALLOW ON
  OPTIONS HWY_ENABLE_TESTS=OFF HWY_ENABLE_EXAMPLES=OFF HWY_ENABLE_CONTRIB=OFF)
hullspeed_library(oneTBB TARGET TBB::tbb DEBIAN libtbb-dev HOMEBREW tbb
  FROM GIT_REPOSITORY https://github.com/uxlfoundation/oneTBB GIT_TAG v2021.13.0 GIT_SHALLOW ON
  OPTIONS TBB_TEST=OFF TBB_STRICT=OFF TBBMALLOC_BUILD=OFF)
hullspeed_library(date TARGET date::date-tz DEBIAN libhowardhinnant-date-dev HOMEBREW howard-hinnant-date
  FROM GIT_REPOSITORY https://github.com/HowardHinnant/date GIT_TAG v3.0.1 GIT_SHALLOW ON
  OPTIONS BUILD_TZ_LIB=ON USE_SYSTEM_TZ_DB=ON COMPILE_WITH_C_LOCALE=ON)
hullspeed_library(CLI11 TARGET CLI11::CLI11 DEBIAN libcli11-dev HOMEBREW cli11
  FROM GIT_REPOSITORY https://github.com/CLIUtils/CLI11 GIT_TAG v2.1.2 GIT_SHALLOW ON)
hullspeed_library(nlohmann_json TARGET nlohmann_json::nlohmann_json DEBIAN nlohmann-json3-dev HOMEBREW nlohmann-json
  FROM GIT_REPOSITORY https://github.com/nlohmann/json GIT_TAG v3.11.2 GIT_SHALLOW ON)
hullspeed_library(libarchive TARGET LibArchive::LibArchive DEBIAN libarchive-dev HOMEBREW libarchive
  BUILT archive_static INCLUDE libarchive
  FROM GIT_REPOSITORY https://github.com/libarchive/libarchive GIT_TAG v3.7.7 GIT_SHALLOW ON
  OPTIONS ENABLE_TEST=OFF ENABLE_WERROR=OFF ENABLE_OPENSSL=OFF ENABLE_LIBXML2=OFF ENABLE_EXPAT=OFF)
# The commit that gives libcsv a CMake build is on no branch, so a clone must ask for its pull request.
hullspeed_library(libcsv TARGET csv::csv DEBIAN libcsv-dev HOMEBREW libcsv BUILT csv
  FROM GIT_REPOSITORY https://github.com/rgamble/libcsv GIT_TAG 96b5da9553b5eda1bfe0ef15321d85f541a9af83
       GIT_CONFIG remote.origin.fetch=+refs/pull/11/head:refs/remotes/origin/cmake)
hullspeed_library(Boost TARGET Boost::headers DEBIAN libboost-dev HOMEBREW boost
  FROM URL https://github.com/boostorg/boost/releases/download/boost-1.86.0/boost-1.86.0-cmake.tar.xz
       URL_HASH SHA256=2c5ec5edcdff47ff55e27ed9560b0a0b94b07bd07ed9928b476150e16b0efc57
  OPTIONS BOOST_INCLUDE_LIBRARIES=math=random=serialization)
if(TARGET boost_headers) # In Boost's own build each library has its own include folder.
  target_link_libraries(boost_headers INTERFACE Boost::math Boost::random Boost::serialization)
endif()
if(Boost_FOUND AND Boost_VERSION VERSION_LESS 1.81) # These use std::unary_function, which libc++ has dropped.
  target_compile_definitions(Boost::headers INTERFACE BOOST_NO_CXX98_FUNCTION_BASE=)
endif()
if(NOT TARGET Boost::boost)
  add_library(Boost::boost INTERFACE IMPORTED)
  target_link_libraries(Boost::boost INTERFACE Boost::headers)
endif()
