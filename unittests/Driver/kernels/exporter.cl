// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

global int ticket = 40;

int next_ticket(int step) { return ticket += step; }
