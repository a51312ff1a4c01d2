(* One lane of lanes.jinc, on integers: five limbs in radix 2^26. *)
require import AllCore IntDiv StdOrder.
require import Poly1305Spec.

abbrev two26 = 67108864.

type limbs = int * int * int * int * int.

op value26 (x : limbs) : int = x.`1 + two26 * (x.`2 + two26 * (x.`3 + two26 * (x.`4 + two26 * x.`5))).

op below (x : limbs) (b : int) : bool =
  0 <= x.`1 < b /\ 0 <= x.`2 < b /\ 0 <= x.`3 < b /\ 0 <= x.`4 < b /\ 0 <= x.`5 < b.

op plus (x y : limbs) : limbs = (x.`1 + y.`1, x.`2 + y.`2, x.`3 + y.`3, x.`4 + y.`4, x.`5 + y.`5).

op times5 (x : limbs) : limbs = (5 * x.`1, 5 * x.`2, 5 * x.`3, 5 * x.`4, 5 * x.`5).

lemma value_plus x y : value26 (plus x y) = value26 x + value26 y.
proof. by rewrite /value26 /plus /=; ring. qed.

(* --- Multiplication. A product that passes 2^130 wraps round, and takes its factor from s = 5 r. --- *)
op [opaque smt_opaque] dot (x y : limbs) : int =
  x.`1 * y.`1 + x.`2 * y.`2 + x.`3 * y.`3 + x.`4 * y.`4 + x.`5 * y.`5.

op [opaque smt_opaque] times (h r s : limbs) : limbs =
  (dot h (r.`1, s.`5, s.`4, s.`3, s.`2), dot h (r.`2, r.`1, s.`5, s.`4, s.`3),
   dot h (r.`3, r.`2, r.`1, s.`5, s.`4), dot h (r.`4, r.`3, r.`2, r.`1, s.`5), dot h (r.`5, r.`4, r.`3, r.`2, r.`1)).

lemma times_value h r : value26 (times h r (times5 r)) %% p = (value26 h * value26 r) %% p.
proof.
  case: h r => h0 h1 h2 h3 h4 [r0 r1 r2 r3 r4].
  pose wrapped := (h1 * r4 + h2 * r3 + h3 * r2 + h4 * r1, h2 * r4 + h3 * r3 + h4 * r2, h3 * r4 + h4 * r3, h4 * r4, 0).
  apply (congruent (- value26 wrapped)).
  by rewrite p_value /wrapped /times /dot /times5 /value26 /=; ring.
qed.

(* Five products of 2^28 by 5 * 2^27 stay below 2^60. *)
lemma dot_range x y : below x (4 * two26) => below y (10 * two26) => 0 <= dot x y < 256 * two26 * two26.
proof.
  have small : forall a b, 0 <= a < 4 * two26 => 0 <= b < 10 * two26 => 0 <= a * b <= 4 * two26 * (10 * two26).
  + by move=> a b ha hb; rewrite IntOrder.mulr_ge0 1,2:/# IntOrder.ler_pmul /#.
  move=> [x1 [x2 [x3 [x4 x5]]]] [y1 [y2 [y3 [y4 y5]]]].
  move: (small _ _ x1 y1) (small _ _ x2 y2) (small _ _ x3 y3) (small _ _ x4 y4) (small _ _ x5 y5).
  rewrite /dot; move: (x.`1 * _) (x.`2 * _) (x.`3 * _) (x.`4 * _) (x.`5 * _); clear small => /#.
qed.

lemma times_range h r : below h (4 * two26) => below r (2 * two26) =>
  below (times h r (times5 r)) (256 * two26 * two26).
proof. by move=> small_h small_r; rewrite /times {1}/below /=; smt(dot_range). qed.

(* --- Carries. --- *)
op carry_at (i : int) (x : limbs) : limbs =
  if i = 0 then (x.`1 %% two26, x.`2 + x.`1 %/ two26, x.`3, x.`4, x.`5)
  else if i = 1 then (x.`1, x.`2 %% two26, x.`3 + x.`2 %/ two26, x.`4, x.`5)
  else if i = 2 then (x.`1, x.`2, x.`3 %% two26, x.`4 + x.`3 %/ two26, x.`5)
  else if i = 3 then (x.`1, x.`2, x.`3, x.`4 %% two26, x.`5 + x.`4 %/ two26)
  else (x.`1 + 5 * (x.`5 %/ two26), x.`2, x.`3, x.`4, x.`5 %% two26).

lemma carry_at_value i x : value26 (carry_at i x) %% p = value26 x %% p.
proof.
  by apply (congruent (if 0 <= i < 4 then 0 else - x.`5 %/ two26)); rewrite p_value /#.
qed.

(* No limb gains as much as 2^40, so a few carries cannot overflow a word. *)
lemma carry_at_range i x b : below x b => b <= 2048 * two26 * two26 =>
  below (carry_at i x) (b + 16384 * two26).
proof. smt(). qed.

op [opaque smt_opaque] carried (x : limbs) : limbs =
  carry_at 3 (carry_at 0 (carry_at 2 (carry_at 4 (carry_at 1 (carry_at 3 (carry_at 0 x)))))).

lemma carried_value x : value26 (carried x) %% p = value26 x %% p.
proof. by rewrite /carried !carry_at_value. qed.

op under (x b : limbs) : bool =
  0 <= x.`1 < b.`1 /\ 0 <= x.`2 < b.`2 /\ 0 <= x.`3 < b.`3 /\ 0 <= x.`4 < b.`4 /\ 0 <= x.`5 < b.`5.

op bounds_after (i : int) (b : limbs) : limbs =
  let c = carry_at i b in
  (if i = 0 then two26 else c.`1, if i = 1 then two26 else c.`2, if i = 2 then two26 else c.`3,
   if i = 3 then two26 else c.`4, if 0 <= i < 4 then c.`5 else two26).

lemma carry_under i x b : under x b => under (carry_at i x) (bounds_after i b).
proof. smt(). qed.

(* From 2^62 down to 2^26 + 2^13: not fully reduced, but small enough to go round again. *)
lemma carried_range x : below x (1024 * two26 * two26) => below (carried x) (two26 + 8192).
proof.
  (* Follow one bound for each limb through the seven carries. *)
  pose b := 1024 * two26 * two26; move=> small; have : under x (b, b, b, b, b) by done.
  move=> /(carry_under 0) /(carry_under 3) /(carry_under 1) /(carry_under 4).
  move=> /(carry_under 2) /(carry_under 0) /(carry_under 3).
  rewrite /carried; move: (carry_at 3 _) => y.
  by cbv b bounds_after carry_at; smt().
qed.
