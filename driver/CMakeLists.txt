# The layers of the driver, lowest first. See docs/internals/driver.md.
add_subdirectory(compiler)
add_subdirectory(backend)
add_subdirectory(cpu)
add_subdirectory(cuda)
add_subdirectory(config)
add_subdirectory(core)
add_subdirectory(validation)
add_subdirectory(api)

# Native binaries name the two libraries that made their code.
foreach(library ze_portable ze_portable_compiler)
  target_link_options(${library} PRIVATE LINKER:--build-id)
endforeach()
