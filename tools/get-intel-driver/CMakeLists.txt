# The copy gets the version.
configure_file(offload-get-intel-driver
  ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/offload-get-intel-driver @ONLY)
