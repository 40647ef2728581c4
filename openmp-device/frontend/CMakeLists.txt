# The plugin links no library: the clang that loads it has all the symbols.
add_library(OffloadFrontEnd MODULE
  AddressSpaces.cpp
  Alignments.cpp
  Allocators.cpp
  Captures.cpp
  ClangInternals.cpp
  Clauses.cpp
  ConditionalValues.cpp
  Constants.cpp
  CopiedReferences.cpp
  DeducedArrays.cpp
  DeferredCopies.cpp
  Dependencies.cpp
  DeviceCode.cpp
  EigenSettings.cpp
  ExternTemplates.cpp
  HostMacros.cpp
  HostNotes.cpp
  HostOnlyFiles.cpp
  HostVariables.cpp
  Initializers.cpp
  Iterators.cpp
  KernelNames.cpp
  LambdaRegions.cpp
  LastValues.cpp
  Layouts.cpp
  LoopCounters.cpp
  LoopNests.cpp
  MemberPointers.cpp
  MembersOfValues.cpp
  MemorySpaces.cpp
  Places.cpp
  Plugin.cpp
  PointerFlow.cpp
  PointerGraph.cpp
  PointerUses.cpp
  PrecompiledHeaders.cpp
  PreprocessedInput.cpp
  Prototypes.cpp
  Reductions.cpp
  RegionAllocators.cpp
  RestrictPointers.cpp
  Sections.cpp
  Selectors.cpp
  StandardInput.cpp
  StaticVariables.cpp
  Structors.cpp
  ThreadVariables.cpp
  TypeInfos.cpp
  TypeNames.cpp
  UpdateSyntax.cpp
  Updates.cpp
  VariableArrays.cpp
  VirtualTables.cpp
  WholeObjects.cpp
  WideTypes.cpp)
target_link_libraries(OffloadFrontEnd PRIVATE OffloadDeviceABI deps::ClangHeaders)
# clang's headers take most of the time to compile, so they are read once.
set_target_properties(OffloadFrontEnd PROPERTIES UNITY_BUILD_BATCH_SIZE 0
  PREFIX "" OUTPUT_NAME frontend CXX_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/level-zero)
