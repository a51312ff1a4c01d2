(* The model that jasmin2ec extracts from reference.jazz computes ChaCha20,
   for every key and every message. The theorem is at the end. *)
require import AllCore IntDiv List.
from Jasmin require import JModel_x86.
require Chacha20_reference.
require import BArray64 Words Buffers ChaCha20Spec Streams.

module Reference = Chacha20_reference.M.

(* --- The state in an array. The model keeps arrays as bytes: u32[16] is BArray64. --- *)
op [opaque smt_opaque] words (x : BArray64.t) : state = map (fun i => get32 x i) (iotared 0 16).

lemma word_words x i : 0 <= i < 16 => word (words x) i = get32 x i.
proof. by move=> inside; rewrite /words iotaredE (nth_map 0) ?size_iota // nth_iota. qed.

lemma skip_none x : skipped (words x) 0 = words x.
proof. by rewrite /skipped /words /=. qed.

lemma skip_some x n : words (set32 x 12 (get32 x 12 + W32.of_int n)) = skipped (words x) n.
proof. by rewrite /skipped /words /=. qed.

lemma stream_byte (stream x : BArray64.t) i : words stream = last_state (words x) => 0 <= i < 64 =>
  stream.[i] = stream_of (words x) i.
proof.
  move=> block inside; rewrite /stream_of pdiv_small // skip_none -block (pmod_small i 64) //.
  by rewrite word_words 1:/# get32d_byte /#.
qed.

lemma word_of_read mem a n i : 0 <= i => 4 * i + 4 <= n => word_of (read mem a n) i = loadW32 mem (a + 4 * i).
proof.
  move=> i0 inside; rewrite /word_of /loadW32; congr; apply W4u8.Pack.init_ext => j hj /=.
  by rewrite /read nth_mkseq /#.
qed.

lemma initial_state_ok (s : state) :
  hoare [Reference.initial_state : fits key 32 /\ fits nonce 12 /\
    s = first_state (read Glob.mem (to_uint key) 32) counter (read Glob.mem (to_uint nonce) 12) ==> words res = s].
proof.
  proc; do 2! unroll for ^while; wp; skip => &m [key_fits [nonce_fits ->]].
  by rewrite /words /first_state /= !word_of_read //= !advance //; move: key_fits nonce_fits => /#.
qed.

(* --- The block function. --- *)
lemma rotate_by (w : W32.t) n : 0 <= n < 32 => w `|<<|` W8.of_int n = w `|<<<|` n.
proof. by move=> small; rewrite /(`|<<|`) W8.of_uintK /= !pmod_small /#. qed.

lemma add_xor_rotate_ok (y : BArray64.t) (i j l n : int) :
  hoare [Reference.add_xor_rotate :
    arg = (y, i, j, l, n) /\ 0 <= i < 16 /\ 0 <= l < 16 /\ i <> l /\ 0 <= n < 32 ==>
    forall k, get32 res k =
      if k = l then (get32 y l `^` (get32 y i + get32 y j)) `|<<<|` n
      else if k = i then get32 y i + get32 y j else get32 y k].
