(* The model that jasmin2ec extracts from avx2.jazz computes Poly1305,
   for every key and every message. The theorem is at the end. *)
require import AllCore IntDiv List.
from Jasmin require import JModel_x86.
require import BArray24 BArray96 BArray160 Poly1305Spec Hops Words Buffers ScalarLimbs ScalarCorrect.
require import Radix26 Ops LaneLimbs LaneLayout.

module Scalar = Poly1305_scalar.M.

(* --- Both models hold scalar.jinc, so its lemmas carry over. --- *)
equiv same_load : Avx2.load_words ~ Scalar.load_words : ={arg, Glob.mem} ==> ={res} by sim.
equiv same_start : Avx2.start ~ Scalar.start : ={arg} ==> ={res} by sim.
equiv same_multiply : Avx2.multiply ~ Scalar.multiply : ={arg} ==> ={res} by sim.
equiv same_absorb : Avx2.absorb ~ Scalar.absorb : ={arg, Glob.mem} ==> ={res} by sim.
equiv same_store : Avx2.store_tag ~ Scalar.store_tag : ={arg, Glob.mem} ==> ={Glob.mem} by sim.

(* --- The powers of r. --- *)
op stored (words : BArray96.t) (j : int) : int =
  wide (get64 words (4 + j)) (get64 words j) + two128 * to_uint (get64 words (8 + j)).

op has_power (k : int) (words : BArray96.t) (j : int) : bool =
  stored words j %% p = k ^ (4 - j) %% p /\ stored words j < 5 * two128.

lemma word_of_vector (words : BArray96.t) i j : 0 <= j < 4 => get256 words i \bits64 j = get64 words (4 * i + j).
proof.
  move=> hj; apply W8u8.wordP => b hb.
  by rewrite W256_bits64_bits8 // get256d_byte 1:/# get64d_byte //; congr; ring.
qed.

lemma stored_after (words : BArray96.t) (h : BArray24.t) j l : 0 <= j < 4 => 0 <= l < 4 =>
  stored (set64 (set64 (set64 words j (get64 h 0)) (4 + j) (get64 h 1)) (8 + j) (get64 h 2)) l
  = if l = j then value h else stored words l.
proof. by move=> /each_lane [|[|[|]]] -> /each_lane [|[|[|]]] ->; rewrite /stored /value /wide /=. qed.

op are_powers (k : int) (h : BArray160.t) : bool =
  forall j, 0 <= j < 4 => below (lane h j) (2 * two26) /\ value26 (lane h j) %% p = k ^ (4 - j) %% p.

