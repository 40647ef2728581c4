// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Each kernel counts, in failures[line], the work items for which a check does
// not hold. Groups may have any shape.
#define CHECK(condition)                                                       \
  if (!(condition))                                                            \
  atomic_inc(failures + __LINE__)

#define ID ((int)get_local_linear_id())
#define ITEMS ((int)(get_local_size(0) * get_local_size(1) * get_local_size(2)))
#define LANE ((int)get_sub_group_local_id())
#define LANES ((int)get_sub_group_size())
#define SUM_BELOW(n) ((n) * ((n) - 1) / 2)

kernel void built_ins(global int *failures) {
  size_t linear = 0, own = 0;
  for (int d = 2; d >= 0; --d) {
    CHECK(get_global_id(d) ==
          get_group_id(d) * get_local_size(d) + get_local_id(d));
    CHECK(get_global_size(d) == get_num_groups(d) * get_enqueued_local_size(d));
    linear = linear * get_global_size(d) + get_global_id(d);
    own = own * get_local_size(d) + get_local_id(d);
  }
  CHECK(linear == get_global_linear_id() && own == ID);
  CHECK(get_work_dim() == (get_global_size(2) > 1 ? 3 : 1));
  int most = get_max_sub_group_size();
  CHECK(ID == get_sub_group_id() * most + LANE);
  CHECK(LANES == min(most, ITEMS - (ID - LANE)));
  CHECK(get_num_sub_groups() == (ITEMS + most - 1) / most);
  CHECK(get_sub_group_eq_mask().x == 1u << LANE);
  CHECK(popcount(get_sub_group_lt_mask().x) == LANE);
  CHECK(popcount(get_sub_group_le_mask().x) == LANE + 1);
  CHECK(popcount(get_sub_group_ge_mask().x) == LANES - LANE);
  CHECK(popcount(get_sub_group_gt_mask().x) == LANES - LANE - 1);
}

kernel void work_group(global int *failures) {
  CHECK(work_group_reduce_add(ID) == SUM_BELOW(ITEMS));
  CHECK(work_group_scan_exclusive_add((long)ID << 33) == (long)SUM_BELOW(ID)
                                                             << 33);
  CHECK(work_group_scan_inclusive_add((double)ID) == SUM_BELOW(ID + 1));
  CHECK(work_group_reduce_min(-ID) == 1 - ITEMS);
  CHECK(work_group_scan_exclusive_max((float)ID) == (ID ? ID - 1 : -INFINITY));
  CHECK(work_group_any(ID == ITEMS - 1) && !work_group_all(ID < ITEMS - 1));
  CHECK(work_group_broadcast(ID, get_local_size(0) - 1, get_local_size(1) - 1,
                             get_local_size(2) - 1) == ITEMS - 1);
}

kernel void sub_group(global int *failures) {
  CHECK(sub_group_reduce_add((float)LANE) == SUM_BELOW(LANES));
  CHECK(sub_group_scan_inclusive_max(-LANE) == 0);
  CHECK(sub_group_scan_exclusive_min((uint)LANE + 1) == (LANE ? 1 : UINT_MAX));
  CHECK(sub_group_broadcast(ID + 0.5, LANES - 1) == ID - LANE + LANES - 0.5);
  CHECK(sub_group_any(LANE == LANES - 1) && !sub_group_all(LANE));
  int next = sub_group_shuffle_down((short)LANE, 1);
  CHECK(next == LANE + 1 || LANE == LANES - 1);
  int previous = sub_group_shuffle_up((char)LANE, 1);
  CHECK(previous == LANE - 1 || LANE == 0);
  long partner = sub_group_shuffle_xor(-(long)LANE, 1);
  CHECK(partner == -(LANE ^ 1) || (LANE ^ 1) == LANES);
  CHECK(sub_group_clustered_reduce_add(1, 4) == min(4, LANES - (LANE & ~3)));
}

