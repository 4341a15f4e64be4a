# A user's project, which run.sh builds against the installed package.
cmake_minimum_required(VERSION 3.22)
project(Slit CXX)

find_package(Tailrace 0.1 REQUIRED)
add_executable(slit slit.cpp)
target_link_libraries(slit PRIVATE Tailrace::tailrace)
