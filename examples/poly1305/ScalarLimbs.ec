(* The arithmetic of scalar.jinc, on the model that jasmin2ec extracts from it.
   Each lemma gives both the value of a result and its bound. *)
require import AllCore IntDiv List.
from Jasmin require import JModel_x86.
require import BArray16 BArray24 Poly1305_scalar Poly1305Spec Words.

(* --- What the arrays stand for. The model keeps arrays as bytes: u64[3] is BArray24. --- *)
op value (h : BArray24.t) : int =
  to_uint (get64 h 0) + two64 * to_uint (get64 h 1) + two128 * to_uint (get64 h 2).

op value2 (m : BArray16.t) : int = wide (get64 m 1) (get64 m 0).

(* h stands for the field element x, and is partly reduced: h[2] <= 4. *)
op holds (h : BArray24.t) (x : int) : bool = value h %% p = x /\ value h < 5 * two128.

(* r is the clamped key k, with r[2] = 5 r[1] / 4 beside it. *)
op clamped (r : BArray24.t) (k : int) : bool =
  k = wide (get64 r 1) (get64 r 0) /\
  to_uint (get64 r 0) < two60 /\ to_uint (get64 r 1) < two60 /\
  4 * to_uint (get64 r 2) = 5 * to_uint (get64 r 1).

(* --- A chain of three additions is exact, if the sum fits in three words. --- *)
lemma add_three (a0 a1 a2 b0 b1 b2 : W64.t) :
  let s0 = addc a0 b0 false in
  let s1 = addc a1 b1 s0.`1 in
  let s2 = addc a2 b2 s1.`1 in
  let sum = wide a1 a0 + wide b1 b0 + two128 * (to_uint a2 + to_uint b2) in
  sum < two64 * two128 => to_uint s0.`2 + two64 * to_uint s1.`2 + two128 * to_uint s2.`2 = sum.
proof.
  move=> s0 s1 s2 /=.
  have := add_carry a0 b0 false; have := add_carry a1 b1 s0.`1; have := add_carry a2 b2 s1.`1.
  by rewrite -/s0 -/s1 -/s2; smt(word_range).
qed.

lemma add_two (a0 a1 b0 b1 : W64.t) :
  wide (addc a1 b1 (addc a0 b0 false).`1).`2 (addc a0 b0 false).`2
  = (wide a1 a0 + wide b1 b0) %% two128.
proof.
  have := add_carry a0 b0 false; have := add_carry a1 b1 (addc a0 b0 false).`1.
  move: (addc a0 b0 false) => s0; move: (addc a1 b1 _) => s1 high low.
  have -> : wide a1 a0 + wide b1 b0 = b2i s1.`1 * two128 + wide s1.`2 s0.`2 by smt().
  by rewrite modzMDl pmod_small //; smt(word_range).
qed.

(* --- Adding a block. --- *)
lemma add_block_ok (sum : int) :
  hoare [M.add_block :
    sum = value h + value2 m + two128 * top /\ 0 <= top <= 1 /\ value h < 5 * two128
    ==> value res = sum /\ value res < 7 * two128].
