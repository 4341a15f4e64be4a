# The linker may pick a weak function from an AVX object for baseline code, which then dies on an older processor.
execute_process(COMMAND ${NM} --demangle ${OBJECTS} OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
if(NOT symbols MATCHES " T [^\n]*find_sweep")
  message(FATAL_ERROR "These are not the objects with the sweeps: ${OBJECTS}")
endif()
string(REGEX MATCHALL " W [^\n]*" weak "${symbols}")
if(weak)
  message(FATAL_ERROR "Make these INLINE or private to their file: ${weak}")
endif()
