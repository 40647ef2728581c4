# The functions that find_package(LevelZeroOffload) and FetchContent give. This
# project's own build uses them too. Names that begin with _ are not for callers.

cmake_policy(VERSION 3.25)

# offload_add_spirv(<target> <source> <output> [<clang flag>...])
# Compiles OpenCL C or C++ to a SPIR-V file when <target> is built. Later flags win
# over the defaults, so -O0 or another --target may be given.
function(offload_add_spirv target source output)
  _offload_require_own(${target})
  cmake_path(ABSOLUTE_PATH source)
  cmake_path(ABSOLUTE_PATH output BASE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  cmake_path(GET output PARENT_PATH folder)
  file(MAKE_DIRECTORY ${folder})
  set(standard CL3.0)
  if(source MATCHES "\\.clcpp$")
    set(standard CLC++2021)
  endif()
  string(MD5 depfile ${output})
  set(depfile ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${depfile}.d)
  set(headers $<TARGET_PROPERTY:LevelZeroOffload::Offload,OFFLOAD_HEADERS>)
  add_custom_command(OUTPUT ${output}
    COMMAND ${OFFLOAD_CLANG} --target=spirv64 -cl-std=${standard} -O2
      -include ${headers}/OpenCLBuiltins.h ${ARGN}
      -MMD -MF ${depfile} -c ${source} -o ${output}
    DEPENDS ${source} DEPFILE ${depfile} COMMAND_EXPAND_LISTS VERBATIM)
  target_sources(${target} PRIVATE ${output})
endfunction()

# offload_embed(<target> <file> <name>)
# Lets <target>'s sources include "<name>.h", which defines the array <name> with
# the bytes of <file>.
function(offload_embed target file name)
  _offload_require_own(${target})
  if(NOT name MATCHES "^[A-Za-z_][A-Za-z0-9_]*$")
    message(FATAL_ERROR "'${name}' cannot be the name of an array in C")
  endif()
  cmake_path(ABSOLUTE_PATH file)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}-embedded)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/Embed.cmake)
  add_custom_command(OUTPUT ${folder}/${name}.h
    COMMAND ${CMAKE_COMMAND} -DINPUT=${file} -DNAME=${name}
      -DOUTPUT=${folder}/${name}.h -P ${script}
    DEPENDS ${file} ${script} VERBATIM)
  target_sources(${target} PRIVATE ${folder}/${name}.h)
  target_include_directories(${target} PRIVATE ${folder})
endfunction()

# offload_embed_spirv(<target> <source> <name> [<clang flag>...])
# Both of the above.
function(offload_embed_spirv target source name)
  set(module ${CMAKE_CURRENT_BINARY_DIR}/${target}-embedded/${name}.spv)
  offload_add_spirv(${target} ${source} ${module} ${ARGN})
  offload_embed(${target} ${module} ${name})
endfunction()

# offload_enable_openmp(<target>)
# Builds <target> so that its target regions run on Level Zero devices. Whatever
# links a static or object library gets what the link needs.
function(offload_enable_openmp target)
  set(has_fortran OFF)
  get_property(sources TARGET ${target} PROPERTY SOURCES)
  foreach(source IN LISTS sources)
    get_source_file_property(language ${source} TARGET_DIRECTORY ${target} LANGUAGE)
    if(language MATCHES "^(C|CXX)$")
      _offload_require_clang(${language} "OpenMP offloading for '${target}'")
    elseif(language STREQUAL Fortran)
      set(has_fortran ON)
    endif()
  endforeach()
  if(has_fortran)
    _offload_require_wrapper(${target})
  endif()

  get_target_property(prefix LevelZeroOffload::Offload OFFLOAD_PREFIX)
  set(flags --config=${prefix}/share/level-zero.cfg
    "SHELL:-Xarch_device -fno-sanitize=all")
  # The configuration names the plugin too, but ccache only hashes it from here.
  set(plugin -fplugin=${prefix}/libexec/level-zero/frontend.so)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:C,CXX>:${flags};${plugin}>"
    "$<$<COMPILE_LANGUAGE:C,CXX>:SHELL:-Xarch_device -fcf-protection=none>"
    $<$<COMPILE_LANGUAGE:Fortran>:-fopenmp>)

  # offload-fc adds the configuration to a link itself.
  set(flags "$<IF:$<LINK_LANGUAGE:Fortran>,-fopenmp,${flags}>")
  set(scope PRIVATE)
  get_target_property(type ${target} TYPE)
  if(type MATCHES "STATIC|OBJECT")
    set(scope INTERFACE)
  endif()
  # Our run path must stand before any that leads to LLVM's own libomptarget.
  target_link_options(${target} ${scope} ${flags} LINKER:-rpath,${prefix}/lib)
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS
    ${prefix}/libexec/level-zero/spirv-link ${prefix}/lib/libomptarget-spirv.bc
    ${prefix}/lib/libc-spirv.bc ${prefix}/lib/libfortran-spirv.bc)
  if(TARGET LevelZeroOffloadOpenMP)
    add_dependencies(${target} LevelZeroOffloadOpenMP)
  endif()
endfunction()

function(_offload_require_clang language purpose)
  set(compiler CMAKE_${language}_COMPILER)
  if(NOT "${${compiler}_ID} ${${compiler}_VERSION}" MATCHES "^Clang 22\\.")
    message(FATAL_ERROR "${purpose} needs clang 22, but ${${compiler}} is "
      "${${compiler}_ID} ${${compiler}_VERSION}. Configure again with --fresh "
      "-DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22.")
  endif()
endfunction()

# An MPI wrapper around offload-fc passes the question on.
function(_offload_require_wrapper target)
  execute_process(COMMAND ${CMAKE_Fortran_COMPILER} --version OUTPUT_VARIABLE version)
  if(NOT version MATCHES "offload-fc")
    get_target_property(prefix LevelZeroOffload::Offload OFFLOAD_PREFIX)
    message(FATAL_ERROR "OpenMP offloading for '${target}' needs offload-fc, but the "
      "Fortran compiler is ${CMAKE_Fortran_COMPILER}. Configure again with --fresh "
      "-DCMAKE_Fortran_COMPILER=${prefix}/bin/offload-fc.")
  endif()
endfunction()

# CMake gives a rule only to the targets of the folder that writes it.
function(_offload_require_own target)
  get_target_property(folder ${target} BINARY_DIR)
  if(NOT folder STREQUAL CMAKE_CURRENT_BINARY_DIR)
    message(FATAL_ERROR "Call this in the folder that defines '${target}'")
  endif()
endfunction()
