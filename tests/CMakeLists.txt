if(CMAKE_CXX_FLAGS MATCHES "fuzzer")
  add_subdirectory(fuzz)
  return()
endif()

find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER test_sources EXCLUDE REGEX "/tests/(fuzz|package)/")
if(CMAKE_CXX_FLAGS MATCHES "sanitize")
  # Only the quick tests run there, so a file without any is not built.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS quick.txt)
  file(STRINGS quick.txt quick REGEX "^[^#]")
  list(TRANSFORM quick REPLACE "\\..*" "" OUTPUT_VARIABLE suites)
  list(JOIN suites | suites)
  foreach(source ${test_sources})
    file(STRINGS ${source} found REGEX "^[A-Z_]+\\((${suites}),")
    if(source MATCHES "_test.cpp$" AND NOT found)
      list(REMOVE_ITEM test_sources ${source})
    endif()
  endforeach()
endif()
add_executable(tailrace_tests ${test_sources})
add_dependencies(tailrace_tests gray_scott tailrace)
# The files of a folder are compiled as one.
set_target_properties(tailrace_tests PROPERTIES UNITY_BUILD_MODE GROUP)
foreach(source ${test_sources})
  if(source MATCHES "/([a-z]+)/[a-z0-9_]+_test.cpp$")
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${CMAKE_MATCH_1})
  endif()
endforeach()
if(TAILRACE_HAS_CUDA)
  set_source_files_properties(random/draw_kernels.cpp stencil/rule_kernels.cpp PROPERTIES LANGUAGE CUDA)
endif()
target_include_directories(tailrace_tests PRIVATE .)
# The tests spend their time in the libraries, and more optimisation would only lengthen their build.
if(NOT CMAKE_CXX_FLAGS MATCHES "sanitize")
  target_compile_options(tailrace_tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
endif()
target_link_libraries(tailrace_tests PRIVATE
  tailrace_api fmt::fmt GIF::GIF GTest::gmock GTest::gtest_main JPEG::JPEG nlohmann_json::nlohmann_json PNG::PNG
  rapidcheck TIFF::TIFF zip ZLIB::ZLIB)
set_source_files_properties(support/files.cpp PROPERTIES
  COMPILE_DEFINITIONS "TAILRACE_SOURCE=\"${PROJECT_SOURCE_DIR}\";TAILRACE_PROGRAM=\"${PROJECT_BINARY_DIR}/tailrace\"")
gtest_discover_tests(tailrace_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)

if(CMAKE_CXX_FLAGS MATCHES "sanitize")
  list(JOIN quick : quick)
  foreach(shard RANGE 7)
    add_test(NAME Quick${shard} COMMAND tailrace_tests --gtest_filter=${quick} --gtest_brief=1)
    set_tests_properties(Quick${shard} PROPERTIES ENVIRONMENT "GTEST_TOTAL_SHARDS=8;GTEST_SHARD_INDEX=${shard}")
  endforeach()
endif()

get_property(wide_objects GLOBAL PROPERTY TAILRACE_WIDE_OBJECTS)
if(wide_objects)
  add_test(NAME Structure.WideInstructionsStayPrivate
    COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} "-DOBJECTS=${wide_objects}"
            -P ${CMAKE_CURRENT_SOURCE_DIR}/structure/no_weak_symbols.cmake)
endif()

if(TAILRACE_PYTHON)
  find_package(Python REQUIRED COMPONENTS Interpreter)
  add_test(NAME Python COMMAND Python::Interpreter -m pytest tests/python WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  add_test(NAME Ranks COMMAND Python::Interpreter -m pytest tests/ranks WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  add_test(NAME Command COMMAND Python::Interpreter -m pytest tests/command WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(Python Ranks Command PROPERTIES COST 100 # so that these long ones begin first
    ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;TAILRACE_PROGRAM=${PROJECT_BINARY_DIR}/tailrace")
endif()
