(* The model that jasmin2ec extracts from scalar.jazz computes ChaCha20,
   for every key and every message. The theorem is at the end. *)
require import AllCore IntDiv List.
from Jasmin require import JModel_x86.
require Chacha20_scalar.
require import BArray16 BArray64 Words Buffers ChaCha20Spec Streams ChaCha20Reference.

module Scalar = Chacha20_scalar.M.

(* --- The hop from one array to four rows, and from whole quarter rounds to halves. --- *)
(* Half of each of four quarter rounds: on the columns for slant 0, on the diagonals for slant 1. *)
op [opaque smt_opaque] half_rounds (slant m n : int) (s : state) : state =
  let y = map (fun i => half_round m n (word s i, word s (4 + (i + slant) %% 4),
                                        word s (8 + (i + 2 * slant) %% 4), word s (12 + (i + 3 * slant) %% 4))) [0; 1;
                                          2; 3] in
  map (fun i => (nth witness y i).`1) [0; 1; 2; 3] ++
  map (fun i => (nth witness y ((i - slant) %% 4)).`2) [0; 1; 2; 3] ++
  map (fun i => (nth witness y ((i - 2 * slant) %% 4)).`3) [0; 1; 2; 3] ++
  map (fun i => (nth witness y ((i - 3 * slant) %% 4)).`4) [0; 1; 2; 3].

op quarter_rounds (slant : int) (s : state) : state = half_rounds slant 8 7 (half_rounds slant 16 12 s).

lemma by_halves s : inner_block s = quarter_rounds 1 (quarter_rounds 0 s).
proof.
  have whole : forall (x : four), (x.`1, x.`2, x.`3, x.`4) = x by case.
  have columns : forall t, quarter 3 7 11 15 (quarter 2 6 10 14 (quarter 1 5 9 13 (quarter 0 4 8 12 t))) =
    quarter_rounds 0 t.
  + by move=> t; cbv quarter quarter_round quarter_rounds; rewrite /half_rounds; cbv; rewrite !whole.
  rewrite /inner_block columns /=; move: (quarter_rounds 0 s) => t.
  by cbv quarter quarter_round quarter_rounds; rewrite /half_rounds; cbv; rewrite !whole.
qed.

op [opaque smt_opaque] in_rows (a b c d : BArray16.t) : state =
  flatten (map (fun row => map (fun i => BArray16.get32 row i) [0; 1; 2; 3]) [a; b; c; d]).

lemma half_round_ok (s : state) (k m n : int) :
  hoare [Scalar.half_round :
    s = in_rows a b c d /\ (slant, first_0, second) = (k, m, n) /\ (k = 0 \/ k = 1) /\ 0 <= m < 32 /\ 0 <= n < 32
    ==> in_rows res.`1 res.`2 res.`3 res.`4 = half_rounds k m n s].
