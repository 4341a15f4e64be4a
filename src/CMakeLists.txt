# Each module uses only modules on the rows above its own; docs/architecture.md has the table.

tailrace_module(base SOURCES units.cpp version.cpp)
set_source_files_properties(tailrace/base/version.cpp PROPERTIES
  COMPILE_DEFINITIONS TAILRACE_VERSION="${PROJECT_VERSION}")

tailrace_module(compute
  SOURCES copy_rate.cpp device.cpp host_runtime.cpp
  CUDA cuda_runtime.cu
  USES base
  LINKS OpenMP::OpenMP_CXX)

tailrace_module(grid KERNELS field_kernels.cpp USES compute)

tailrace_module(geometry SOURCES outline.cpp voxels.cpp USES grid)
tailrace_module(stencil KERNELS curl_kernels.cpp USES compute)

tailrace_module(flow
  SOURCES boundary.cpp links.cpp solver.cpp cpu/stepper.cpp cuda/tiles.cpp
  KERNELS kernels.cpp
  SIMD cpu/sweep.cpp
  CUDA cuda/stepper.cu
  USES geometry stencil)
