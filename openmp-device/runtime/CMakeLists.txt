# The device runtime and the device's library, each as one file of bitcode for
# the link step.
find_program(OFFLOAD_LLVM_LINK llvm-link PATHS ${LLVM_TOOLS_BINARY_DIR}
  NO_DEFAULT_PATH REQUIRED)

# Compiles the sources in ARGN, which are named without .cpp, and joins them.
function(add_device_bitcode file)
  foreach(name ${ARGN})
    get_filename_component(output ${name} NAME)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/${output}.bc)
    add_custom_command(OUTPUT ${output}
      COMMAND ${OFFLOAD_CLANG} -I${CMAKE_CURRENT_SOURCE_DIR}
        -I${CMAKE_CURRENT_SOURCE_DIR}/../abi @compile_flags.txt
        $<$<BOOL:${OFFLOAD_WERROR}>:-Werror>
        -O2 -fno-unroll-loops -fno-vectorize -fno-slp-vectorize -emit-llvm
        -MD -MF ${output}.d -c ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cpp -o ${output}
      WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
      DEPENDS ${name}.cpp compile_flags.txt DEPFILE ${output}.d
      COMMAND_EXPAND_LISTS VERBATIM)
    list(APPEND parts ${output})
  endforeach()
  add_custom_command(OUTPUT ${file}
    COMMAND ${OFFLOAD_LLVM_LINK} ${parts} -o ${file} DEPENDS ${parts} VERBATIM)
endfunction()

set(runtime ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libomptarget-spirv.bc)
add_device_bitcode(${runtime} Allocators Cancel Cxx DynamicLocals Errors Grid Heap
  Locks Loops Queries Reductions Tasks Teams)

set(library ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libc-spirv.bc)
set(names Bessel Clock Complex Ctype CxxSupport Exceptions Format List Math Output
  Parse Sort Stdlib String Tree)
list(TRANSFORM names PREPEND library/)
add_device_bitcode(${library} ${names})

set(fortran ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libfortran-spirv.bc)
set(names Allocation ArrayReductions Assignment Characters DerivedTypes
  Descriptor Numeric Statements Transformations)
list(TRANSFORM names PREPEND fortran/)
add_device_bitcode(${fortran} ${names})

add_custom_target(OffloadDeviceRuntime ALL
  DEPENDS ${runtime} ${library} ${fortran})
