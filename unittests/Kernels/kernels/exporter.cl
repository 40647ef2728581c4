// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

int other(int X) { return X + 42; }
