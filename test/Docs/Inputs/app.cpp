// The program of api.md that knows only LLVM's library, which takes no SPIR-V.

#include <OffloadAPI.h>

#include <stdio.h>

int main() {
  static char Image[1 << 16];
  static size_t Size;
  if (FILE *File = fopen("kernel.spv", "rb"))
    Size = fread(Image, 1, sizeof(Image), File);
  bool Loaded = false;
  auto Load = [](ol_device_handle_t Device, void *Done) {
    ol_program_handle_t Program = nullptr;
    *static_cast<bool *>(Done) =
        !olCreateProgram(Device, Image, Size, &Program);
    return false;
  };
  return olInit() || olIterateDevices(Load, &Loaded) || !Loaded;
}
