// Native code shares the runtime's context and a queue, through a real loader.
// RUN: %{cc} %s -lze_loader -o %t && %{loader} %t

// The host plugin has no foreign runtime.
// RUN: %{host-cc} %s -lze_loader -o %t.host && %t.host none

#include "Inputs/Expect.h"

#include <level_zero/ze_api.h>
#include <string.h>

// NOLINTNEXTLINE(readability-identifier-naming)
int ompx_interop_add_completion_callback(omp_interop_t,
                                         void (*)(omp_interop_t, void *),
                                         void *);

static void count(omp_interop_t Object, void *Calls) { ++*(int *)Calls; }

static void *getPointer(omp_interop_t Object, omp_interop_property_t Id) {
  int Result = omp_irc_other;
  void *Value = omp_get_interop_ptr(Object, Id, &Result);
  EXPECT(Result == omp_irc_success && Value);
  return Value;
}

static void propertiesHaveTypes(void) {
  int Result = 0;
  omp_interop_t Object = omp_interop_none;
#pragma omp interop init(target, targetsync : Object)
  EXPECT(omp_get_interop_int(Object, omp_ipr_fr_id, NULL) ==
         omp_ifr_level_zero);
  EXPECT(!strcmp(omp_get_interop_str(Object, omp_ipr_fr_name, NULL),
                 "level_zero"));
  EXPECT(!strcmp(omp_get_interop_name(Object, omp_ipr_device), "device"));
  EXPECT(!strcmp(omp_get_interop_type_desc(Object, omp_ipr_device),
                 "ze_device_handle_t"));
  EXPECT(!omp_get_interop_int(Object, omp_ipr_device, &Result) &&
         Result == omp_irc_type_ptr);
  getPointer(Object, omp_ipr_targetsync);
  EXPECT(!omp_get_interop_int(Object, 0, &Result) &&
         Result == omp_irc_out_of_range);
  ze_api_version_t Version = 0;
  EXPECT(
      !zeDriverGetApiVersion(getPointer(Object, omp_ipr_platform), &Version));
#pragma omp interop destroy(Object)
  EXPECT(Object == omp_interop_none);
}

int main(int Argc, char **Argv) {
  expectOnDevice();
  int A[64] = {0}, Seven = 7, Result = 0, Calls = 0;
  omp_interop_t Object = omp_interop_none;
#pragma omp target enter data map(to : A)
#pragma omp target nowait depend(out : A)
  A[0] = A[63] = 1;
#pragma omp interop init(targetsync : Object) depend(inout : A)
  if (Argc > 1) {
    omp_get_interop_int(Object, omp_ipr_fr_id, &Result);
    EXPECT(Object == omp_interop_none && Result == omp_irc_empty);
    return 0;
  }

  int *OnDevice = omp_get_mapped_ptr(A, omp_get_default_device());
  ze_memory_allocation_properties_t Kind = {
      ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES};
  ze_device_handle_t Owner = NULL;
  EXPECT(!zeMemGetAllocProperties(getPointer(Object, omp_ipr_device_context),
                                  OnDevice, &Kind, &Owner));
  EXPECT(Kind.type == ZE_MEMORY_TYPE_DEVICE &&
         Owner == getPointer(Object, omp_ipr_device));

  ze_command_list_handle_t List = getPointer(Object, omp_ipr_targetsync);
  EXPECT(!zeCommandListAppendMemoryFill(List, OnDevice, &Seven, sizeof(int),
                                        sizeof(int[32]), NULL, 0, NULL));
  EXPECT(!ompx_interop_add_completion_callback(Object, count, &Calls));
#pragma omp interop use(Object) depend(inout : A)
  EXPECT(Calls == 1);
#pragma omp target
  A[1] += A[0];
  EXPECT(!zeCommandListAppendMemoryCopy(List, OnDevice + 40, OnDevice + 1,
                                        sizeof(int), NULL, 0, NULL));
#pragma omp interop destroy(Object)
#pragma omp target exit data map(from : A)
  EXPECT(A[0] == 7 && A[40] == 14 && A[63] == 1 && Calls == 1);
  propertiesHaveTypes();
}
