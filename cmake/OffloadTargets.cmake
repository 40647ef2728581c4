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
  target_compile_options(${name} PRIVATE -Wthread-safety)
  target_link_libraries(${name} PUBLIC ${layer_PUBLIC} PRIVATE ${layer_PRIVATE})
endfunction()
