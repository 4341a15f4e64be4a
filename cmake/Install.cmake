# The shared library, and what `cmake --install` gives: the command, the public headers and the package Tailrace.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

add_library(tailrace_library SHARED $<TARGET_OBJECTS:tailrace_api>)
add_library(Tailrace::tailrace ALIAS tailrace_library)
target_link_libraries(tailrace_library PRIVATE tailrace_commands fmt::fmt)
target_include_directories(tailrace_library INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(tailrace_library INTERFACE cxx_std_20)
target_link_options(tailrace_library PRIVATE LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map)
set_target_properties(tailrace_library PROPERTIES
  OUTPUT_NAME tailrace EXPORT_NAME tailrace VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Tailrace)
install(TARGETS tailrace)
install(TARGETS tailrace_library EXPORT Tailrace)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/tailrace TYPE INCLUDE)
install(EXPORT Tailrace NAMESPACE Tailrace:: FILE TailraceConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(TailraceConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/TailraceConfigVersion.cmake DESTINATION ${package_folder})
