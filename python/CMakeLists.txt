# The Python package. pip installs it through pyproject.toml; otherwise it is laid out in <build>/python for the tests.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(tailrace_python STABLE_ABI NB_SUPPRESS_WARNINGS NOMINSIZE
  bindings/bridge.cpp bindings/module.cpp bindings/random.cpp bindings/solvers.cpp bindings/species.cpp)
target_link_libraries(tailrace_python PRIVATE tailrace_api tailrace_cli fmt::fmt)
# The CUDA runtime inside must not stand in for that of CuPy or PyTorch, nor theirs for it.
target_link_options(tailrace_python PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(tailrace_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/tailrace)

if(SKBUILD)
  install(TARGETS tailrace_python LIBRARY DESTINATION tailrace COMPONENT python)
  return()
endif()

file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/tailrace)
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} tailrace/*.py)
foreach(source ${sources})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${source} ${CMAKE_CURRENT_BINARY_DIR}/${source} SYMBOLIC)
endforeach()
