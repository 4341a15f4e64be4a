# The parsers of `case` are compiled here, since that library would bring all the solvers with it.
file(GLOB case_parsers ${PROJECT_SOURCE_DIR}/src/tailrace/case/foam/*.cpp)
add_executable(tailrace_fuzz parsers.cpp ${PROJECT_SOURCE_DIR}/src/tailrace/case/equation.cpp ${case_parsers})
target_link_libraries(tailrace_fuzz PRIVATE tailrace_io fmt::fmt)
target_link_options(tailrace_fuzz PRIVATE -fsanitize=fuzzer)
