# offload_export_only(<shared library> <version script>)
# Hides everything but the script's symbols, so that our static copy of LLVM
# can share a process with any other.
function(offload_export_only target script)
  cmake_path(ABSOLUTE_PATH script)
  target_link_options(${target} PRIVATE LINKER:--version-script=${script}
    LINKER:--gc-sections LINKER:--as-needed LINKER:-Bsymbolic)
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${script})
endfunction()

# offload_add_layer(<name> SOURCES <file>... [PUBLIC <library>...]
#                   [PRIVATE <library>...])
# Defines a static library of the current folder, whose headers stand beside its
# sources. Its include path has only this folder and those of the libraries that
# it names, so an include that points the wrong way does not compile.
function(offload_add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "SOURCES;PUBLIC;PRIVATE")
  file(GLOB files *.cpp *.h *.def)
  foreach(file IN LISTS files)
    file(STRINGS ${file} escapes REGEX "^ *# *include *[\"<]\\.\\./")
    if(escapes)
      message(FATAL_ERROR "${file} reaches out of its layer with ${escapes}. "
        "Name the library that has the header in ${name}'s PUBLIC or PRIVATE list.")
    endif()
  endforeach()
  add_library(${name} STATIC ${layer_SOURCES})
  target_include_directories(${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  set_property(TARGET ${name} PROPERTY OFFLOAD_LAYER ON)
  target_link_libraries(${name} PUBLIC ${layer_PUBLIC} PRIVATE ${layer_PRIVATE})
endfunction()

# offload_optimize_across_layers(<shared library>)
# In an optimised build, turns on ThinLTO for the library and for the static
# libraries of ours that it contains, so that calls between layers are inlined.
function(offload_optimize_across_layers target)
  if(NOT OFFLOAD_LTO)
    return()
  endif()
  set_property(TARGET ${target} PROPERTY INTERPROCEDURAL_OPTIMIZATION ON)
  get_property(pending TARGET ${target} PROPERTY LINK_LIBRARIES)
  while(pending)
    list(POP_FRONT pending library)
    if(NOT TARGET ${library})
      continue()
    endif()
    get_target_property(imported ${library} IMPORTED)
    get_target_property(type ${library} TYPE)
    get_target_property(layer ${library} OFFLOAD_LAYER)
    get_target_property(done ${library} INTERPROCEDURAL_OPTIMIZATION)
    if(type STREQUAL INTERFACE_LIBRARY AND NOT imported)
      get_property(more TARGET ${library} PROPERTY INTERFACE_LINK_LIBRARIES)
      list(APPEND pending ${more})
    elseif(layer AND NOT done)
      offload_optimize_across_layers(${library})
      # The layer now holds bitcode, which GNU ld reads only with this option.
      target_link_options(${library} INTERFACE -flto=thin)
    endif()
  endwhile()
endfunction()
