# offload_export_only(<shared library> <version script>)
# Hides everything but the script's symbols, so that our static copy of LLVM
# can share a process with any other.
function(offload_export_only target script)
  cmake_path(ABSOLUTE_PATH script)
  target_link_options(${target} PRIVATE LINKER:--version-script=${script}
    LINKER:--gc-sections LINKER:--as-needed LINKER:-Bsymbolic)
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${script})
endfunction()
