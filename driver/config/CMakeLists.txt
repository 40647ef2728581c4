# The driver's tables: its settings, its profiles and its API functions.
offload_add_layer(ZePortableConfig
  SOURCES DriverSettings.cpp Profiles.cpp
  PUBLIC ZePortableBackend)
