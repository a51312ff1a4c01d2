(* How avx2.jazz gets numbers into lanes, and out again. *)
require import AllCore IntDiv List.
from Jasmin require import JModel_x86.
require import BArray24 BArray160 Poly1305Spec Words Buffers ScalarLimbs Radix26 Ops LaneLimbs.
require Poly1305_avx2.

module Avx2 = Poly1305_avx2.M.

lemma each_lane j : 0 <= j < 4 => j = 0 \/ j = 1 \/ j = 2 \/ j = 3.
proof. smt(). qed.

(* --- From three words to five limbs. --- *)
op three_words (low high top : W256.t) (j : int) : int =
  wide (high \bits64 j) (low \bits64 j) + two128 * to_uint (top \bits64 j).

lemma cut (low high top : int) : 0 <= low < two64 => 0 <= high < two64 => 0 <= top <= 4 =>
  let x = (low %% two26, low %/ two26 %% two26, (high * 4096 %% two64 + low %/ 4503599627370496) %% two26,
           high %/ 16384 %% two26, top * 16777216 %% two64 + high %/ 1099511627776) in
  below x (2 * two26) /\ value26 x = low + two64 * high + two128 * top.
proof.
  move=> small_low small_high small_top.
  have -> : (high * 4096 %% two64 + low %/ 4503599627370496) %% two26 = high %% 16384 * 4096 + low %/ 4503599627370496.
  + rewrite -modzDml (modz_dvd _ two64 two26) // -(mulz_modl 4096 high 16384) //= pmod_small /#.
  rewrite (pmod_small (top * _)) 1:/# (divz_mul low two26 two26) // (divz_mul high 16384 two26) //.
  by rewrite /below /value26 /= /#.
qed.

lemma to_limbs_ok (a b c : W256.t) :
  hoare [Avx2.to_limbs : low = a /\ high = b /\ top = c ==> forall j, 0 <= j < 4 => to_uint (c \bits64 j) <= 4 =>
    below (lane res j) (2 * two26) /\ value26 (lane res j) = three_words a b c j].