proof.
  proc; wp; skip => &m [# -> top0 top1]; rewrite /value /value2 /= => small.
  have top_word : to_uint (W64.of_int top{m}) = top{m} by rewrite W64.of_uintK /= /#.
  by rewrite add_three /=; smt(word_range).
qed.

(* --- Folding the bits above 2^130 back in. --- *)
lemma fold_ok (x : int) :
  hoare [M.fold : x = value h /\ x < 10 * two60 * two128 ==> holds res (x %% p)].
proof.
  proc; wp; skip => &m [->]; rewrite /holds /value /=.
  move: (get64d h{m} 0) (get64d h{m} 8) (get64d h{m} 16) => h0 h1 h2 small.
  have low : to_uint (h2 `&` W64.of_int 3) = to_uint h2 %% 4 by apply (W64.to_uint_and_mod 2).
  have excess : to_uint ((h2 `>>` W8.of_int 2) * W64.of_int 5) = to_uint h2 %/ 4 * 5.
  + by rewrite W64.to_uintM shift_right //=; smt(word_range).
  rewrite add_three /wide /= low excess; first smt(word_range).
  split; last smt(word_range).
  by apply (congruent (- to_uint h2 %/ 4)); rewrite p_value /#.
qed.

(* --- Multiplying by r. --- *)
lemma add_product_ok (sum : int) :
  hoare [M.add_product : sum = wide high low + product a b /\ sum < two128 ==> wide res.`1 res.`2 = sum].
proof.
  proc; wp; skip => &m [->] /= small.
  by rewrite add_two mul_wide pmod_small //; smt(mul_wide word_range).
qed.

(* The algebra. Each r[2] in place of an r[1] changes the product by a multiple of p. *)
lemma schoolbook (h r : BArray24.t) (k : int) : clamped r k =>
  (product (get64 h 0) (get64 r 0) + product (get64 h 1) (get64 r 2)
   + two64 * (product (get64 h 2) (get64 r 2) + product (get64 h 0) (get64 r 1)
              + product (get64 h 1) (get64 r 0))
   + two128 * product (get64 h 2) (get64 r 0)) %% p = (value h * k) %% p.
proof.
  rewrite /clamped /value /wide /product /= => -[# -> _ _ ratio].
  pose q := to_uint (get64d r 16) - to_uint (get64d r 8).
  have [-> ->] : to_uint (get64d r 8) = 4 * q /\ to_uint (get64d r 16) = 5 * q by smt().
  apply (congruent (- q * (to_uint (get64d h 8) + two64 * to_uint (get64d h 16)))).
  by rewrite p_value; ring.
qed.

lemma multiply_ok (x k : int) :
  hoare [M.multiply : x = value h /\ x < 8 * two128 /\ clamped r k ==> holds res ((x * k) %% p)].
proof.
  proc.
  (* Backwards through the calls, saying what each should compute. *)
  ecall (fold_ok (value h)).
  wp; ecall (add_product_ok (wide (get64 d 2) (get64 d 1) + product (get64 h 1) (get64 r 0))).
  wp; ecall (add_product_ok (wide (get64 d 2) (get64 d 1) + product (get64 h 0) (get64 r 1))).
  wp; ecall (add_product_ok (wide (get64 d 1) (get64 d 0) + product (get64 h 1) (get64 r 2))).
  wp; ecall (add_product_ok (wide (get64 d 1) (get64 d 0) + product (get64 h 0) (get64 r 0))).
  wp; skip => &m [# -> small key].
  rewrite -(schoolbook _ _ _ key); move: small key; rewrite /clamped /value /copy_64 /=.
  move: (get64d h{m} 0) (get64d h{m} 8) (get64d h{m} 16) => h0 h1 h2.
  move: (get64d r{m} 0) (get64d r{m} 8) (get64d r{m} 16) => r0 r1 r2 small [# _ small0 small1 ratio].
  (* The six products are small enough that no sum overflows. *)
  have /= p00 := product_range two64 two60 h0 r0 _ _; 1,2: smt(word_range).
  have /= p01 := product_range two64 two60 h0 r1 _ _; 1,2: smt(word_range).
  have /= p10 := product_range two64 two60 h1 r0 _ _; 1,2: smt(word_range).
  have /= p12 := product_range two64 (5 * two60 %/ 4) h1 r2 _ _; 1,2: smt(word_range).
  have /= p20 := product_range 7 two60 h2 r0 _ _; 1,2: smt(word_range).
  have /= p22 := product_range 7 (5 * two60 %/ 4) h2 r2 _ _; 1,2: smt(word_range).
  rewrite /wide /=; split=> [/#|_ [b1 b0] /= sum1].
  split=> [/#|_ [c1 c0] /= sum2].
  rewrite add_exact !mul_exact; 1..4: smt(word_range).
  split=> [|_ [d2 d1] /= sum3]; first smt(word_range).
  split=> [|_ [e2 e1] /= sum4]; first smt(word_range).
  split=> [|_ result]; first smt(word_range).
  by apply iffLR; congr; congr => /#.
qed.

(* --- The final reduction, and the tag. --- *)
lemma reduce_ok (x : int) : hoare [M.reduce : holds h x ==> value2 res = x %% two128].
proof.
  proc; wp; skip => &m [<-]; rewrite /value /value2 /=.
  move: (get64d h{m} 0) (get64d h{m} 8) (get64d h{m} 16) => h0 h1 h2 small.
  have /= := add_three h0 h1 h2 (W64.of_int 5) W64.zero W64.zero.
  rewrite add_two.
  move: (addc h0 _ _) => s0; move: (addc h1 _ _) => s1; move: (addc h2 _ _) => s2.
  rewrite /wide /= W64.to_uintM shift_right //= p_value => plus_five.
  (* Bit 130 of h + 5 says whether h >= p. *)
  pose v := to_uint h0 + two64 * to_uint h1 + two128 * to_uint h2.
  have -> : to_uint s2.`2 %/ 4 = b2i (4 * two128 - 5 <= v) by smt(word_range).
  have -> : v %% 1361129467683753853853498429727072845819 = v - (4 * two128 - 5) * b2i (4 * two128 - 5 <= v)
    by smt(word_range).
  by case: (4 * two128 - 5 <= v) => _ /#.
qed.

lemma finish_ok (x y : int) :
  hoare [M.finish : holds h x /\ y = value2 s ==> value2 res = (x + y) %% two128].
proof.
  proc; wp; call (reduce_ok x); wp; skip => &m [held ->] /=.
  by rewrite held /value2 /= => result reduced; rewrite add_two reduced modzDml.
qed.

(* --- Clamping. --- *)
lemma clamp_ok (key : int) : hoare [M.clamp : key = value2 k ==> clamped res (clamp key)].
proof.
  proc; wp; skip => &m ->; rewrite /clamped /clamp /value2 /=.
  move: (get64d k{m} 0) (get64d k{m} 8) => k0 k1.
  rewrite of_wide halves /= !W2u64.of_int_bits64_div //= (W64.andwC k0) (W64.andwC k1) /=.
  have /= := W64.to_uint_ule_andw (W64.of_int 1152921487695413247) k0.
  have /= := W64.to_uint_ule_andw (W64.of_int 1152921487695413244) k1.
  have : to_uint (W64.of_int 1152921487695413244 `&` k1) %% 2 ^ 2 = 0.
  + by rewrite -W64.to_uint_and_mod // W64.andwC W64.andwA (W64.andwC (W64.of_int (2 ^ 2 - 1))) W64.and_mod.
  by rewrite /= W64.to_uintD shift_right //=; smt(word_range).
qed.

lemma start_ok (key : int) :
  hoare [M.start : key = value2 k ==> holds res.`1 0 /\ clamped res.`2 (clamp key)].
proof. by proc; wp; call (clamp_ok key); wp; skip => &m -> /= r ->; rewrite /holds /value. qed.
