// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each kernel adds 1 to an int, which it reaches in a way of its own.

typedef struct {
  long Index;
  global int *Data;
} View;

global int *global Remembered;

#define NOINLINE static __attribute__((noinline))
NOINLINE global int *advance(global int *Data, long Index) {
  return Data + Index;
}
NOINLINE void addThrough(global ulong *Table) { ++*(global int *)*Table; }
NOINLINE void callAddThrough(global ulong *Table) { addThrough(Table); }
NOINLINE void redirect(View *Own, global ulong *Table) {
  Own->Data = (global int *)*Table;
}
NOINLINE void copyView(View *To, global View *From) { *To = *From; }

// These find the int through their arguments alone.

kernel void byPointer(global int *Data, long Index) { ++Data[Index]; }

kernel void byCallee(global int *Data, long Index) { ++*advance(Data, Index); }

kernel void byChoice(global int *A, global int *B) { ++*(*A > 100 ? B : A); }

kernel void byInteger(ulong Address) { ++*(global int *)Address; }

kernel void byMember(View Given) { ++Given.Data[Given.Index]; }

// These find it in memory, or compute its address.

kernel void byTable(global int *global *Table) { ++**Table; }

kernel void byCalleesTable(global ulong *Table) { callAddThrough(Table); }

kernel void byCopiedView(View Given, global View *Other) {
  copyView(&Given, Other);
  ++Given.Data[Given.Index];
}

kernel void byChangedMember(View Given, global ulong *Table) {
  redirect(&Given, Table);
  ++*Given.Data;
}

kernel void byHalves(ulong High, ulong Low) {
  ++*(global int *)(High << 32 | Low);
}

kernel void byAtomic(global atomic_ulong *Table) {
  ++*(global int *)atomic_load_explicit(Table, memory_order_relaxed);
}

kernel void remember(global int *Data) { Remembered = Data; }

kernel void byVariable(long Index) { ++Remembered[Index]; }
