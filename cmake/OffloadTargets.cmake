# offload_export_only(<shared library> <version script>)
# Hides everything but the script's symbols, so that our static copy of LLVM
# can share a process with any other.
function(offload_export_only target script)
  cmake_path(ABSOLUTE_PATH script)
  target_link_options(${target} PRIVATE LINKER:--version-script=${script}
    LINKER:--gc-sections LINKER:--as-needed LINKER:-Bsymbolic)
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${script})
endfunction()

# offload_add_spirv(<target> <source.cl> <output.spv> [<clang flag>...])
# Compiles OpenCL C to SPIR-V before <target> is built. Later flags win over
# the defaults, so -O0 or another --target may be given.
function(offload_add_spirv target source output)
  cmake_path(ABSOLUTE_PATH source)
  cmake_path(GET output PARENT_PATH directory)
  file(MAKE_DIRECTORY ${directory})
  add_custom_command(OUTPUT ${output}
    COMMAND ${OFFLOAD_CLANG} --target=spirv64 -cl-std=CL3.0 -O2 ${ARGN}
      -c ${source} -o ${output}
    DEPENDS ${source} VERBATIM)
  target_sources(${target} PRIVATE ${output})
endfunction()
