find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *.cpp)
add_executable(tailrace_tests ${test_sources})
target_include_directories(tailrace_tests PRIVATE .)
target_link_libraries(tailrace_tests PRIVATE tailrace_flow GTest::gmock GTest::gtest_main rapidcheck fmt::fmt)
gtest_discover_tests(tailrace_tests DISCOVERY_MODE PRE_TEST)