proof.
  proc; unroll for ^while; wp; skip => &hr [-> [[# -> -> ->] [slants [small_m small_n]]]].
  by case: slants => ->; rewrite /in_rows /flatten /half_rounds /half_round; cbv;
    rewrite !(rotate_by _ _ small_m) !(rotate_by _ _ small_n).
qed.

lemma scalar_block_ok (s : state) : hoare [Scalar.scalar_block : words state = s ==> words res = last_state s].
proof.
  proc; pose ten := iter 10 inner_block s.
  seq 12 : (words state = s /\ in_rows a b c d = ten); last first.
  + unroll for ^while; wp; skip => &m [first_words last_words].
    by rewrite /last_state -/ten -last_words -first_words /in_rows /flatten /words; cbv.
  seq 8 : (words state = s /\ rounds_left rounds (in_rows a b c d) ten /\ W32.zero \ult rounds).
  + unroll for ^while; wp; skip => &m same /=; rewrite same (_ : in_rows _ _ _ _ = s) ?all_rounds //.
    by rewrite -same /in_rows /flatten /words; cbv.
  (* The model has the loop's body twice: once before the first test. *)
  seq 3 : (words state = s /\ rounds_left rounds (in_rows a b c d) ten);
    [| while (#pre); last by skip; smt(no_rounds)];
    unroll for ^while;
    wp; ecall (half_round_ok (in_rows a b c d) 1 8 7); ecall (half_round_ok (in_rows a b c d) 1 16 12);
    wp; ecall (half_round_ok (in_rows a b c d) 0 8 7); ecall (half_round_ok (in_rows a b c d) 0 16 12);
    by wp; skip => /=; smt(two_rounds by_halves).
qed.

(* --- One block of the message, or what there is of it. --- *)
lemma xor_one_block_ok (mem : global_mem_t) (dst src n : W64.t) (s : state) :
  hoare [Scalar.xor_one_block :
    Glob.mem = mem /\ (out, in_0, len) = (dst, src, n) /\ words state = s /\ buffers dst src (to_uint n) ==>
    exists step, to_uint step = min (to_uint n) 64 /\ res = (dst + step, src + step, n - step) /\
      Glob.mem = xored mem dst src (stream_of s) (to_uint step)].
proof.
  proc; pose part := min (to_uint n) 64; pose ks := stream_of s.
  pose ready := fun (out in_0 len : W64.t) (stream : BArray64.t) =>
    out = dst /\ in_0 = src /\ len = n /\ buffers dst src part /\ forall j, 0 <= j < 64 => stream.[j] = ks j.
  seq 2 : (ready out in_0 len stream /\ so_far mem Glob.mem dst src ks part W64.zero).
  + call (scalar_block_ok s); wp; skip => &m /= [# -> -> -> -> same apart]; rewrite same /= => stream block.
    by rewrite /so_far /= xored_nothing; smt(word_range stream_byte).
  wp; conseq (_ : _ ==> so_far mem Glob.mem dst src ks part done_0 /\ to_uint done_0 = part).
  + by move=> &m [[-> [-> [-> _]]] _] now count [[_ ->] whole] /=; exists count.
  have next_word : forall now stream count, ready dst src n stream => so_far mem now dst src ks part count =>
      to_uint count + 4 <= part =>
      so_far mem (storeW32 now (to_uint (dst + count))
        (loadW32 now (to_uint (src + count)) `^` get32d stream (to_uint count)))
        dst src ks part (count + W64.of_int 4) /\ to_uint (count + W64.of_int 4) = to_uint count + 4.
  + move=> now stream count [_ [_ [_ [apart bytes]]]] before room; rewrite xor_32; apply next_piece => // [/#|j hj] /=.
    by rewrite get32d_byte //; smt(word_range).
  if.
  + wp; while (ready out in_0 len stream /\ part = 64 /\ 0 <= i <= 16 /\
               so_far mem Glob.mem dst src ks part (W64.of_int (4 * i))); last by auto => &m; rewrite uleE /= /#.
    wp; skip => &m /= [# set_up whole i0 _ before more]; have [-> [-> _]] := set_up.
    have := next_word _ stream{m} _ _ before; first smt().
    by rewrite W64.to_uint_small /= /#.
  while (ready out in_0 len stream /\ part = to_uint n /\ so_far mem Glob.mem dst src ks part done_0).
  + wp; skip => &m /= [# set_up short before]; have [-> [-> [-> [apart bytes]]]] := set_up; rewrite ultE xor_8 => more.
    clear next_word; have ? := word_range done_0{m}.
    have [] := next_piece 1 _ _ _ _ _ (fun _ => stream{m}.[to_uint done_0{m}]) _ _ apart before _ _; 1,2: smt().
    by move=> -> _; rewrite short /#.
  while (ready out in_0 len stream /\ to_uint whole = part %/ 4 * 4 /\ to_uint done_0 %% 4 = 0 /\
         so_far mem Glob.mem dst src ks part done_0).
  + wp; skip => &m /= [# set_up rounded aligned before]; have [-> [-> _]] := set_up; rewrite ultE => more.
    have [] := next_word _ stream{m} _ _ before _; 1,2: by clear next_word => /#.
    by move=> -> ->; rewrite modzDr aligned; clear next_word => /#.
  wp; skip => &m; clear next_word; have /= := round_down len{m} 2 _ => //.
  by rewrite /= uleE /=; smt(W64.ultE).
qed.

(* --- The whole function. --- *)
lemma scalar_if_it_ends (after : global_mem_t) :
  hoare [Scalar.chacha20_scalar :
    can_encrypt out in_0 len key nonce /\ after = encrypted Glob.mem out in_0 len key nonce counter
    ==> Glob.mem = after].
proof.
  proc; while (heading_for after Glob.mem out in_0 len (words state)).
  + wp; ecall (xor_one_block_ok Glob.mem out in_0 len (words state)); skip => &m [course _] /=.
    split=> [/#|_ result now [step [# taken -> ->]]] /=.
    by rewrite skip_some; apply next_blocks.
  exlim (first_state (read Glob.mem (to_uint key) 32) counter (read Glob.mem (to_uint nonce) 12)) => s.
  call (_ : fits key 32 /\ fits nonce 12 /\
    s = first_state (read Glob.mem (to_uint key) 32) counter (read Glob.mem (to_uint nonce) 12) ==> words res = s).
  + have same : equiv [Scalar.initial_state ~ Reference.initial_state : ={arg, Glob.mem} ==> ={res}] by sim.
    by conseq same (initial_state_ok s) => /#.
  by wp; skip => &m; rewrite encrypted_xored; smt(arrived).
qed.

lemma scalar_block_ends : islossless Scalar.scalar_block.
proof.
  have ? : islossless Scalar.half_round by proc; unroll for ^while; islossless.
  proc; unroll for 14; wp; while (to_uint rounds %% 2 = 0) (to_uint rounds).
  + move=> n; wp; conseq (_ : true ==> true); first by move=> &m [# even more <-] /=; rewrite count_down // /#.
    by unroll for ^while; islossless.
  swap 8 2; wp; conseq (_ : true ==> true); first by move=> &m _ /= *; rewrite ultE /= /#.
  by do 2! unroll for ^while; islossless.
qed.

lemma xor_one_block_shortens (n : int) :
  phoare [Scalar.xor_one_block : 0 < to_uint len <= n \/ n = two64 ==> to_uint res.`3 < n] = 1%r.
proof.
  proc; wp; seq 2 : (#pre) 1%r 1%r 0%r _ => //; [by call scalar_block_ends; auto | | by hoare; conseq />].
  if.
  + wp; while true (16 - i); first by auto => /#.
    wp; skip => &m /=; rewrite uleE /= => -[? long] i; split=> [/#|_].
    by have ? := word_range len{m}; rewrite sub_exact /#.
  while (to_uint done_0 <= to_uint len) (to_uint len - to_uint done_0).
  + by move=> z; wp; skip => &m; rewrite ultE => pre /=; have ? := word_range len{m}; rewrite advance /#.
  while (to_uint whole = to_uint len %/ 4 * 4 /\ to_uint done_0 %% 4 = 0 /\ to_uint done_0 <= to_uint whole)
    (to_uint whole - to_uint done_0).
  + by move=> z; wp; skip => &m; rewrite ultE => pre /=; have ? := word_range whole{m}; rewrite advance /#.
  wp; skip => &m; have /= rounded := round_down len{m} 2 _ => //.
  rewrite /= uleE /= => short; split=> [|count]; first smt(word_range).
  rewrite ultE rounded; split=> [/#|_ ?]; split=> [/#|total]; rewrite ultE; split=> [/#|? ?].
  by rewrite W64.to_uintB ?uleE /#.
qed.

(* The theorem, with the same statement as `chacha20_reference_correct`. *)
lemma chacha20_scalar_correct (after : global_mem_t) :
  phoare [Scalar.chacha20_scalar :
    can_encrypt out in_0 len key nonce /\ after = encrypted Glob.mem out in_0 len key nonce counter
    ==> Glob.mem = after] = 1%r.
proof.
  have ends : islossless Scalar.chacha20_scalar.
  + have ? : islossless Scalar.initial_state by proc; do 2! unroll for ^while; islossless.
    proc; islossless; while true (to_uint len); last by auto; smt(W64.ultE W64.to_uint0).
    by move=> n; wp; call (xor_one_block_shortens n); skip => &m; rewrite ultE /= /#.
  by conseq ends (scalar_if_it_ends after).
qed.
