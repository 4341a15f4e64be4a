# tailrace_module(NAME ...) makes the library tailrace_NAME from the folder src/tailrace/NAME.
#
#   SOURCES   ordinary C++, compiled in batches
#   KERNELS   files that call for_each or reduce: built by nvcc for both devices, or else as C++ for the CPU
#   SIMD      files built once for each instruction set
#   CUDA      files built only with nvcc
#   USES      the modules that its headers and sources include
#   LINKS     outside libraries, which stay private
function(tailrace_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;KERNELS;SIMD;CUDA;USES;LINKS")
  foreach(kind SOURCES KERNELS SIMD CUDA)
    list(TRANSFORM arg_${kind} PREPEND tailrace/${name}/)
  endforeach()
  list(TRANSFORM arg_USES PREPEND tailrace_)
  set(target tailrace_${name})

  if(NOT arg_SOURCES AND NOT arg_KERNELS)
    add_library(${target} INTERFACE)
    target_link_libraries(${target} INTERFACE tailrace_flags ${arg_USES})
    return()
  endif()

  add_library(${target} STATIC ${arg_SOURCES} ${arg_KERNELS})
  target_link_libraries(${target} PUBLIC tailrace_flags ${arg_USES} PRIVATE fmt::fmt ${arg_LINKS})
  # What the compiler inlines depends on the size of the unit, so kernels keep theirs.
  if(arg_KERNELS OR arg_SIMD)
    set_source_files_properties(${arg_KERNELS} ${arg_SIMD} ${arg_CUDA} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  endif()
  if(TAILRACE_HAS_CUDA)
    target_sources(${target} PRIVATE ${arg_CUDA})
    set_source_files_properties(${arg_KERNELS} PROPERTIES LANGUAGE CUDA)
  endif()

  if(arg_SIMD)
    # Scheduling before register allocation spills less in the long loops.
    set(scheduling -fschedule-insns -fsched-pressure)
    set(instruction_sets baseline)
    if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT baseline_only)
      list(APPEND instruction_sets avx2 avx512)
      set(avx2_flags -mavx2 -mfma -mf16c)
      set(avx512_flags -mavx512f -mavx512vl -mavx512dq -mfma -mf16c)
    endif()
    foreach(set ${instruction_sets})
      add_library(${target}_${set} OBJECT ${arg_SIMD})
      target_link_libraries(${target}_${set} PRIVATE tailrace_flags)
      target_compile_options(${target}_${set} PRIVATE ${${set}_flags} $<$<CXX_COMPILER_ID:GNU>:${scheduling}>)
      target_sources(${target} PRIVATE $<TARGET_OBJECTS:${target}_${set}>)
      if(NOT set STREQUAL baseline)
        set_property(GLOBAL APPEND PROPERTY TAILRACE_WIDE_OBJECTS $<TARGET_OBJECTS:${target}_${set}>)
      endif()
    endforeach()
  endif()
endfunction()
