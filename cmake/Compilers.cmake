# Finds the compilers and gathers their flags in the target tailrace_flags.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# The modules end up in a shared library that exports only the public interface.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

find_program(CCACHE ccache)
if(CCACHE)
  # With relative paths, the copies of the source that pip makes find this one's objects.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${CCACHE})
  set(CMAKE_CUDA_COMPILER_LAUNCHER ${CMAKE_CXX_COMPILER_LAUNCHER})
endif()

# Most files are small, and would spend longer on the headers than on themselves. So a dozen are compiled as one, and
# the private names of a module's files must differ.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile ordinary files in batches")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 12)

include(${CMAKE_CURRENT_LIST_DIR}/Cards.cmake)
set(TAILRACE_HAS_CUDA OFF)
if(wants_cuda)
  include(CheckLanguage)
  check_language(CUDA)
endif()
if(wants_cuda AND CMAKE_CUDA_COMPILER)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    set(CMAKE_CUDA_ARCHITECTURES ${architectures} CACHE STRING "GPU architectures")
  endif()
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE nvcc_banner)
  if(nvcc_banner MATCHES "release ([0-9]+)" AND CMAKE_MATCH_1 LESS 12)
    message(WARNING "C++20 needs CUDA 12 or later; building for the CPU alone")
  else()
    enable_language(CUDA)
    # CMake 3.25.1 and earlier do not know nvcc's flag for C++20.
    if(NOT CMAKE_CUDA20_STANDARD_COMPILE_OPTION)
      set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
      set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
    endif()
    set(CMAKE_CUDA_STANDARD 20)
    set(TAILRACE_HAS_CUDA ON)
  endif()
endif()
message(STATUS "Tailrace GPU back end: ${TAILRACE_HAS_CUDA}")

# Neither compiler may fuse a multiply and an add by itself: the physics says where, so that every copy of a kernel,
# at any depth of pass, rounds alike.
set(host_flags -Wall -Wextra -ffp-contract=off -fno-math-errno -fno-trapping-math -fopenmp)
set(cxx_flags ${host_flags} -Wpedantic -Wshadow)
list(TRANSFORM host_flags PREPEND -Xcompiler= OUTPUT_VARIABLE cuda_flags)
list(APPEND cuda_flags --fmad=false --expt-relaxed-constexpr -Xfatbin=-compress-all)
# Each compiler sees the other's pragma for unrolling.
list(APPEND cuda_flags -Xcompiler=-Wno-unknown-pragmas -diag-suppress=1675)
if(TAILRACE_WARNINGS_AS_ERRORS)
  list(APPEND cxx_flags -Werror)
  list(APPEND cuda_flags -Werror=all-warnings)
endif()

add_library(tailrace_flags INTERFACE)
target_include_directories(tailrace_flags INTERFACE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(tailrace_flags INTERFACE TAILRACE_HAS_CUDA=$<BOOL:${TAILRACE_HAS_CUDA}>)
# Where little is inlined, the builds of a SIMD file would share functions, although they pass vectors differently.
if(CMAKE_BUILD_TYPE STREQUAL Debug OR CMAKE_CXX_FLAGS MATCHES "sanitize")
  set(baseline_only ON)
  target_compile_definitions(tailrace_flags INTERFACE TAILRACE_BASELINE_ONLY)
endif()
target_compile_options(tailrace_flags INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:${cxx_flags}>"
  "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags}>")
