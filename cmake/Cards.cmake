# Decides from TAILRACE_CUDA and this machine's cards whether GPU code is wanted (wants_cuda), and for which architectures.

# Machine code for Hopper; the driver compiles the PTX once for any other card from Turing on.
set(architectures 75-virtual 90-real)
set(wants_cuda ${TAILRACE_CUDA})
if(NOT TAILRACE_CUDA STREQUAL AUTO OR DEFINED CMAKE_CUDA_ARCHITECTURES OR DEFINED ENV{CUDAARCHS})
  return()
endif()

execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
  OUTPUT_VARIABLE cards RESULT_VARIABLE failed ERROR_QUIET)
string(REGEX MATCHALL "[0-9]+\\.[0-9]" cards "${cards}")
find_program(NVCC nvcc)
if(failed OR NOT cards)
  set(wants_cuda OFF)
  if(NVCC)
    message(NOTICE "There is no GPU here, so none is built for. To build for one elsewhere: CMAKE_OPTIONS=-DTAILRACE_CUDA=ON")
  endif()
elseif(NVCC)
  # Each architecture takes as long to build as the last. A card that this nvcc does not know needs the PTX.
  execute_process(COMMAND ${NVCC} --list-gpu-code OUTPUT_VARIABLE known)
  list(REMOVE_DUPLICATES cards)
  string(REPLACE "." "" cards "${cards}")
  if(known MATCHES "sm_${cards}\n")
    set(architectures ${cards})
  endif()
endif()