proof.
  proc; wp; skip => &m [[# -> -> -> -> ->] bounds] /= k.
  by rewrite rotate_by 1:/# W32.xorwC !get_set32E /#.
qed.

lemma quarter_round_ok (y : BArray64.t) (i j k l : int) :
  hoare [Reference.quarter_round : arg = (y, i, j, k, l) /\ 0 <= i < 4 /\ 4 <= j < 8 /\ 8 <= k < 12 /\ 12 <= l < 16
    ==> words res = quarter i j k l (words y)].
proof.
  proc; ecall (add_xor_rotate_ok x k l j 7); ecall (add_xor_rotate_ok x i j l 8).
  ecall (add_xor_rotate_ok x k l j 12); ecall (add_xor_rotate_ok x i j l 16).
  skip => &m [[# -> -> -> -> ->] rows].
  split=> [/#|_ x1 e1]; split=> [/#|_ x2 e2]; split=> [/#|_ x3 e3]; split=> [/#|_ x4 e4].
  rewrite {1}/words /quarter /quarter_round /half_round iotaredE /= !word_words 1..4:/#.
  by apply eq_in_map => n /mem_iota inside /=; rewrite word_words 1:/# /#.
qed.

lemma reference_block_ok (s : state) :
  hoare [Reference.reference_block : words state = s ==> words res = last_state s].
proof.
  proc; seq 5 : (words state = s /\ words x = iter 10 inner_block s); last first.
  + unroll for ^while; wp; skip => &m [first_words last_words].
    by rewrite /last_state -last_words -first_words /words /=.
  while (to_uint rounds %% 2 = 0 /\ to_uint rounds <= 20 /\ words x = iter (to_uint rounds %/ 2) inner_block s).
  + wp; ecall (quarter_round_ok x 3 4 9 14); ecall (quarter_round_ok x 2 7 8 13).
    ecall (quarter_round_ok x 1 6 11 12); ecall (quarter_round_ok x 0 5 10 15).
    ecall (quarter_round_ok x 3 7 11 15); ecall (quarter_round_ok x 2 6 10 14).
    ecall (quarter_round_ok x 1 5 9 13); ecall (quarter_round_ok x 0 4 8 12).
    skip => &m [# even _ before]; rewrite ultE /= => more x1 e1 x2 e2 x3 e3 x4 e4 x5 e5 x6 e6 x7 e7 x8 e8.
    have -> : words x8 = inner_block (words x{m}) by rewrite e8 e7 e6 e5 e4 e3 e2 e1 /inner_block.
    clear e1 e2 e3 e4 e5 e6 e7 e8; have /= range := W32.to_uint_cmp rounds{m}.
    by rewrite before -iterS 1:/# W32.to_uintD_small /= /#.
  unroll for ^while; wp; skip => &m <- /=; split; first by rewrite iter0 // /words /=.
  by move=> rounds x; rewrite ultE /= /#.
qed.

(* --- The whole function. --- *)
lemma reference_if_it_ends (after : global_mem_t) :
  hoare [Reference.chacha20_reference :
    can_encrypt out in_0 len key nonce /\ after = encrypted Glob.mem out in_0 len key nonce counter
    ==> Glob.mem = after].
proof.
  proc; exlim Glob.mem, (first_state (read Glob.mem (to_uint key) 32) counter (read Glob.mem (to_uint nonce) 12)) =>
    mem s.
  while (buffers out in_0 (to_uint len) /\ so_far mem Glob.mem out in_0 (stream_of s) (to_uint len) done_0 /\
         (done_0 \ult len => to_uint done_0 %% 64 = 0 /\ words state = skipped s (to_uint done_0 %/ 64))); last first.
  + wp; call (initial_state_ok s); wp; skip => &m [# <- initial [apart fit] ->] /=.
    rewrite encrypted_xored -initial /so_far xored_nothing /=; split=> [/#|_ x <-].
    by rewrite skip_none; smt(word_range W64.ultE).
  exlim (to_uint done_0) => start.
  while (buffers out in_0 (to_uint len) /\ so_far mem Glob.mem out in_0 (stream_of s) (to_uint len) done_0 /\
         to_uint i <= 64 /\ to_uint done_0 = min (to_uint len) (start + to_uint i) /\
         forall j, 0 <= j < 64 => stream.[j] = stream_of s (start + j)).
  + wp; skip => &m [# apart before _ count bytes]; rewrite !ultE /= => more.
    have ? := word_range i{m}; rewrite (add_exact i{m}) /= 1:/#; case: (to_uint done_0{m} < to_uint len{m}) => [room|/#] /=.
    have [] := next_piece 1 _ _ _ _ _ (fun _ => stream{m}.[to_uint i{m}]) _ _ apart before _ _; 1,2: smt().
    by rewrite xor_8 => -> -> /=; split=> //; do 2! (split; first by clear bytes => /#).
  wp; ecall (reference_block_ok (words state)); skip => &m [# start_at apart before + more] - /(_ more) [whole current].
  move=> /= stream block; split; last by move=> now count i; rewrite !ultE skip_some current skipped_twice /= /#.
  move: more; rewrite ultE apart before /= => more; split=> [/#|j inside].
  by rewrite (stream_byte _ _ _ block) // current stream_later /#.
qed.

lemma reference_ends : islossless Reference.chacha20_reference.
proof.
  have ? : islossless Reference.initial_state by proc; do 2! unroll for ^while; islossless.
  have block_ends : islossless Reference.reference_block.
  + proc; unroll for 7; unroll for 3; islossless.
    while true (20 - to_uint rounds); last by auto => &m _ rounds; rewrite ultE /= /#.
    move=> n; wp; conseq (_ : true ==> true); last by islossless.
    by move=> &m; rewrite ultE /= => bounds; rewrite W32.to_uintD_small /= /#.
  proc; islossless; while true (to_uint len - to_uint done_0); last by auto; smt(W64.ultE).
  move=> n; while (to_uint len - to_uint done_0 <= n - b2i (0 < to_uint i) /\ 0 < n) (64 - to_uint i).
  + move=> k; wp; skip => &m; rewrite !ultE /= => pre; have ? := word_range i{m}; have ? := word_range len{m}.
    rewrite (add_exact i{m}) /= 1:/#; case: (to_uint done_0{m} < to_uint len{m}) => [room|/#].
    by rewrite add_exact /= /#.
  by wp; call block_ends; skip => &m; rewrite ultE /=; smt(W64.ultE W64.to_uint_small pow2_64).
qed.

(* The theorem. If no buffer wraps round the end of the address space, and the output is the input or lies apart
   from it, the function returns, and memory is as it was except for the RFC's ciphertext in the len bytes at out. *)
lemma chacha20_reference_correct (after : global_mem_t) :
  phoare [Reference.chacha20_reference :
    can_encrypt out in_0 len key nonce /\ after = encrypted Glob.mem out in_0 len key nonce counter
    ==> Glob.mem = after] = 1%r.
proof. by conseq reference_ends (reference_if_it_ends after). qed.
