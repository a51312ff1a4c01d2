(* The AVX2 multiply and carry are right, and no lane overflows. This is proved on
   arrays of words, and the hops of LaneHops.ec take it to the extracted model. *)
require import AllCore IntDiv List.
from Jasmin require import JModel_x86.
require import Array5 BArray160 Poly1305_avx2 Poly1305Spec Words Radix26 Ops LaneHops.

op ints (a b c d e : W64.t) : limbs = (to_uint a, to_uint b, to_uint c, to_uint d, to_uint e).

(* The number in lane j. *)
op [opaque smt_opaque] column (h : quads) (j : int) : limbs =
  ints h.[0].[j] h.[1].[j] h.[2].[j] h.[3].[j] h.[4].[j].

op [opaque smt_opaque] lane (h : BArray160.t) (j : int) : limbs =
  ints (get256 h 0 \bits64 j) (get256 h 1 \bits64 j) (get256 h 2 \bits64 j)
       (get256 h 3 \bits64 j) (get256 h 4 \bits64 j).

lemma column_unpacked h j : 0 <= j < 4 => column (unpacked h) j = lane h j.
proof. by move=> hj; rewrite /column /lane !unpacked_get // !W4u64.get_unpack64. qed.

(* --- Single words. --- *)
lemma low_product (x y : W64.t) : to_uint x < 64 * two26 => to_uint y < 64 * two26 =>
  mulu64 x y = W64.of_int (to_uint x * to_uint y).
proof.
  move=> hx hy; rewrite /mulu64 /zeroextu64 !W2u32.to_uint_truncateu32 /=.
  by rewrite !(pmod_small _ 4294967296) //; smt(word_range).
qed.

lemma dot_words (a b c d e v w x y z : W64.t) :
  below (ints a b c d e) (4 * two26) => below (ints v w x y z) (10 * two26) =>
  to_uint (mulu64 a v + mulu64 b w + mulu64 c x + mulu64 d y + mulu64 e z)
  = dot (ints a b c d e) (ints v w x y z).
proof.
  move=> first_small second_small; have := dot_range _ _ first_small second_small.
  move: first_small second_small; rewrite /below /dot /ints /= => first_small second_small.
  rewrite !low_product 1..10:/# /= W64.of_uintK /= => -[low high].
  by rewrite pmod_small // low /= (StdOrder.IntOrder.ltr_trans _ _ _ high).
qed.

lemma times_words (h0 h1 h2 h3 h4 r0 r1 r2 r3 r4 s0 s1 s2 s3 s4 : W64.t) :
  below (ints h0 h1 h2 h3 h4) (4 * two26) => below (ints r0 r1 r2 r3 r4) (2 * two26) =>
  ints s0 s1 s2 s3 s4 = times5 (ints r0 r1 r2 r3 r4) =>
  ints (mulu64 h0 r0 + mulu64 h1 s4 + mulu64 h2 s3 + mulu64 h3 s2 + mulu64 h4 s1)
       (mulu64 h0 r1 + mulu64 h1 r0 + mulu64 h2 s4 + mulu64 h3 s3 + mulu64 h4 s2)
       (mulu64 h0 r2 + mulu64 h1 r1 + mulu64 h2 r0 + mulu64 h3 s4 + mulu64 h4 s3)
       (mulu64 h0 r3 + mulu64 h1 r2 + mulu64 h2 r1 + mulu64 h3 r0 + mulu64 h4 s4)
       (mulu64 h0 r4 + mulu64 h1 r3 + mulu64 h2 r2 + mulu64 h3 r1 + mulu64 h4 r0)
  = times (ints h0 h1 h2 h3 h4) (ints r0 r1 r2 r3 r4) (ints s0 s1 s2 s3 s4).
proof.
  move=> small_h; have sum : forall v w x y z, below (ints v w x y z) (10 * two26) =>
    to_uint (mulu64 h0 v + mulu64 h1 w + mulu64 h2 x + mulu64 h3 y + mulu64 h4 z)
    = dot (ints h0 h1 h2 h3 h4) (ints v w x y z) by move=> v w x y z; exact dot_words.
  rewrite /below /ints /= in sum.
  rewrite /times /below /times5 /ints /= => small_r five.
  by split; [|split; [|split; [|split]]]; apply sum; clear sum small_h => /#.
qed.

lemma limb_mask (w : W64.t) j : 0 <= j < 4 => to_uint (w `&` (lIMB_MASK \bits64 j)) = to_uint w %% two26.
proof.
  move=> hj; have -> : lIMB_MASK \bits64 j = W64.of_int (2 ^ 26 - 1).
  + by have [->|[->|[->|->]]] : j = 0 \/ j = 1 \/ j = 2 \/ j = 3 by smt().
  by rewrite W64.to_uint_and_mod.
qed.

lemma five_times (w : W64.t) : 5 * to_uint w < two64 => to_uint ((w `<<<` 2) + w) = 5 * to_uint w.
proof. by rewrite W64.to_uintD W64.to_uint_shl //=; smt(word_range). qed.

