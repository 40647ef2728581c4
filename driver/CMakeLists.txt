# The layers of the driver, lowest first. See docs/internals/driver.md.
add_subdirectory(compiler)
add_subdirectory(backend)
add_subdirectory(cpu)
add_subdirectory(cuda)
add_subdirectory(config)
add_subdirectory(core)
add_subdirectory(validation)
add_subdirectory(api)

# Native binaries name the driver that made their code by its build id.
target_link_options(ze_portable PRIVATE LINKER:--build-id)
