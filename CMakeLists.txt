cmake_minimum_required(VERSION 3.22)
project(Tailrace VERSION 0.1.0 LANGUAGES CXX)

option(TAILRACE_CUDA "Build the GPU back end if nvcc is found" ON)
option(TAILRACE_TESTS "Build the tests" ON)
option(TAILRACE_WARNINGS_AS_ERRORS "Stop the build at a compiler warning" OFF)

include(cmake/Compilers.cmake)
include(cmake/Modules.cmake)

find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(GIF REQUIRED)
find_package(JPEG REQUIRED)
find_package(muparser REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(PNG REQUIRED)
find_package(Threads REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(ZLIB REQUIRED)
find_path(STB_INCLUDE_DIR stb_truetype.h PATH_SUFFIXES stb REQUIRED)

add_subdirectory(src)

if(TAILRACE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