(* --- On arrays, each lane does the arithmetic of Radix26.ec. --- *)
lemma arrays_multiply (a b b5 : quads) :
  hoare [OnArrays.multiply : h = a /\ r = b /\ r5 = b5 ==> forall j, 0 <= j < 4 =>
    below (column a j) (4 * two26) => below (column b j) (2 * two26) => column b5 j = times5 (column b j) =>
    column res j = times (column a j) (column b j) (column b5 j)].
proof.
  proc; do 6! unroll for ^while; inline *; wp; skip => &m [# -> -> ->] /= j hj.
  by rewrite /column /= !(get_each2 j _ _ _ hj); exact times_words.
qed.

lemma arrays_carry_limb (a : quads) (at : int) :
  hoare [OnArrays.carry_limb : h = a /\ i = at /\ 0 <= i < 5 ==> forall j, 0 <= j < 4 =>
    below (column a j) (2048 * two26 * two26) => column res j = carry_at at (column a j)].
proof.
  proc; inline *; wp; skip => &m /= [# -> ->] at0 at5.
  have : at = 0 \/ at = 1 \/ at = 2 \/ at = 3 \/ at = 4 by smt().
  by move=> [|[|[|[|]]]] -> /= j hj;
    rewrite /column /= !(get_each2 j _ _ _ hj) !(get_each j _ _ hj) /= W4u64.get_unpack64 //;
    rewrite /ints /carry_at /below /= limb_mask // W64.to_uintD ?five_times W64.to_uint_shr //=;
    smt(word_range).
qed.

lemma arrays_carry (a : quads) :
  hoare [OnArrays.carry : h = a ==> forall j, 0 <= j < 4 =>
    below (column a j) (1024 * two26 * two26) => column res j = carried (column a j)].
proof.
  proc.
  ecall (arrays_carry_limb h 3); ecall (arrays_carry_limb h 0); ecall (arrays_carry_limb h 2).
  ecall (arrays_carry_limb h 4); ecall (arrays_carry_limb h 1); ecall (arrays_carry_limb h 3).
  ecall (arrays_carry_limb h 0).
  skip => &m -> /= h1 e1 h2 e2 h3 e3 h4 e4 h5 e5 h6 e6 h7 e7 j hj b0.
  have b1 := carry_at_range 0 _ _ b0 _; first done.
  have b2 := carry_at_range 3 _ _ b1 _; first done.
  have b3 := carry_at_range 1 _ _ b2 _; first done.
  have b4 := carry_at_range 4 _ _ b3 _; first done.
  have b5 := carry_at_range 2 _ _ b4 _; first done.
  have b6 := carry_at_range 0 _ _ b5 _; first done.
  move: (e1 j hj) (e2 j hj) (e3 j hj) (e4 j hj) (e5 j hj) (e6 j hj) (e7 j hj); clear e1 e2 e3 e4 e5 e6 e7.
  by rewrite /carried /#.
qed.

(* --- The same, on the extracted model: the value and the bound of every lane. --- *)
op factors (r r5 : BArray160.t) : bool =
  forall j, 0 <= j < 4 => below (lane r j) (2 * two26) /\ lane r5 j = times5 (lane r j).

op all_below (h : BArray160.t) (b : int) : bool = forall j, 0 <= j < 4 => below (lane h j) b.

lemma multiply_lanes_ok (a b : BArray160.t) :
  hoare [M.multiply_lanes : h = a /\ r = b /\ all_below h (4 * two26) /\ factors r r5 ==>
    all_below res two60 /\
    forall j, 0 <= j < 4 => value26 (lane res j) %% p = (value26 (lane a j) * value26 (lane b j)) %% p].
proof.
  exlim r5 => b5; case @[ambient]: (all_below a (4 * two26) /\ factors b b5) => [[small five]|?]; last by exfalso => /#.
  conseq multiply_hops (arrays_multiply (unpacked a) (unpacked b) (unpacked b5)).
  + by move=> &1 [# <- -> -> _ _]; exists (unpacked a, unpacked b, unpacked b5).
  move=> &1 &2 -> lanes.
  have lanewise : forall j, 0 <= j < 4 => lane res{1} j = times (lane a j) (lane b j) (times5 (lane b j)).
  + by move=> j hj; have := lanes j hj; rewrite !column_unpacked // /#.
  split=> j hj; rewrite lanewise //; last exact times_value.
  by apply times_range => /#.
qed.

lemma carry_lanes_ok (a : BArray160.t) :
  hoare [M.carry_lanes : h = a /\ all_below h (4 * two60) ==>
    all_below res (two26 + 8192) /\ forall j, 0 <= j < 4 => value26 (lane res j) %% p = value26 (lane a j) %% p].
proof.
  case @[ambient]: (all_below a (4 * two60)) => small; last by exfalso => /#.
  conseq carry_hops (arrays_carry (unpacked a)); first smt().
  move=> &1 &2 -> lanes.
  have lanewise : forall j, 0 <= j < 4 => lane res{1} j = carried (lane a j).
  + by move=> j hj; have := lanes j hj; rewrite !column_unpacked // /#.
  split=> j hj; rewrite lanewise //; last exact carried_value.
  by apply carried_range => /#.
qed.
