# offload_export_only(<shared library> <version script>)
# Hides everything but the script's symbols, so that our static copy of LLVM
# can share a process with any other.
function(offload_export_only target script)
  cmake_path(ABSOLUTE_PATH script)
  target_link_options(${target} PRIVATE LINKER:--version-script=${script}
    LINKER:--gc-sections LINKER:--as-needed LINKER:-Bsymbolic)
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${script})
endfunction()

# offload_embed(<target> <file> <name.inc>)
# Lets <target> include a file of the build folder as the elements of an array.
function(offload_embed target file name)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/Embed.cmake)
  add_custom_command(OUTPUT ${name}
    COMMAND ${CMAKE_COMMAND} -DINPUT=${file} -DOUTPUT=${name} -P ${script}
    DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/${file} ${script} VERBATIM)
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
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

# offload_add_openmp(<name> <source> [FLAGS <flag>...] [DEPENDS <file>...])
# Builds bin/<name> as a user would: clang with level-zero.cfg, in one command.
function(offload_add_openmp name source)
  cmake_parse_arguments(arg "" "" "FLAGS;DEPENDS" ${ARGN})
  cmake_path(ABSOLUTE_PATH source)
  if(source MATCHES "\\.cpp$")
    set(language --driver-mode=g++ -std=c++20)
  endif()
  set(config ${PROJECT_BINARY_DIR}/share/level-zero.cfg)
  set(output ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name})
  add_custom_command(OUTPUT ${output}
    COMMAND ${OFFLOAD_CLANG} ${language} --config=${config} -O2 ${source}
      ${arg_FLAGS} -lm -o ${output}
    DEPENDS ${source} ${config} ${arg_DEPENDS} spirv-link OffloadDeviceRuntime
      ${PROJECT_BINARY_DIR}/lib/libomptarget-spirv.bc
    VERBATIM COMMAND_EXPAND_LISTS)
  add_custom_target(${name} ALL DEPENDS ${output})
  add_dependencies(${name} omptarget)
endfunction()
