// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Modules that import from each other.
#if defined FIRST
extern global int table[4];
int count(void);

global struct {
  char tag;
  global int *entry;
} holder = {1, &table[2]};

int take(void) { return (*holder.entry)++; }
kernel void k(global int *out) { *out = 100 * count() + take(); }
#elif defined SECOND
int take(void);

global int table[4] = {10, 20, 30, 40};
static global int calls;

int count(void) { return ++calls; }
kernel void k(global int *out) {
  take();
  *out = 100 * count() + table[2] - 1;
}
#else
float count(void) { return 1; }
#endif
