#include "Module.h"
#include "Note.h"

#include <offload/OffloadExtensions.h>

#include <stdio.h>
#include <string.h>

extern "C" int twice(int X);

int main() {
  // LLVM's library lacks this function.
  ol_device_handle_t Host = nullptr;
  if (olInit() || olxGetHostDevice(&Host))
    return 1;
  if (memcmp(Module, "\x03\x02\x23\x07", 4) == 0)
    printf("SPIR-V of %zu bytes names %s\n", sizeof(Module),
           static_cast<char *>(memmem(Module, sizeof(Module), "first", 5)));
  fwrite(Note, 1, sizeof(Note), stdout);
  printf("%d from a device\n", twice(21));
}
