# The device runtime, as one file of bitcode for the link step.
find_program(OFFLOAD_LLVM_LINK llvm-link PATHS ${LLVM_TOOLS_BINARY_DIR}
  NO_DEFAULT_PATH REQUIRED)

foreach(name Allocators Cancel Complex Cxx Errors Grid Heap Libc Locks Loops
    Output Queries Reductions Tasks Teams)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${name}.bc)
  add_custom_command(OUTPUT ${output}
    COMMAND ${OFFLOAD_CLANG}
      -I${CMAKE_CURRENT_SOURCE_DIR}/../abi @compile_flags.txt
      $<$<BOOL:${OFFLOAD_WERROR}>:-Werror>
      -O2 -fno-unroll-loops -fno-vectorize -fno-slp-vectorize -emit-llvm
      -MD -MF ${output}.d -c ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cpp -o ${output}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    DEPENDS ${name}.cpp compile_flags.txt DEPFILE ${output}.d
    COMMAND_EXPAND_LISTS VERBATIM)
  list(APPEND parts ${output})
endforeach()

set(runtime ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libomptarget-spirv.bc)
add_custom_command(OUTPUT ${runtime}
  COMMAND ${OFFLOAD_LLVM_LINK} ${parts} -o ${runtime} DEPENDS ${parts} VERBATIM)
add_custom_target(OffloadDeviceRuntime ALL DEPENDS ${runtime})