kernel void divergent(global int *failures) {
  // The checks come last, since each of them would divide the lanes further.
  if (LANE % 3 != 1)
    return;
  int count = (LANES + 1) / 3, rank = LANE / 3;
  uint4 ballot = sub_group_ballot(1);
  int elected = sub_group_elect(), first = sub_group_broadcast_first(LANE);
  int sum = sub_group_non_uniform_reduce_add(rank);
  int product = sub_group_non_uniform_scan_exclusive_mul(2);
  int bits = sub_group_non_uniform_scan_inclusive_or(1 << rank);
  int same = sub_group_non_uniform_all_equal(LANE % 3);
  int all = sub_group_non_uniform_all(rank == 0);
  CHECK(sub_group_ballot_bit_count(ballot) == count);
  CHECK(sub_group_ballot_exclusive_scan(ballot) == rank);
  CHECK(sub_group_ballot_find_lsb(ballot) == 1);
  CHECK(sub_group_ballot_find_msb(ballot) == 3 * count - 2);
  CHECK(sub_group_inverse_ballot(ballot) &&
        !sub_group_ballot_bit_extract(ballot, 0));
  CHECK(elected == (rank == 0) && first == 1);
  CHECK(sum == SUM_BELOW(count) && product == 1 << rank &&
        bits == (2 << rank) - 1);
  CHECK(same && all == (count == 1));
}

constant int2 pairs[6] = {0, 1, 2, 3, 4, 5};
global int2 source[6] = {0, 1, 2, 3, 4, 5}, target[16][6];

kernel void async_copy(global int *failures) {
  local int2 tile[3];
  event_t done = async_work_group_strided_copy(tile, source, 3, 2, 0);
  wait_group_events(1, &done);
  CHECK(all(tile[ID % 3] == pairs[ID % 3 * 2]));
  global int2 *own = target[get_group_id(0)];
  done = async_work_group_copy(own, tile, 3, 0);
  wait_group_events(1, &done);
  CHECK(all(own[ID % 3] == pairs[ID % 3 * 2]) && all(own[3] == 0));
}

kernel void atomics(global int *failures) {
  local int count, lowest, swapped;
  local uint highest;
  local atomic_long wide;
  local atomic_float sum, least, most;
  if (ID == 0) {
    count = lowest = highest = swapped = 0;
    atomic_init(&wide, 0);
    atomic_init(&sum, 0);
    atomic_init(&least, 0);
    atomic_init(&most, 0);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&count, 3);
  atomic_dec(&count);
  atomic_min(&lowest, -ID);
  atomic_max(&highest, (uint)-ID);
  atomic_fetch_min_explicit(&wide, -((long)ID << 32), memory_order_relaxed);
  atomic_fetch_add(&sum, 0.5f);
  atomic_fetch_min(&least, -(float)ID);
  atomic_fetch_max(&most, (float)ID);
  mem_fence(CLK_LOCAL_MEM_FENCE);
  int winners = work_group_reduce_add(atomic_cmpxchg(&swapped, 0, 7) == 0);
  barrier(CLK_LOCAL_MEM_FENCE);
  CHECK(count == 2 * ITEMS && lowest == 1 - ITEMS);
  CHECK(highest == (ITEMS > 1 ? UINT_MAX : 0));
  CHECK(atomic_load(&wide) == -((long)(ITEMS - 1) << 32));
  CHECK(atomic_load(&sum) == 0.5f * ITEMS);
  CHECK(atomic_load(&least) == 1 - ITEMS && atomic_load(&most) == ITEMS - 1);
  CHECK(winners == 1 && swapped == 7);
  barrier(CLK_LOCAL_MEM_FENCE);
  float expected = 0.5f * ITEMS;
  int replaced = atomic_compare_exchange_strong(&sum, &expected, -1.0f);
  CHECK(work_group_reduce_add(replaced) == 1);
  CHECK(replaced || expected == -1);
}
