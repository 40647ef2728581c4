// Gives the fragments of api.md what they speak of, and checks what they do.

#include <offload/OffloadExtensions.h>

#include <stdalign.h>
#include <stdio.h>

static bool keepFirst(ol_device_handle_t Device, void *First) {
  *(ol_device_handle_t *)First = Device;
  return false;
}

int main(void) {
  static char Image[1 << 16];
  size_t Size = fread(Image, 1, sizeof(Image), stdin), Bytes = sizeof(int);
  ol_device_handle_t Device;
  ol_program_handle_t Program;
  ol_symbol_handle_t Stencil;
  ol_queue_handle_t Queue;
  int *Old, *New;
  if (olInit() || olIterateDevices(keepFirst, &Device) ||
      olCreateProgram(Device, Image, Size, &Program) ||
      olGetSymbol(Program, "f", OL_SYMBOL_KIND_KERNEL, &Stencil) ||
      olCreateQueue(Device, &Queue) ||
      olMemAlloc(Device, OL_ALLOC_TYPE_MANAGED, Bytes, (void **)&Old) ||
      olMemAlloc(Device, OL_ALLOC_TYPE_MANAGED, Bytes, (void **)&New))
    return 1;
  *Old = *New = 0;

#include "arguments.inc"
  Arguments.c = 3;
  Arguments.p = New;
  Arguments.v[2] = 4;
  ol_kernel_launch_size_args_t Sizes = {1, {1, 1, 1}, {1, 1, 1}, sizeof(int)};
#include "replay.inc"
  return *Old != 7000;
}