proof.
  proc; unroll for ^while; wp; skip => &m [# -> -> ->] /= j hj small.
  rewrite /lane /ints /three_words /wide /= !(limb_mask _ _ hj).
  rewrite !(lane_shr _ _ _ hj) 1..4:// !(lane_shl _ _ _ hj) 1,2://.
  move: (a \bits64 j) (b \bits64 j) (c \bits64 j) small => x y z small.
  rewrite (W64.orwC (x `>>>` 52)) (W64.orwC (y `>>>` 40)) !shift_in 1,3://.
  + by rewrite W64.to_uint_shr //=; smt(word_range).
  + by rewrite W64.to_uint_shr //=; smt(word_range).
  rewrite !W64.to_uint_shr 1..4:// /=.
  have /= := cut (to_uint x) (to_uint y) (to_uint z) (word_range x) (word_range y).
  by apply; smt(word_range).
qed.

(* --- Four blocks from memory. --- *)
lemma load_lane mem a j : 0 <= j < 4 => loadW256 mem a \bits64 j = loadW64 mem (a + 8 * j).
proof.
  move=> hj; apply W8u8.wordP => i hi.
  by rewrite W256_bits64_bits8 // loadW64_bits8 // /loadW256 W32u8.pack32bE 1:/# W32u8.Pack.initiE 1:/# /= addzA.
qed.

lemma low_halves (x y : W256.t) :
  VPERMQ (VPUNPCKL_4u64 x y) (W8.of_int 216) = pack4 [x \bits64 0; x \bits64 2; y \bits64 0; y \bits64 2].
proof. by rewrite /VPERMQ /VPUNPCKL_4u64 /= /VPUNPCKL_2u64 /interleave_gen /get_lo_2u64. qed.

lemma high_halves (x y : W256.t) :
  VPERMQ (VPUNPCKH_4u64 x y) (W8.of_int 216) = pack4 [x \bits64 1; x \bits64 3; y \bits64 1; y \bits64 3].
proof. by rewrite /VPERMQ /VPUNPCKH_4u64 /= /VPUNPCKH_2u64 /interleave_gen /get_hi_2u64. qed.

op loaded (h : BArray160.t) (msg : bytes) : bool =
  forall j, 0 <= j < 4 => below (lane h j) (2 * two26) /\ value26 (lane h j) = block msg j.

lemma add_blocks_ok (a : BArray160.t) (mem : global_mem_t) (at n : int) :
  hoare [Avx2.add_blocks :
    h = a /\ all_below h (2 * two26) /\ Glob.mem = mem /\ at = to_uint in_0 /\ 64 <= n /\ fits in_0 n ==>
    all_below res (4 * two26) /\
    forall j, 0 <= j < 4 => value26 (lane res j) = value26 (lane a j) + block (read mem at n) j].
proof.
  proc; seq 7 : (h = a /\ all_below a (2 * two26) /\ loaded m (read mem at n)).
  + ecall (to_limbs_ok low high Poly1305_avx2.oNES); wp; skip => &m /= [# -> -> -> -> long inside] /= m cut_up j hj.
    have one : Poly1305_avx2.oNES \bits64 j = W64.one
      by case: (each_lane j hj) => [|[|[|]]] ->; rewrite W4u64.of_int_bits64_div.
    have [bounded ->] := cut_up j hj _; first by rewrite one.
    split; first exact bounded.
    rewrite /three_words one low_halves high_halves !load_lane // advance // 1:/# whole_block 1,2:/# -load_two_words.
    by case: (each_lane j hj) => [|[|[|]]] ->.
  unroll for ^while; wp; skip => &m [# -> small blocks] /=.
  pose sum := BArray160.set256d _ 128 _.
  suff added : forall j, 0 <= j < 4 => lane sum j = plus (lane a j) (lane m{m} j).
  + by split=> j hj; rewrite added // ?value_plus /#.
  move=> j hj; have := small j hj; have [+ _] := blocks j hj.
  rewrite /sum /lane /= !(lane_add _ _ _ hj) /ints /below /plus /= => *.
  by rewrite !add_exact 1..5:/#.
qed.

(* --- Adding up the lanes. --- *)
abbrev with_far (x : W256.t) = VPADD_4u64 x (VPERMQ x (W8.of_int 78)).
abbrev across (x : W256.t) = VPADD_4u64 (with_far x) (VPSHUFD_256 (with_far x) (W8.of_int 78)).

lemma swap_neighbours (y : W256.t) :
  VPSHUFD_256 y (W8.of_int 78) = pack4 [y \bits64 1; y \bits64 0; y \bits64 3; y \bits64 2].
proof. by apply W8u32.allP; rewrite /VPSHUFD_256 /VPSHUFD_128 /VPSHUFD_128_B. qed.

lemma across_lanes (x : W256.t) j : 0 <= j < 4 =>
  to_uint (x \bits64 0) + to_uint (x \bits64 1) + to_uint (x \bits64 2) + to_uint (x \bits64 3) < two64 =>
  to_uint (across x \bits64 j)
  = to_uint (x \bits64 0) + to_uint (x \bits64 1) + to_uint (x \bits64 2) + to_uint (x \bits64 3).
proof.
  move=> hj *; rewrite swap_neighbours (lane_add _ _ _ hj) /VPERMQ /=.
  have sum4 : forall (a b c d : W64.t), to_uint a + to_uint b + (to_uint c + to_uint d) < two64 =>
    to_uint (a + b + (c + d)) = to_uint a + to_uint b + (to_uint c + to_uint d).
  + by move=> a b c d; rewrite !W64.to_uintD modzDm /=; smt(word_range).
  by case: (each_lane j hj) => [|[|[|]]] -> /=; rewrite !lane_add //= sum4 /#.
qed.

lemma first_word (x : W256.t) : VPEXTR_64 (truncateu128 x) W8.zero = x \bits64 0.
proof.
  have -> : truncateu128 x = x \bits128 0 by rewrite W2u128.bits128_div.
  by rewrite /VPEXTR_64.
qed.

(* Limbs 2 and 4 straddle two words. *)
lemma join (l0 l1 l2 l3 l4 : W64.t) : below (ints l0 l1 l2 l3 l4) (two26 + 8192) =>
  wide ((l2 `>>` W8.of_int 12) + (l3 `<<` W8.of_int 14)) (l0 + (l1 `<<` W8.of_int 26))
  + wide (l4 `<<` W8.of_int 40) (l2 `<<` W8.of_int 52) + two128 * to_uint (l4 `>>` W8.of_int 24)
  = value26 (ints l0 l1 l2 l3 l4).
proof.
  rewrite /below /value26 /ints /wide /= => small.
  rewrite !W64.to_uintD !shift_right // !W64.shl_shlw // !W64.to_uint_shl //= !modzDmr.
  rewrite (pmod_small (to_uint l0 + _)) 1:/# (pmod_small (_ + _ * 16384)) 1:/#.
  by rewrite -(mulz_modl 1099511627776 _ 16777216) // -(mulz_modl 4503599627370496 _ 4096) // /#.
qed.

lemma sum_lanes_ok (a : BArray160.t) :
  hoare [Avx2.sum_lanes : h = a /\ all_below h two60 ==>
    holds res ((value26 (lane a 0) + value26 (lane a 1) + value26 (lane a 2) + value26 (lane a 3)) %% p)].
proof.
  pose total := plus (plus (plus (lane a 0) (lane a 1)) (lane a 2)) (lane a 3).
  conseq (_ : _ ==> holds res (value26 total %% p)); first by rewrite /total !value_plus.
  proc; seq 4 : (below total (4 * two60) /\ forall j, 0 <= j < 4 => lane h j = total).
  + unroll for ^while; wp; skip => &m [-> small] /=.
    have /= s0 := small 0; have /= s1 := small 1; have /= s2 := small 2; have /= s3 := small 3; clear small.
    split=> [/#|j hj]; move: s0 s1 s2 s3; rewrite /total /lane /ints /below /plus /= => *.
    by rewrite !(across_lanes _ _ hj) 1..5:/#.
  seq 1 : (below (lane h 0) (two26 + 8192) /\ value26 (lane h 0) %% p = value26 total %% p).
  + by ecall (carry_lanes_ok h); skip => /#.
  unroll for ^while; wp; skip => &m [+ <-]; rewrite /holds /value /lane /ints /below /value26 /= !first_word.
  move: (get256d h{m} 0 \bits64 0) (get256d h{m} 32 \bits64 0) (get256d h{m} 64 \bits64 0) => l0 l1 l2.
  move: (get256d h{m} 96 \bits64 0) (get256d h{m} 128 \bits64 0) => l3 l4 small.
  have /= joined := join l0 l1 l2 l3 l4 _; first done.
  by rewrite add_three /= joined /value26 /ints /= /#.
qed.