lemma powers_ok (k : int) : hoare [Avx2.powers : clamped r k ==> are_powers k res].
proof.
  proc; seq 9 : (forall l, 0 <= l < 4 => has_power k words l); last first.
  + ecall (to_limbs_ok (get256 words 0) (get256 words 1) (get256 words 2)).
    skip => &m powers; split=> // _ result cut_up j hj.
    have := cut_up j hj; have := powers j hj; clear cut_up powers.
    rewrite /three_words !word_of_vector // /has_power /stored /=; move: (k ^ _) => power.
    smt(word_range).
  while (inc = -1 /\ -1 <= j <= 3 /\ clamped r k /\ (0 <= j => holds power (k ^ (4 - j) %% p)) /\
         forall l, j < l < 4 => has_power k words l); last first.
  + wp; skip => &m key /=; split; last smt().
    by move: (key); rewrite {1}/clamped /holds /value /wide /= key; smt(word_range).
  seq 2 : (inc = -1 /\ 0 <= j <= 3 /\ clamped r k /\ holds power (k ^ (4 - j) %% p) /\
           forall l, j <= l < 4 => has_power k words l).
  + unroll for ^while; wp; skip => &m [# -> _ j3 -> held so_far] j0.
    have range : 0 <= j{m} < 4 by smt().
    have {held} held := held _; first smt().
    rewrite held /=; split=> [/#|l hl].
    have /= after := stored_after words{m} power{m} j{m} l range _; first smt().
    rewrite /has_power after; case: (l = j{m}) => [->|other]; first exact held.
    by apply so_far => /#.
  if; last by auto => /#.
  have multiply : forall x, hoare [Avx2.multiply :
    x = value h /\ x < 8 * two128 /\ clamped r k ==> holds res ((x * k) %% p)].
  + by move=> x; conseq same_multiply (multiply_ok x k) => /#.
  wp; exlim (value power) => x; call (multiply x); skip => &m /= [# -> -> j0 j3 key [held small] so_far more].
  have -> : k ^ (4 - (j{m} - 1)) %% p = (value power{m} * k) %% p.
  + by rewrite -modzMml held modzMml -exprSr /#.
  by clear held; move: (value power{m} * k) => product /#.
qed.

(* --- The algebra: lanes need be right only modulo p. --- *)
op combined (k : int) (h : BArray160.t) : int =
  combine k (value26 (lane h 0)) (value26 (lane h 1)) (value26 (lane h 2)) (value26 (lane h 3)).

lemma combined_next k (h h' : BArray160.t) msg :
  (forall j, 0 <= j < 4 => value26 (lane h' j) %% p = lane_step k (value26 (lane h j)) (block msg j)) =>
  combined k h' = step4 k (combined k h) msg.
proof. by move=> next; rewrite /combined lanes_continue -combine_reduced !next. qed.

lemma combined_last k (h powers h' : BArray160.t) : are_powers k powers =>
  (forall j, 0 <= j < 4 => value26 (lane h' j) %% p = (value26 (lane h j) * value26 (lane powers j)) %% p) =>
  (value26 (lane h' 0) + value26 (lane h' 1) + value26 (lane h' 2) + value26 (lane h' 3)) %% p = combined k h.
proof.
  move=> are products.
  have term : forall j, 0 <= j < 4 => value26 (lane h' j) %% p = (value26 (lane h j) * k ^ (4 - j)) %% p.
  + by move=> j hj; have [_ power] := are j hj; rewrite products // -modzMmr power modzMmr.
  have sum : forall a b c d, a %% p = c %% p => b %% p = d %% p => (a + b) %% p = (c + d) %% p.
  + by move=> a b c d ac bd; rewrite -modzDm ac bd modzDm.
  by rewrite /combined /combine; do 3! (apply sum; last by rewrite term); rewrite term.
qed.

(* --- The loop over groups of 64 bytes. --- *)
op lanes_on_course (mem : global_mem_t) (k target : int) (h : BArray160.t) (pointer inlen : W64.t) : bool =
  all_below h (4 * two26) /\ fits pointer (to_uint inlen) /\
  absorb k (combined k h) (read mem (to_uint pointer) (to_uint inlen)) = target.

lemma next_group mem k x (h : BArray160.t) (pointer inlen : W64.t) :
  64 <= to_uint inlen => fits pointer (to_uint inlen) => all_below h (4 * two26) =>
  combined k h = step4 k x (read mem (to_uint pointer) (to_uint inlen)) =>
  lanes_on_course mem k (absorb k x (read mem (to_uint pointer) (to_uint inlen))) h
    (pointer + W64.of_int 64) (inlen - W64.of_int 64).
proof.
  move=> long inside small next; rewrite /lanes_on_course /fits advance // 1:/# sub_exact // next.
  by rewrite -drop_read // absorb_four 1:size_read /#.
qed.

op ready (k : int) (final final5 r4 r45 : BArray160.t) : bool =
  are_powers k final /\ factors final final5 /\ factors r4 r45 /\
  forall j, 0 <= j < 4 => value26 (lane r4 j) %% p = k ^ 4 %% p.

lemma loosen (h : BArray160.t) (a b : int) : all_below h a => a <= b => all_below h b.
proof. by move=> small less j /small /#. qed.

lemma broadcast (x : W256.t) j : 0 <= j < 4 => VPERMQ x W8.zero \bits64 j = x \bits64 0.
proof. by move=> /each_lane [|[|[|]]] ->; rewrite /VPERMQ. qed.

lemma times5_words (a b c d e : W64.t) : below (ints a b c d e) (2 * two26) =>
  ints ((a `<<<` 2) + a) ((b `<<<` 2) + b) ((c `<<<` 2) + c) ((d `<<<` 2) + d) ((e `<<<` 2) + e)
  = times5 (ints a b c d e).
proof. by rewrite /below /times5 /ints /= => small; rewrite !five_times 1..5:/#. qed.

lemma absorb_lanes_ok (mem : global_mem_t) (k target : int) :
  hoare [Avx2.absorb_lanes :
    Glob.mem = mem /\ clamped r k /\ 64 <= to_uint inlen /\ fits in_0 (to_uint inlen) /\
    target = absorb k 0 (read mem (to_uint in_0) (to_uint inlen))
    ==> on_course mem k target res.`1 res.`2 res.`3].
proof.
  proc; simplify; seq 7 : (#pre /\ are_powers k h); first by call (powers_ok k); auto.
  (* Setting up: the powers, r^4 in every lane, five times each, and h = 0. *)
  seq 2 : (#[/:5]pre /\ ready k last_0 last5 r4 r45 /\ forall j, lane h j = (0, 0, 0, 0, 0)).
  + conseq (_ : are_powers k h ==> ready k last_0 last5 r4 r45 /\ forall j, lane h j = (0, 0, 0, 0, 0)) => //.
    unroll for ^while; inline *; wp; skip => &m powers /=.
    split; last by move=> j; rewrite /lane /= W4u64.get_zero.
    suff tables : forall (final final5 r4 r45 : BArray160.t), (forall j, 0 <= j < 4 =>
        lane final j = lane h{m} j /\ lane final5 j = times5 (lane h{m} j) /\
        lane r4 j = lane h{m} 0 /\ lane r45 j = times5 (lane h{m} 0)) => ready k final final5 r4 r45.
    - apply tables => j hj; have [+ _] := powers j hj; have [+ _] := powers 0 _; first done.
      rewrite /lane /= !(lane_add _ _ _ hj) !(lane_shl _ _ _ hj) 1..10:// !(broadcast _ _ hj).
      by move=> /times5_words -> /times5_words ->.
    move=> final final5 r4 r45 lanes; have := powers 0 _; first done.
    by rewrite /ready /are_powers /factors /#.
  (* The first group. *)
  seq 3 : (Glob.mem = mem /\ ready k last_0 last5 r4 r45 /\ lanes_on_course mem k target h in_0 inlen).
  + wp; ecall (add_blocks_ok h mem (to_uint in_0) (to_uint inlen)).
    skip => &m [# -> _ long inside -> -> zero] /=; split=> [/#|_ h' [small added]].
    by apply next_group => //; rewrite lanes_start /combined !added // !zero /value26.
  (* The last multiplication, and the sum. *)
  ecall (sum_lanes_ok h); ecall (multiply_lanes_ok h last_0).
  while (#pre); last first.
  + skip => &m pre; split=> // h at rest _ [_ [[powers [five _]] [small [inside <-]]]].
    split=> // _ h' [small' products]; split=> // _ sum.
    by rewrite (combined_last k h last_0{m}) // /on_course => -[-> ->].
  (* Each further group. *)
  wp; ecall (add_blocks_ok h mem (to_uint in_0) (to_uint inlen)).
  ecall (carry_lanes_ok h); ecall (multiply_lanes_ok h r4).
  skip => &m [# -> set_up [small [inside <-]]]; rewrite uleE set_up /= => long.
  have [_ [_ [five fourth]]] := set_up.
  split=> [|_ h1 [small1 product]]; first by rewrite small five.
  split=> [|_ h2 [small2 same]]; first by apply (loosen _ _ _ small1).
  split=> [|_ h3 [small3 added]]; first by rewrite (loosen _ _ _ small2) // long inside.
  apply next_group => //; apply combined_next => j hj.
  by rewrite added // -modzDml same // product // -modzMmr fourth // modzMmr modzDml /lane_step.
qed.

(* --- The whole function. --- *)
lemma avx2_if_it_ends (after : global_mem_t) :
  hoare [Avx2.poly1305_avx2 :
    callable out in_0 inlen key /\ after = with_tag Glob.mem out in_0 inlen key ==> Glob.mem = after].
proof.
  proc; exlim Glob.mem, out, in_0, inlen, key => mem out_at msg length key_at.
  pose half := number (read mem (to_uint key_at) 16).
  pose y := number (read mem (to_uint key_at + 16) 16).
  pose x := absorb (clamp half) 0 (read mem (to_uint msg) (to_uint length)).
  seq 6 : (Glob.mem = mem /\ out = out_at /\ key = key_at /\ fits out 16 /\ fits key 32 /\
           after = stores mem (to_uint out) (tag x y) /\
           clamped r (clamp half) /\ on_course mem (clamp half) x h in_0 inlen).
  + seq 5 : (#pre /\ holds h 0 /\ clamped r (clamp half)).
    - call (_ : half = value2 k ==> holds res.`1 0 /\ clamped res.`2 (clamp half)).
      * by conseq same_start (start_ok half) => /#.
      call (_ : half = number (read Glob.mem (to_uint in_0) 16) /\ fits in_0 16 ==> value2 res = half).
      * by conseq same_load (load_words_ok half) => /#.
      by auto => /#.
    have spec : with_tag mem out_at msg length key_at = stores mem (to_uint out_at) (tag x y).
    - by rewrite /with_tag /poly1305 take_read // drop_read.
    if; last by skip => /#.
    by call (absorb_lanes_ok mem (clamp half) x); skip => &m; rewrite uleE /= /#.
  call (_ : Glob.mem = mem /\ to_uint out_at = to_uint out /\ fits out 16 /\ holds h x /\
            y = number (read mem (to_uint key + 16) 16) /\ fits key 32
            ==> Glob.mem = stores mem (to_uint out_at) (tag x y)).
  + by conseq same_store (store_tag_ok mem (to_uint out_at) x y) => /#.
  call (_ : Glob.mem = mem /\ clamped r (clamp half) /\ on_course mem (clamp half) x h in_0 inlen ==> holds res x).
  + by conseq same_absorb (absorb_ok mem (clamp half) x) => /#.
  by skip => /#.
qed.

(* --- Every loop ends. --- *)
lemma absorb_lanes_ends : islossless Avx2.absorb_lanes.
proof.
  have ? : islossless Avx2.to_limbs by proc; unroll for ^while; islossless.
  have ? : islossless Avx2.add_blocks by proc; unroll for ^while; islossless.
  have ? : islossless Avx2.multiply_lanes by proc; do 6! unroll for ^while; islossless.
  have ? : islossless Avx2.sum_lanes by proc; do 2! unroll for ^while; islossless.
  have ? : islossless Avx2.powers.
  + proc; islossless; while true (j - inc); last by auto => /#.
    by move=> z; wp; conseq (_ : true ==> true) => [/#|]; unroll for ^while; islossless.
  proc; unroll for ^while; islossless.
  while true (to_uint inlen); last by skip => &m _ /= rest ended; rewrite uleE /= /#.
  move=> z; wp; conseq (_ : true ==> true); last by islossless.
  by move=> &m; rewrite uleE /=; smt(sub_exact).
qed.

(* The theorem, with the same statement as `scalar_correct`. *)
lemma avx2_correct (after : global_mem_t) :
  phoare [Avx2.poly1305_avx2 :
    callable out in_0 inlen key /\ after = with_tag Glob.mem out in_0 inlen key ==> Glob.mem = after] = 1%r.
proof.
  have ends : islossless Avx2.poly1305_avx2.
  + have ? := absorb_lanes_ends.
    have ? : islossless Avx2.absorb by conseq same_absorb absorb_ends => /#.
    by islossless.
  by conseq ends (avx2_if_it_ends after).
qed.
