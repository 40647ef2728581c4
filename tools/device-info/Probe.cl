// The doctor's kernel. It is also compiled as C, for the host device, which
// calls it once.
#ifdef __OPENCL_C_VERSION__
kernel void probe(global uint *Data, ulong Count) {
  if (get_global_id(0) < Count)
    Data[get_global_id(0)] = 3 * Data[get_global_id(0)] + 1;
}
#else
void probe(unsigned *Data, unsigned long Count) {
  for (unsigned long I = 0; I < Count; ++I)
    Data[I] = 3 * Data[I] + 1;
}
#endif
